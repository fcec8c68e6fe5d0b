//! Which runs may be ranked: those that are whole, decided, and of one test.

use std::collections::HashMap;

use callsheet_files::prose::listed;

use crate::case_entry::CaseEntry;
use crate::doubt::Doubt;
use crate::manifest::Manifest;
use crate::store::Run;

/// For each run, why it cannot be ranked, or `None` if it can.
pub(super) fn obstacles(runs: &[Run]) -> Vec<Option<String>> {
    let groups = groups_by_test(runs);
    // Of groups of one size, the first is taken.
    let Some(largest) = groups.iter().rev().max_by_key(|group| group.len()) else {
        return Vec::new();
    };
    let mut obstacles = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let other = if !largest.contains(&index) {
            Some(&runs[largest[0]])
        } else if largest.len() == 1 {
            // No two runs are of one test, so none can be the standard.
            runs.get(1)
        } else {
            None
        };
        let another_test = other.map(|other| {
            let differences = test_differences(&other.manifest, &run.manifest).join("; ");
            let name = other.dir.display();
            format!("its test is not that of {name}: {differences}")
        });
        obstacles.push(part_of_a_run(run).or(another_test).or_else(|| gaps(run)));
    }
    obstacles
}

/// The indexes of the runs, with those of one test together.
fn groups_by_test(runs: &[Run]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let is_same_test =
            |other: &usize| test_differences(&runs[*other].manifest, &run.manifest).is_empty();
        match groups
            .iter_mut()
            .find(|group| group.iter().all(is_same_test))
        {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

/// What could give one agent other verdicts in `run` than in `standard`.
fn test_differences(standard: &Manifest, run: &Manifest) -> Vec<String> {
    let mut differences = standard.case_changes(run).describe("cases");
    for part in standard.changed_parts_of_test(run) {
        differences.push(format!("the suite's {part}"));
    }
    if standard.evaluator_digest != run.evaluator_digest {
        differences.push("the judge, the simulator or Callsheet's scoring".to_owned());
    }
    // Recorded conversations may cover different variations.
    let covered = |case: &CaseEntry| -> Vec<bool> {
        case.repeats.iter().map(|repeats| *repeats > 0).collect()
    };
    let cases: HashMap<&String, &CaseEntry> =
        standard.cases.iter().map(|case| (&case.id, case)).collect();
    let mut uneven = Vec::new();
    for case in &run.cases {
        if let Some(other) = cases.get(&case.id)
            && other.digest == case.digest
            && covered(other) != covered(case)
        {
            uneven.push(&case.id);
        }
    }
    if !uneven.is_empty() {
        differences.push(format!("the variations of {}", listed(uneven, ", ")));
    }
    differences
}

fn part_of_a_run(run: &Run) -> Option<String> {
    let part = run.manifest.partition.as_ref()?.part;
    (part.count > 1).then(|| format!("it is only part {part} of a run"))
}

/// What keeps the run's own figures from being final.
fn gaps(run: &Run) -> Option<String> {
    let planned = run.manifest.planned() as usize;
    let mut errors = 0;
    let mut undecided = 0;
    for trial in &run.outcomes {
        errors += usize::from(trial.doubt == Doubt::Anything);
        undecided += usize::from(trial.is_undecided() || trial.could_be_critical());
    }
    let mut gaps = Vec::new();
    for (count, state) in [
        (planned - run.outcomes.len(), "did not run"),
        (errors, "ended in an error"),
        (undecided, "stayed undecided"),
    ] {
        if count > 0 {
            gaps.push(format!("{count} {state}"));
        }
    }
    (!gaps.is_empty()).then(|| format!("of its {planned} trials, {}", gaps.join(" and ")))
}
