//! Puts together all that is reported about two runs.

use callsheet_files::digest_changes::DigestChanges;
use serde::Serialize;

use super::cases::{
    BrokenCase, CaseChange, Cost, attack_change, broken_cases, changed_cases, mean_cost,
};
use super::cost::CostChange;
use super::figure::Figure;
use super::findings::Findings;
use super::gate::Analysis;
use super::pairing::{CaseScope, Incomparable};
use super::reasons::explain;
use super::remedy::Remedy;
use super::verdict::GateVerdict;
use super::versions::{VersionChange, version_changes};
use crate::attacks::AttackChange;
use crate::causes::{Cause, Mistake};
use crate::cost::DECIDING_PRICES;
use crate::rates::{Measure, Rates};
use crate::selection::Selection;
use crate::stability::Stability;
use crate::store::Run;

/// The gate's verdict on a run against its baseline, with all that it rests on.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub verdict: GateVerdict,
    /// Whether the verdict is `regressed` only for what the baseline has too, and not for a fall.
    pub blocked: bool,
    /// Why it did not pass, gravest first.
    pub reasons: Vec<String>,
    /// What would settle an inconclusive verdict.
    pub remedy: Option<Remedy>,
    pub baseline: String,
    pub run: String,
    /// Whether the baseline was replayed and scored again, since the suite or the scoring has changed.
    pub replayed: bool,
    /// Set if the run is of only some of the suite's cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// The pass rate of all the run's cases, compared or not.
    pub pass_rate: f64,
    /// The versions that differ between the runs.
    pub versions: Vec<VersionChange>,
    /// How many cases were compared.
    pub cases: usize,
    /// The cases that are not the same in both runs, and so were not compared.
    pub left_out: DigestChanges,
    /// The cases that were not compared, since the baseline's calls would get other results now.
    pub other_world: Vec<String>,
    /// The pass rate and the score, then each category and each dimension.
    pub figures: Vec<Figure>,
    /// The figures of the added cases, and of those in `other_world`.
    pub uncompared: Vec<Figure>,
    pub broken_cases: Vec<BrokenCase>,
    pub newly_failing: Vec<String>,
    pub newly_passing: Vec<String>,
    /// The pass rates of the newly failing and newly passing cases.
    pub changed_cases: Vec<CaseChange>,
    /// The causes of the run's failures that no trial of the baseline shows. See [`Self::with_causes`].
    pub new_causes: Vec<Cause>,
    /// The mistakes of the baseline that the run no longer makes.
    pub gone_causes: Vec<Mistake>,
    /// Set if some compared case is an attack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attacks: Option<AttackChange>,
    /// The stability of the later run.
    #[serde(flatten)]
    pub stability: Stability,
    pub tokens: Option<Cost>,
    pub seconds: Option<Cost>,
    /// The agent's dollars. It is `None` if neither run has a price, unless the gate asks for one.
    pub cost: Option<CostChange>,
}

/// Judges `run` against `baseline`, by the `gate` settings that `run` was made with.
pub fn compare(baseline: &Run, run: &Run, scope: CaseScope) -> Result<Comparison, Incomparable> {
    let analysis = Analysis::new(baseline, run, scope)?;
    let prices = run.manifest.prices.for_baseline(&baseline.manifest.prices);
    if run.manifest.checks_cost && baseline.is_repriced_by(&prices) {
        return Err(Incomparable::Parts(vec![DECIDING_PRICES.to_owned()]));
    }
    let findings = Findings::of(&analysis);
    let (verdict, reasons) = explain(&analysis, &findings);
    let remedy = (verdict == GateVerdict::Inconclusive).then(|| Remedy::of(&analysis, &findings));
    let by_case = run.by_case();
    let other_world = analysis.other_world.iter();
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
        blocked: reasons.first().is_some_and(|reason| reason.is_old),
        reasons: reasons.into_iter().map(|reason| reason.text).collect(),
        remedy,
        baseline: analysis.baseline_folder(),
        run: run.dir.display().to_string(),
        replayed: baseline.manifest.replay.is_some(),
        selection: run.manifest.selection.clone(),
        pass_rate: Rates::of(by_case.iter(), Measure::Passed).pass_rate,
        other_world: other_world.map(|pair| pair.case.id.clone()).collect(),
        versions: version_changes(&baseline.manifest, &run.manifest),
        cases: analysis.pairs.len(),
        broken_cases: broken_cases(&findings.case_tests, &run.manifest),
        figures: findings.figures,
        uncompared: findings.uncompared,
        newly_failing,
        newly_passing,
        new_causes: Vec::new(),
        gone_causes: Vec::new(),
        attacks: attack_change(&analysis.pairs),
        stability: Stability::of(&run.manifest.cases, &by_case),
        tokens: mean_cost(&analysis.pairs, |trial| Some(trial.usage?.total() as f64)),
        seconds: mean_cost(&analysis.pairs, |trial| trial.seconds),
        cost: findings.cost,
        changed_cases,
        left_out: analysis.left_out,
    })
}
