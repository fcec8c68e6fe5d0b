//! What went wrong in a run, once for each cause and each error, with an example.

use std::cmp::Reverse;
use std::collections::HashMap;

use callsheet_core::verdict::Status;
use callsheet_files::prose::listed;
use callsheet_runs::causes::Cause;
use callsheet_runs::compare::Comparison;
use callsheet_runs::{Outcome, Run, RunError};
use serde::Deserialize;

use super::colours::Colours;
use super::failure::failure_excerpt;
use super::rows::aligned_rows;
use crate::figures::count;
use crate::safe_text::line;
use crate::views::causes::{fact_rows, is_new, size, title};
use crate::views::layout::LabelledRow;

/// One line with a cause's number, what the agent did and how often.
pub(crate) fn cause_line(
    number: usize,
    cause: &Cause,
    comparison: Option<&Comparison>,
    colours: Colours,
) -> String {
    let mut label = format!("CAUSE {number}");
    if is_new(cause, comparison) {
        label += ", NEW";
    }
    let label = colours.style(label).red().bold();
    let title = colours.style(line(&title(&cause.mistake), 200)).bold();
    format!("{label}  {title}  ({})\n", size(cause))
}

/// What stands under a cause's line: its checks, tools and cases, and its example.
pub(crate) fn cause_body(run: &Run, cause: &Cause, colours: Colours) -> Result<String, RunError> {
    let mut rows = fact_rows(cause);
    if cause.cases.len() > 1 {
        rows.push(LabelledRow::new("Cases", first_ids(&cause.cases)));
    }
    let mut out = String::new();
    // The example says all there is to say about a single trial.
    if cause.trials > 1 {
        out += &aligned_rows(&rows, colours);
    }
    out += &example(run, &run.outcomes[cause.example.outcome], colours)?;
    Ok(out.lines().map(|line| format!("  {line}\n")).collect())
}

/// A trial in brief, with how many of its case's trials did not pass.
pub(crate) fn example(run: &Run, outcome: &Outcome, colours: Colours) -> Result<String, RunError> {
    let outcomes = run.outcomes_of(outcome.key.case);
    let mut note = String::new();
    if outcomes.len() > 1 {
        let not_passed = outcomes
            .iter()
            .filter(|trial| trial.status != Status::Passed);
        note = format!(" ({} of {} trials)", not_passed.count(), outcomes.len());
    }
    if !run.manifest.cases[outcome.key.case].gates() {
        note += " (known failure)";
    }
    let trials = run.shown_trials([outcome])?;
    trials
        .map(|trial| Ok(failure_excerpt(&trial?, &note, colours)))
        .collect()
}

/// Derived cases have long ids, so only a few fit on a line.
fn first_ids(ids: &[String]) -> String {
    const MOST_CHARS: usize = 100;
    let mut shown = 1;
    while shown < ids.len() && ids[..=shown].join(", ").len() <= MOST_CHARS {
        shown += 1;
    }
    let mut text = ids[..shown].join(", ");
    if shown < ids.len() {
        text += &format!(", and {} more", ids.len() - shown);
    }
    text
}

/// The trials that ended in an error, grouped by its words, with the largest group first.
pub(crate) fn error_groups(run: &Run) -> Result<Vec<Vec<&Outcome>>, RunError> {
    #[derive(Deserialize)]
    struct PartialTrial {
        error: Option<String>,
    }
    let outcomes = run.outcomes.iter();
    let errors = outcomes.filter(|trial| trial.status == Status::Error && !trial.is_undecided());
    let mut groups: HashMap<Option<String>, Vec<&Outcome>> = HashMap::new();
    for (outcome, trial) in errors.clone().zip(run.shown_trials_as(errors)?) {
        let PartialTrial { error } = trial?;
        groups.entry(error).or_default().push(outcome);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (Reverse(group.len()), group[0].key));
    Ok(groups)
}

/// The first of some trials with the same error, and the cases of all.
pub(crate) fn error_excerpt(
    run: &Run,
    group: &[&Outcome],
    colours: Colours,
) -> Result<String, RunError> {
    let mut out = example(run, group[0], colours)?;
    let cases = &run.manifest.cases;
    let mut ids: Vec<&String> = group.iter().map(|it| &cases[it.key.case].id).collect();
    ids.dedup();
    if ids.len() > 1 {
        let (trials, ids) = (count(group.len(), "trial"), listed(ids, ", "));
        out += &format!("  the same error in {trials}: {}\n", line(&ids, 500));
    }
    Ok(out)
}
