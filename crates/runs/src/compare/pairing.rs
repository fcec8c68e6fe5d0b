//! Which cases of two runs are the same test, and what else differs between the runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use callsheet_files::digest_changes::DigestChanges;
use serde::Serialize;

use crate::{CaseEntry, CaseTrials, Manifest, Part, Run, SUITE_VERSIONS};

/// What to do with cases of the baseline that the run lacks or has in another form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseScope {
    /// Refuse: dropping or easing a hard case must not look like progress.
    Whole,
    /// Leave them out.
    Shared,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VersionChange {
    pub name: String,
    /// Whether it belongs to the test, and not to the agent.
    pub of_test: bool,
    pub previous: Option<String>,
    pub current: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Incomparable {
    #[error(
        "the runs cannot be compared, as their suites differ in: {}. Run the baseline's agent again on this \
         suite, or `rescore` the baseline if only the scoring changed",
        .0.join(", ")
    )]
    Parts(Vec<String>),
    #[error(
        "the runs cannot be compared, as their cases differ ({}). Pass --shared to leave these out, or `rescore` \
         the baseline if only expectations changed",
        .0.describe("cases").join("; ")
    )]
    Cases(DigestChanges),
    #[error("the runs cannot be compared, as they have no unchanged case in common")]
    NothingShared,
    #[error(
        "the runs cannot be compared, as one is only part {0} of a run: `merge` its parts first"
    )]
    Partial(Part),
}

/// One case in both runs.
pub(super) struct Pair<'a> {
    pub case: &'a CaseEntry,
    /// Its place in the later run's manifest.
    pub index: usize,
    pub before: CaseTrials<'a>,
    pub after: CaseTrials<'a>,
}

/// Whether a run with this manifest can be compared, and if so which cases are left out.
pub fn comparable(
    baseline: &Manifest,
    run: &Manifest,
    scope: CaseScope,
) -> Result<DigestChanges, Incomparable> {
    // A part would pass for the whole, with the other parts' cases left out as added.
    if let Some(partition) = baseline.partition.as_ref().or(run.partition.as_ref())
        && partition.part.count > 1
        && scope == CaseScope::Whole
    {
        return Err(Incomparable::Partial(partition.part));
    }
    let parts = baseline.changed_parts(run);
    if !parts.is_empty() {
        return Err(Incomparable::Parts(parts));
    }
    let left_out = baseline.case_changes(run);
    let shared = run.cases.len() - left_out.added.len() - left_out.changed.len();
    if shared == 0 && (scope == CaseScope::Shared || left_out.changed.is_empty()) {
        return Err(Incomparable::NothingShared);
    }
    if scope == CaseScope::Whole && !(left_out.changed.is_empty() && left_out.removed.is_empty()) {
        return Err(Incomparable::Cases(left_out));
    }
    Ok(left_out)
}

/// For each of `run`'s cases, its place in `baseline` if it is the same there.
pub(super) fn places(baseline: &Manifest, run: &Manifest) -> Vec<Option<usize>> {
    let known: HashMap<_, _> = baseline
        .cases
        .iter()
        .map(|case| (&case.id, &case.digest))
        .zip(0..)
        .collect();
    run.cases
        .iter()
        .map(|case| known.get(&(&case.id, &case.digest)).copied())
        .collect()
}

pub(super) fn pair<'a>(
    baseline: &'a Run,
    run: &'a Run,
    scope: CaseScope,
) -> Result<(Vec<Pair<'a>>, DigestChanges), Incomparable> {
    let left_out = comparable(&baseline.manifest, &run.manifest, scope)?;
    let places = places(&baseline.manifest, &run.manifest);
    let mut earlier: Vec<_> = baseline.by_case().into_iter().map(Some).collect();
    let pairs = run
        .by_case()
        .into_iter()
        .enumerate()
        .filter_map(|(index, mut after)| {
            let mut before = earlier[places[index]?].take()?;
            // Recorded conversations may cover different wordings. Only those in both say anything.
            for (before, after) in before.variations.iter_mut().zip(&mut after.variations) {
                if before.is_empty() != after.is_empty() {
                    before.clear();
                    after.clear();
                }
            }
            Some(Pair {
                case: &run.manifest.cases[index],
                index,
                before,
                after,
            })
        });
    Ok((pairs.collect(), left_out))
}

pub(super) fn version_changes(baseline: &Manifest, run: &Manifest) -> Vec<VersionChange> {
    let with_agent = |manifest: &Manifest| {
        let mut versions = manifest.versions.clone();
        let mut agent = manifest.agent.clone();
        if baseline.agent == run.agent {
            // An edited agent under its old name is still another agent.
            agent = format!("{agent} ({:.8})", manifest.whole_agent_digest());
        }
        versions.entry("agent".to_owned()).or_insert(agent);
        versions
    };
    differing(&with_agent(baseline), &with_agent(run))
}

fn differing(
    previous: &BTreeMap<String, String>,
    current: &BTreeMap<String, String>,
) -> Vec<VersionChange> {
    let names: BTreeSet<&String> = previous.keys().chain(current.keys()).collect();
    let change = |name: &String| VersionChange {
        name: name.clone(),
        of_test: SUITE_VERSIONS.contains(&name.as_str()),
        previous: previous.get(name).cloned(),
        current: current.get(name).cloned(),
    };
    names
        .into_iter()
        .map(change)
        .filter(|change| change.previous != change.current)
        .collect()
}
