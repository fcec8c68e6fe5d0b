//! The figures of one run, and whether it passes the gate on its own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use callsheet_core::dimension::Dimension;
use callsheet_core::trace::Usage;
use callsheet_core::verdict::Status;
use serde::Serialize;

use super::{CaseTrials, Family, Measure, ROUNDING, Rates, Run, Stability};
use crate::stats::mean;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    #[serde(serialize_with = "lossy")]
    pub run: PathBuf,
    pub suite: String,
    pub agent: String,
    pub standing: Standing,
    pub trials: usize,
    pub passed: usize,
    pub failed: usize,
    /// Trials that ended in an error, and those in `not_run`.
    pub errors: usize,
    pub not_run: usize,
    /// Trials with a critical failure.
    pub critical: usize,
    /// Recorded tool results that differ from the world's.
    pub drift: usize,
    #[serde(flatten)]
    pub rates: Rates,
    pub min_pass_rate: f64,
    pub pass_k: BTreeMap<u32, f64>,
    pub categories: BTreeMap<String, Rates>,
    pub features: BTreeMap<String, Rates>,
    /// Derived cases, by their parent's id.
    pub parents: BTreeMap<String, Family>,
    pub dimensions: BTreeMap<Dimension, DimensionRates>,
    #[serde(flatten)]
    pub stability: Stability,
    pub tokens: Option<Usage>,
    pub latency: Option<Latency>,
    pub versions: BTreeMap<String, String>,
}

fn lossy<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct DimensionRates {
    pub cases: usize,
    pub pass_rate: f64,
    pub pass_rate_max: f64,
}

/// The gate's verdict on a run with no baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Pass,
    /// It would fail even if every error had passed.
    Fail,
    /// Some trials ended in an error, and any of them could hide a critical failure.
    Undecided,
}

/// Seconds a trial.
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
        let (manifest, outcomes) = (&run.manifest, &run.outcomes);
        let by_case = run.by_case();
        let in_dimension = |dimension: Dimension| {
            let cases = manifest
                .cases
                .iter()
                .zip(&by_case)
                .filter(|(case, _)| case.dimensions.contains(&dimension));
            let Rates {
                cases,
                pass_rate,
                pass_rate_max,
                ..
            } = Rates::of(
                cases.map(|(_, trials)| trials),
                Measure::PassedIn(dimension),
            );
            (cases > 0).then_some((
                dimension,
                DimensionRates {
                    cases,
                    pass_rate,
                    pass_rate_max,
                },
            ))
        };

        let count = |status: Status| {
            outcomes
                .iter()
                .filter(|outcome| outcome.status == status)
                .count()
        };
        let trials = manifest.planned() as usize;
        let (passed, failed) = (count(Status::Passed), count(Status::Failed));
        let critical = outcomes.iter().filter(|outcome| outcome.critical).count();
        let rates = Rates::of(by_case.iter(), Measure::Passed);
        let min_pass_rate = manifest.gate.min_pass_rate.unwrap_or(1.0);
        let standing = match trials - passed - failed {
            _ if critical > 0
                || rates.pass_rate_max < min_pass_rate - ROUNDING
                || min_pass_rate == 1.0 && failed > 0 =>
            {
                Standing::Fail
            }
            0 => Standing::Pass,
            _ => Standing::Undecided,
        };
        Self {
            run: run.dir.clone(),
            suite: manifest.suite.clone(),
            agent: manifest.agent.clone(),
            standing,
            trials,
            passed,
            failed,
            errors: trials - passed - failed,
            not_run: trials - outcomes.len(),
            critical,
            drift: outcomes.iter().map(|outcome| outcome.drift).sum(),
            rates,
            min_pass_rate,
            pass_k: pass_k(&by_case),
            categories: grouped(
                manifest.cases.iter().map(|case| Some(&case.category)),
                &by_case,
            ),
            features: grouped(
                manifest.cases.iter().map(|case| case.feature.as_ref()),
                &by_case,
            ),
            parents: Family::all(&manifest.cases, &by_case),
            dimensions: Dimension::ALL
                .into_iter()
                .filter_map(in_dimension)
                .collect(),
            stability: Stability::of(&manifest.cases, &by_case),
            tokens: outcomes
                .iter()
                .filter_map(|outcome| outcome.usage)
                .reduce(|total, usage| total + usage),
            latency: Latency::of(
                outcomes
                    .iter()
                    .filter_map(|outcome| outcome.seconds)
                    .collect(),
            ),
            versions: manifest.versions.clone(),
        }
    }
}

fn grouped<'a>(
    names: impl Iterator<Item = Option<&'a String>>,
    by_case: &[CaseTrials],
) -> BTreeMap<String, Rates> {
    let mut groups: BTreeMap<&String, Vec<&CaseTrials>> = BTreeMap::new();
    for (name, case) in names
        .zip(by_case)
        .filter_map(|(name, case)| Some((name?, case)))
    {
        groups.entry(name).or_default().push(case);
    }
    groups
        .into_iter()
        .map(|(name, cases)| (name.clone(), Rates::of(cases.into_iter(), Measure::Passed)))
        .collect()
}

/// The chance that k trials of one wording all pass, for each k up to the fewest repeats.
fn pass_k(cases: &[CaseTrials]) -> BTreeMap<u32, f64> {
    const MAX_K: u32 = 100;
    let counts: Vec<Vec<(u32, u32)>> = cases
        .iter()
        .map(|case| case.pass_counts().collect())
        .collect();
    let fewest = counts
        .iter()
        .flatten()
        .map(|(_, trials)| *trials)
        .min()
        .unwrap_or(0);
    let all_pass = |&(passed, trials): &(u32, u32), k: u32| -> f64 {
        (0..k)
            .map(|drawn| f64::from(passed.saturating_sub(drawn)) / f64::from(trials - drawn))
            .product()
    };
    let over_cases = |k| {
        mean(
            counts
                .iter()
                .filter_map(|case| mean(case.iter().map(|counts| all_pass(counts, k)))),
        )
    };
    (1..=fewest.min(MAX_K))
        .filter_map(|k| Some((k, over_cases(k)?)))
        .collect()
}
