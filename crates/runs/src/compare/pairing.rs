//! Which cases of two runs are the same test.

use std::collections::HashMap;

use callsheet_files::digest_changes::DigestChanges;

use crate::manifest::{CaseEntry, Manifest};
use crate::partition::Part;
use crate::rates::{CaseTrials, Measure};
use crate::store::Run;

/// What to do with cases of the baseline that the run lacks or has in another form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseScope {
    /// Refuse: dropping or easing a hard case must not look like progress.
    Whole,
    /// Leave them out.
    Shared,
}

/// Why two runs are not the same test. Advice that names a flag is for the caller to add.
#[derive(Debug, thiserror::Error)]
pub enum Incomparable {
    #[error(
        "the runs cannot be compared, as their suites differ in: {}. Run the baseline's agent again on this \
         suite, or `rescore` the baseline if only the scoring changed",
        .0.join(", ")
    )]
    Parts(Vec<String>),
    #[error(
        "the runs cannot be compared, as their cases differ ({})",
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
pub(super) struct CasePair<'a> {
    pub case: &'a CaseEntry,
    /// Its place in the later run's manifest.
    pub index: usize,
    pub before: CaseTrials<'a>,
    pub after: CaseTrials<'a>,
}

impl CasePair<'_> {
    /// Its pass rate before and after, with errors counted as not passed.
    pub fn pass_rates(&self) -> (f64, f64) {
        (
            self.before.mean(Measure::Passed, 0.0),
            self.after.mean(Measure::Passed, 0.0),
        )
    }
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

/// For each of `run`'s cases, its index in `baseline` if it is the same there.
pub(super) fn baseline_indexes(baseline: &Manifest, run: &Manifest) -> Vec<Option<usize>> {
    let identities = baseline.cases.iter().map(|case| (&case.id, &case.digest));
    let indexes: HashMap<_, usize> = identities.zip(0..).collect();
    run.cases
        .iter()
        .map(|case| indexes.get(&(&case.id, &case.digest)).copied())
        .collect()
}

/// The cases that are the same in both runs, and those that are left out.
pub(super) fn pair_cases<'a>(
    baseline: &'a Run,
    run: &'a Run,
    scope: CaseScope,
) -> Result<(Vec<CasePair<'a>>, DigestChanges), Incomparable> {
    let left_out = comparable(&baseline.manifest, &run.manifest, scope)?;
    let baseline_indexes = baseline_indexes(&baseline.manifest, &run.manifest);
    let mut unpaired: Vec<_> = baseline.by_case().into_iter().map(Some).collect();
    let mut pairs = Vec::new();
    for (index, mut after) in run.by_case().into_iter().enumerate() {
        let Some(mut before) = baseline_indexes[index].and_then(|other| unpaired[other].take())
        else {
            continue;
        };
        // Recorded conversations may cover different variations. Only those in both say anything.
        for (before, after) in before.variations.iter_mut().zip(&mut after.variations) {
            if before.is_empty() != after.is_empty() {
                before.clear();
                after.clear();
            }
        }
        pairs.push(CasePair {
            case: &run.manifest.cases[index],
            index,
            before,
            after,
        });
    }
    Ok((pairs, left_out))
}
