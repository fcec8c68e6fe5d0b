//! The causes of failure, with which a run's page opens.

use callsheet_runs::causes::{Cause, Causes};
use callsheet_runs::compare::Comparison;
use callsheet_runs::{Run, RunError, TrialKey};
use serde::Serialize;

use super::findings::{shortened_message, trial_name};
use crate::views::causes::{fact_rows, is_new, title};

/// One cause in the list.
#[derive(Serialize)]
pub(super) struct CauseRow<'a> {
    title: String,
    check: String,
    trials: usize,
    critical: usize,
    known_failure: bool,
    new: bool,
    facts: Vec<(&'static str, String)>,
    example: TrialLink<'a>,
    message: String,
    /// The first of each case's trials that has this cause.
    cases: Vec<TrialLink<'a>>,
}

#[derive(Serialize)]
struct TrialLink<'a> {
    case: &'a str,
    trial: String,
}

/// A row for each cause, the largest first.
pub(super) fn cause_rows<'a>(
    run: &'a Run,
    comparison: Option<&Comparison>,
) -> Result<Vec<CauseRow<'a>>, RunError> {
    let causes = Causes::of(run)?.causes;
    let rows = causes
        .iter()
        .map(|cause| CauseRow::new(run, cause, is_new(cause, comparison)));
    Ok(rows.collect())
}

impl<'a> CauseRow<'a> {
    fn new(run: &'a Run, cause: &Cause, new: bool) -> Self {
        let key_at = |place: &usize| run.outcomes[*place].key;
        let link = |key: TrialKey| TrialLink {
            case: &run.manifest.cases[key.case].id,
            trial: trial_name(key),
        };
        let mut keys: Vec<TrialKey> = cause.outcomes.iter().map(key_at).collect();
        keys.dedup_by_key(|key| key.case);
        let facts = fact_rows(cause).into_iter();
        Self {
            title: title(&cause.mistake),
            check: cause.mistake.check.clone(),
            trials: cause.trials,
            critical: cause.critical,
            known_failure: cause.known_failure,
            new,
            facts: facts.map(|row| (row.label, row.text)).collect(),
            example: link(key_at(&cause.example.outcome)),
            message: shortened_message(&cause.example.message),
            cases: keys.into_iter().map(link).collect(),
        }
    }
}
