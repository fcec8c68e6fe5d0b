//! Which cases of two runs are the same test.

use std::collections::{HashMap, HashSet};

use callsheet_files::digest_changes::DigestChanges;

use crate::case_entry::CaseEntry;
use crate::manifest::Manifest;
use crate::partition::Part;
use crate::rates::{CaseTrials, Measure};
use crate::store::Run;
use crate::trial::Outcome;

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
        "the runs cannot be compared, as their suites differ in: {}. The baseline can be replayed only \
         with the later run's suite, which was not found as it was then",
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
        "the runs cannot be compared, as every case of the baseline would meet another world now: run the \
         baseline's agent again on this suite"
    )]
    OtherWorld,
    #[error(
        "the runs cannot be compared, as one is only part {0} of a run: `merge` its parts first"
    )]
    Partial(Part),
    #[error(
        "the runs cannot be compared, as the baseline has only the cases that failed in {0}: use a run of the \
         whole suite"
    )]
    OnlyFailures(String),
}

/// One case in both runs.
pub(super) struct CasePair<'a> {
    pub case: &'a CaseEntry,
    /// Its place in the later run's manifest.
    pub index: usize,
    pub before: CaseTrials<'a>,
    pub after: CaseTrials<'a>,
}

/// One variation's trials in both runs.
pub(super) struct VariationPair<'p, 'a> {
    pub index: usize,
    pub before: &'p [Option<&'a Outcome>],
    pub after: &'p [Option<&'a Outcome>],
}

impl<'a> CasePair<'a> {
    /// The variations that both runs have. The later run's further trials are included up to `level`.
    pub fn variations(&self, level: usize) -> impl Iterator<Item = VariationPair<'_, 'a>> {
        let count = self
            .before
            .variations
            .len()
            .min(self.after.variations.len());
        let all = (0..count).map(move |index| VariationPair {
            index,
            before: self.before.first(index, 0),
            after: self.after.first(index, level),
        });
        all.filter(|variation| !variation.before.is_empty() && !variation.after.is_empty())
    }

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
    // Cases that were chosen for having failed set too low a bar for the others.
    if let Some(selection) = &baseline.selection
        && let Some(failed_in) = &selection.failed_in
        && scope == CaseScope::Whole
    {
        return Err(Incomparable::OnlyFailures(failed_in.clone()));
    }
    let parts = baseline.changed_parts_of_test(run);
    if !parts.is_empty() {
        return Err(Incomparable::Parts(parts));
    }
    let mut left_out = baseline.case_changes(run);
    let other_world: HashSet<&String> = baseline.other_world().collect();
    left_out.changed.retain(|id| !other_world.contains(id));
    let in_other_world = run
        .cases
        .iter()
        .filter(|case| other_world.contains(&case.id));
    let in_other_world = in_other_world.count();
    let shared = run.cases.len() - left_out.added.len() - left_out.changed.len() - in_other_world;
    if shared == 0 && in_other_world > 0 {
        return Err(Incomparable::OtherWorld);
    }
    if shared == 0 && (scope == CaseScope::Shared || left_out.changed.is_empty()) {
        return Err(Incomparable::NothingShared);
    }
    if scope == CaseScope::Whole && !(left_out.changed.is_empty() && left_out.removed.is_empty()) {
        return Err(Incomparable::Cases(left_out));
    }
    Ok(left_out)
}

/// A run's cases that gate, by what its baseline has of them.
#[derive(Default)]
pub(super) struct Pairing<'a> {
    /// The cases that are the same in both runs.
    pub pairs: Vec<CasePair<'a>>,
    /// The cases that both have, but whose calls in the baseline would get other results now.
    pub other_world: Vec<CasePair<'a>>,
    /// The cases that both have, but in which the user asks for something else now.
    pub changed: Vec<CasePair<'a>>,
    /// The trials of the cases that the baseline lacks.
    pub added: Vec<CaseTrials<'a>>,
    pub left_out: DigestChanges,
}

pub(super) fn pair_cases<'a>(
    baseline: &'a Run,
    run: &'a Run,
    scope: CaseScope,
) -> Result<Pairing<'a>, Incomparable> {
    let mut pairing = Pairing {
        left_out: comparable(&baseline.manifest, &run.manifest, scope)?,
        ..Pairing::default()
    };
    let other_world: HashSet<&String> = baseline.manifest.other_world().collect();
    let entries = baseline.manifest.cases.iter();
    let mut unpaired: HashMap<&String, (&CaseEntry, CaseTrials)> = entries
        .zip(baseline.by_case())
        .map(|(case, trials)| (&case.id, (case, trials)))
        .collect();
    for (index, mut after) in run.by_case().into_iter().enumerate() {
        let case = &run.manifest.cases[index];
        if !case.gates() {
            continue;
        }
        let Some((earlier, mut before)) = unpaired.remove(&case.id) else {
            pairing.added.push(after);
            continue;
        };
        // Recorded conversations may cover different variations. Only those in both say anything.
        for (before, after) in before.variations.iter_mut().zip(&mut after.variations) {
            if before.is_empty() != after.is_empty() {
                before.clear();
                after.clear();
            }
        }
        let pair = CasePair {
            case,
            index,
            before,
            after,
        };
        if other_world.contains(&case.id) {
            pairing.other_world.push(pair);
        } else if earlier.digest == case.digest {
            pairing.pairs.push(pair);
        } else {
            pairing.changed.push(pair);
        }
    }
    Ok(pairing)
}

/// The fewest trials that any variation of these cases has, before and after.
pub(super) fn fewest_repeats<'p, 'a: 'p>(
    pairs: impl Iterator<Item = &'p CasePair<'a>>,
    level: usize,
) -> (usize, usize) {
    let mut fewest = None;
    for variation in pairs.flat_map(|pair| pair.variations(level)) {
        let (before, after) = fewest.unwrap_or((usize::MAX, usize::MAX));
        fewest = Some((
            variation.before.len().min(before),
            variation.after.len().min(after),
        ));
    }
    fewest.unwrap_or((1, 1))
}
