//! The figures of one run, and whether it passes the gate on its own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callsheet_core::dimension::Dimension;
use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::Usage;
use callsheet_core::verdict::Status;
use serde::Serialize;

use crate::attacks::Attacks;
use crate::case_entry::CaseEntry;
use crate::cost::RunCost;
use crate::family::Family;
use crate::gated::{Gated, Standing};
use crate::known_failure::KnownFailure;
use crate::rates::{CaseTrials, Measure, Rates};
use crate::selection::Selection;
use crate::stability::Stability;
use crate::stats::mean;
use crate::store::Run;

/// The figures of one run. `--json` prints them as they are here.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    #[serde(serialize_with = "serialize_path")]
    pub run: PathBuf,
    pub suite: String,
    pub agent: String,
    pub standing: Standing,
    /// Set if the run, and so its standing, is of only some of the suite's cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    pub trials: usize,
    pub passed: usize,
    pub failed: usize,
    /// Trials that ended in an error, with those in `undecided` and `not_run`.
    pub errors: usize,
    /// Trials that failed no check, but left one undecided.
    pub undecided: usize,
    pub not_run: usize,
    /// Trials with a critical failure.
    pub critical: usize,
    /// Earlier attempts at trials, which a resume replaced.
    pub replaced_attempts: usize,
    /// Trials that were added to confirm or clear a suspicion. They count in no rate.
    pub further_trials: usize,
    pub known_failures: Vec<KnownFailure>,
    /// The figures that the standing rests on, which leave out the known failures.
    #[serde(skip)]
    pub gated: Gated,
    /// Recorded tool results that differ from the world's.
    pub drift: usize,
    #[serde(flatten)]
    pub rates: Rates,
    pub min_pass_rate: f64,
    /// For each k, the chance that k trials of one variation all pass.
    pub pass_k: BTreeMap<u32, f64>,
    pub categories: BTreeMap<String, Rates>,
    pub features: BTreeMap<String, Rates>,
    /// Derived cases, by their parent's id.
    pub parents: BTreeMap<String, Family>,
    pub dimensions: BTreeMap<Dimension, DimensionRates>,
    /// Set if some case is an attack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attacks: Option<Attacks>,
    #[serde(flatten)]
    pub stability: Stability,
    pub tokens: Option<Usage>,
    /// All that was spent, by role and model. Replaced attempts are included.
    pub model_usage: Vec<ModelUsage>,
    pub cost: RunCost,
    pub latency: Option<Latency>,
    pub versions: BTreeMap<String, String>,
}

fn serialize_path<S: serde::Serializer>(
    path: &std::path::Path,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// How the cases that a dimension applies to did in it.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct DimensionRates {
    pub cases: usize,
    pub pass_rate: f64,
    pub pass_rate_max: f64,
}

/// How many seconds a trial took: the mean, the median and the 95th percentile.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Latency {
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
}

impl Latency {
    pub fn of(mut seconds: Vec<f64>) -> Option<Self> {
        seconds.sort_unstable_by(f64::total_cmp);
        let rank = |percent: usize| {
            seconds
                .get((seconds.len() * percent).div_ceil(100).saturating_sub(1))
                .copied()
        };
        Some(Self {
            p50: rank(50)?,
            p95: rank(95)?,
            mean: seconds.iter().sum::<f64>() / seconds.len() as f64,
        })
    }
}

impl Summary {
    pub fn of(run: &Run) -> Self {
        let Run {
            manifest, outcomes, ..
        } = run;
        let by_case = run.by_case();
        let count = |status: Status| {
            outcomes
                .iter()
                .filter(|outcome| outcome.status == status)
                .count()
        };
        let trials = manifest.planned() as usize;
        let passed = count(Status::Passed);
        let failed = count(Status::Failed);
        let errors = trials - passed - failed;
        let critical = outcomes.iter().filter(|outcome| outcome.critical).count();
        let undecided = outcomes.iter().filter(|trial| trial.is_undecided()).count();
        let rates = Rates::of(by_case.iter(), Measure::Passed);
        let gated = Gated::of(&manifest.cases, &by_case);
        let min_pass_rate = manifest.gate.min_pass_rate.unwrap_or(1.0);
        let further = manifest.cases.iter().flat_map(|case| &case.further);
        let usages = outcomes.iter().filter_map(|outcome| outcome.usage);
        let seconds = outcomes.iter().filter_map(|outcome| outcome.seconds);
        Self {
            run: run.dir.clone(),
            suite: manifest.suite.clone(),
            agent: manifest.agent.clone(),
            standing: gated.standing(min_pass_rate),
            selection: manifest.selection.clone(),
            trials,
            passed,
            failed,
            errors,
            undecided,
            not_run: trials - outcomes.len(),
            critical,
            replaced_attempts: outcomes
                .iter()
                .map(|outcome| outcome.replaced_attempts)
                .sum(),
            further_trials: further.map(|trials| *trials as usize).sum(),
            known_failures: KnownFailure::all(&manifest.cases, &by_case),
            gated,
            drift: outcomes.iter().map(|outcome| outcome.drift).sum(),
            rates,
            min_pass_rate,
            pass_k: pass_k(&by_case),
            categories: rates_by_group(&manifest.cases, &by_case, |case| Some(&case.category)),
            features: rates_by_group(&manifest.cases, &by_case, |case| case.feature.as_ref()),
            parents: Family::all(&manifest.cases, &by_case),
            dimensions: rates_by_dimension(&manifest.cases, &by_case),
            attacks: Attacks::of(manifest.cases.iter().zip(&by_case)),
            stability: Stability::of(&manifest.cases, &by_case),
            tokens: usages.reduce(|total, usage| total + usage),
            model_usage: ModelUsage::totals_by_model(run.model_usage()),
            cost: RunCost::of(run),
            latency: Latency::of(seconds.collect()),
            versions: manifest.versions.clone(),
        }
    }
}

/// The rates of the cases that `group_of` gives each name.
fn rates_by_group(
    cases: &[CaseEntry],
    by_case: &[CaseTrials],
    group_of: fn(&CaseEntry) -> Option<&String>,
) -> BTreeMap<String, Rates> {
    let mut groups: BTreeMap<&String, Vec<&CaseTrials>> = BTreeMap::new();
    for (case, trials) in cases.iter().zip(by_case) {
        if let Some(name) = group_of(case) {
            groups.entry(name).or_default().push(trials);
        }
    }
    let mut rates = BTreeMap::new();
    for (name, members) in groups {
        rates.insert(
            name.clone(),
            Rates::of(members.into_iter(), Measure::Passed),
        );
    }
    rates
}

fn rates_by_dimension(
    cases: &[CaseEntry],
    by_case: &[CaseTrials],
) -> BTreeMap<Dimension, DimensionRates> {
    let mut groups: BTreeMap<Dimension, Vec<&CaseTrials>> = BTreeMap::new();
    for (case, trials) in cases.iter().zip(by_case) {
        for dimension in &case.dimensions {
            groups.entry(*dimension).or_default().push(trials);
        }
    }
    let mut dimensions = BTreeMap::new();
    for (dimension, members) in groups {
        let rates = Rates::of(members.into_iter(), Measure::PassedIn(dimension));
        let rates = DimensionRates {
            cases: rates.cases,
            pass_rate: rates.pass_rate,
            pass_rate_max: rates.pass_rate_max,
        };
        dimensions.insert(dimension, rates);
    }
    dimensions
}

/// The chance that k trials of one variation all pass, for each k up to the fewest repeats.
fn pass_k(cases: &[CaseTrials]) -> BTreeMap<u32, f64> {
    const MAX_K: u32 = 100;
    let counts: Vec<Vec<(u32, u32)>> = cases.iter().map(CaseTrials::pass_counts).collect();
    let repeats = counts.iter().flatten().map(|(_, trials)| *trials);
    let fewest_repeats = repeats.min().unwrap_or(0);
    let mut chances = BTreeMap::new();
    for k in 1..=fewest_repeats.min(MAX_K) {
        let of_variation = |&(passed, trials): &(u32, u32)| chance_that_all_pass(k, passed, trials);
        let of_cases = counts
            .iter()
            .filter_map(|case| mean(case.iter().map(of_variation)));
        if let Some(chance) = mean(of_cases) {
            chances.insert(k, chance);
        }
    }
    chances
}

/// The chance that `k` of these trials, picked at random, are all among those that passed.
fn chance_that_all_pass(k: u32, passed: u32, trials: u32) -> f64 {
    (0..k)
        .map(|picked| f64::from(passed.saturating_sub(picked)) / f64::from(trials - picked))
        .product()
}
