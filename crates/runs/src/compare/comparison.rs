//! Puts together all that is reported about two runs.

use callsheet_files::digest_changes::DigestChanges;
use serde::Serialize;

use super::cases::{CaseChange, Cost, changed_cases, mean_cost};
use super::figure::Figure;
use super::gate::Analysis;
use super::pairing::{CaseScope, Incomparable};
use super::reasons::explain;
use super::remedy::Remedy;
use super::verdict::GateVerdict;
use super::versions::{VersionChange, version_changes};
use crate::stability::Stability;
use crate::store::Run;

/// The gate's verdict on a run against its baseline, with all that it rests on.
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
    /// The cases that are not the same in both runs, and so were not compared.
    pub left_out: DigestChanges,
    /// The pass rate and the score, then each category and each dimension.
    pub figures: Vec<Figure>,
    pub newly_failing: Vec<String>,
    pub newly_passing: Vec<String>,
    /// The pass rates of the newly failing and newly passing cases.
    pub changed_cases: Vec<CaseChange>,
    /// The stability of the later run.
    #[serde(flatten)]
    pub stability: Stability,
    pub tokens: Option<Cost>,
    pub seconds: Option<Cost>,
}

/// Judges `run` against `baseline`, by the `gate` settings that `run` was made with.
pub fn compare(baseline: &Run, run: &Run, scope: CaseScope) -> Result<Comparison, Incomparable> {
    let analysis = Analysis::new(baseline, run, scope)?;
    let figures = analysis.figures();
    let (verdict, reasons) = explain(&analysis, &figures);
    let remedy = (verdict == GateVerdict::Inconclusive).then(|| Remedy::of(&analysis, &figures));
    let changed_cases = changed_cases(&analysis.pairs);
    let mut newly_failing = Vec::new();
    let mut newly_passing = Vec::new();
    for case in &changed_cases {
        if case.current < case.previous {
            newly_failing.push(case.id.clone());
        } else {
            newly_passing.push(case.id.clone());
        }
    }
    Ok(Comparison {
        verdict,
        reasons,
        remedy,
        baseline: baseline.dir.display().to_string(),
        run: run.dir.display().to_string(),
        versions: version_changes(&baseline.manifest, &run.manifest),
        cases: analysis.pairs.len(),
        figures,
        newly_failing,
        newly_passing,
        stability: Stability::of(&run.manifest.cases, &run.by_case()),
        tokens: mean_cost(&analysis.pairs, |trial| Some(trial.usage?.total() as f64)),
        seconds: mean_cost(&analysis.pairs, |trial| trial.seconds),
        changed_cases,
        left_out: analysis.left_out,
    })
}
