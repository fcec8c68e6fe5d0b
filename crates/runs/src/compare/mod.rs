//! The regression gate: a pure function of two runs. `docs/statistics.md` gives the reasons.

pub mod auto;
mod cases;
mod features;
mod figure;
mod gate;
mod pairing;
mod reasons;

use callsheet_files::digest_changes::DigestChanges;
pub use cases::{CaseChange, Cost};
pub use features::{FeatureChange, feature_changes};
pub use figure::{Figure, Finding, Kind};
use gate::Analysis;
pub use pairing::{CaseScope, Incomparable, VersionChange, comparable};
pub use reasons::Remedy;
use serde::Serialize;

use crate::{Run, Stability, Standing};

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GateVerdict {
    Pass,
    Inconclusive,
    Regressed,
}

impl GateVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Regressed => "regressed",
        }
    }
}

impl From<GateVerdict> for Standing {
    fn from(verdict: GateVerdict) -> Self {
        match verdict {
            GateVerdict::Pass => Self::Pass,
            GateVerdict::Inconclusive => Self::Undecided,
            GateVerdict::Regressed => Self::Fail,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub verdict: GateVerdict,
    /// Why it did not pass, gravest first.
    pub reasons: Vec<String>,
    /// What would settle an inconclusive verdict.
    pub remedy: Option<Remedy>,
    pub baseline: String,
    pub run: String,
    /// The versions that differ between the runs.
    pub versions: Vec<VersionChange>,
    /// How many cases were compared.
    pub cases: usize,
    pub left_out: DigestChanges,
    /// The pass rate and the score, then each category and each dimension.
    pub figures: Vec<Figure>,
    pub newly_failing: Vec<String>,
    pub newly_passing: Vec<String>,
    /// The pass rates of the newly failing and newly passing cases.
    pub changed_cases: Vec<CaseChange>,
    /// Of the later run.
    #[serde(flatten)]
    pub stability: Stability,
    pub tokens: Option<Cost>,
    pub seconds: Option<Cost>,
}

/// Judges `run` against `baseline`, by the `gate` settings that `run` was made with.
pub fn compare(baseline: &Run, run: &Run, scope: CaseScope) -> Result<Comparison, Incomparable> {
    let analysis = Analysis::new(baseline, run, scope)?;
    let figures = analysis.figures();
    let (verdict, reasons) = reasons::explain(&analysis, &figures);
    let changed_cases = cases::changed(&analysis.pairs);
    let ids = |failing: bool| {
        let cases = changed_cases
            .iter()
            .filter(|case| (case.current < case.previous) == failing);
        cases.map(|case| case.id.clone()).collect()
    };
    Ok(Comparison {
        verdict,
        reasons,
        remedy: (verdict == GateVerdict::Inconclusive)
            .then(|| reasons::remedy(&analysis, &figures)),
        baseline: baseline.dir.display().to_string(),
        run: run.dir.display().to_string(),
        versions: pairing::version_changes(&baseline.manifest, &run.manifest),
        cases: analysis.pairs.len(),
        figures,
        newly_failing: ids(true),
        newly_passing: ids(false),
        stability: Stability::of(&run.manifest.cases, &run.by_case()),
        tokens: cases::cost(&analysis.pairs, |trial| Some(trial.usage?.total() as f64)),
        seconds: cases::cost(&analysis.pairs, |trial| trial.seconds),
        changed_cases,
        left_out: analysis.left_out,
    })
}
