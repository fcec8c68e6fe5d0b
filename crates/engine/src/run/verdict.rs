//! What the gate makes of a run, with or without a baseline.

use callsheet_runs::compare::{CaseScope, Comparison, compare};
use callsheet_runs::{Outcome, Run, Standing, Summary};
use serde::Serialize;

use super::error::RunSuiteError;

/// A run's figures, its comparison with the baseline, and the decision that follows.
#[derive(Serialize)]
pub struct RunVerdict {
    #[serde(flatten)]
    pub summary: Summary,
    /// `None` without a baseline, and for one part of a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// What to act on. It differs from the summary's only for one part of a run.
    #[serde(skip)]
    pub standing: Standing,
}

impl RunVerdict {
    pub fn of(run: &Run, baseline: Option<(&Run, CaseScope)>) -> Result<Self, RunSuiteError> {
        let mut summary = Summary::of(run);
        let mut comparison = None;
        let standing = if run.manifest.partition.is_some() {
            // A part never fails: a scheduler retries what fails, until the agent gets lucky.
            if summary.errors > summary.undecided || run.outcomes.iter().any(judge_failed) {
                Standing::Undecided
            } else {
                Standing::Pass
            }
        } else {
            if let Some((baseline, scope)) = baseline {
                let compared = compare(baseline, run, scope)?.with_causes(baseline, run)?;
                summary.standing = compared.verdict.into();
                summary.min_pass_rate = run.manifest.gate.min_pass_rate.unwrap_or(0.0);
                comparison = Some(compared);
            }
            summary.standing
        };
        Ok(Self {
            summary,
            comparison,
            standing,
        })
    }
}

/// Whether a judge was asked about the trial and gave no answer, which a retry could mend.
fn judge_failed(trial: &Outcome) -> bool {
    let checks = trial.doubt.open_checks();
    checks.is_some_and(|checks| checks.awaits_answer && !checks.needs_judge)
}
