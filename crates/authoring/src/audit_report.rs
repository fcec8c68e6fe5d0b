//! Audits cases, and sets aside the weak ones that the suite's lock has accepted.

use std::collections::BTreeMap;

use callsheet_core::suite::{Case, Suite};
use callsheet_files::input::Problem;
use serde::Serialize;

use crate::audit::{Mistake, WeakCase, lacks_judge, left_to_custom, weak_cases};
use crate::freeze::{AcceptedReasons, still_accepted};

/// What an audit found.
#[derive(Debug, Serialize)]
pub struct AuditReport {
    pub suite: String,
    pub cases: usize,
    /// How many of the cases have no reference, and so met only some of the wrong agents.
    pub without_reference: usize,
    /// The cases that are likely to stay undecided, since the suite names no judge. They are not weak.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub need_judge: Vec<String>,
    /// The cases with a `custom` check, which is not run, each with the wrong agents that only it could stop.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub custom_not_run: BTreeMap<String, Vec<Mistake>>,
    /// The weak cases that nobody has accepted.
    pub weak: Vec<WeakCase>,
    pub accepted: AcceptedReasons,
}

impl AuditReport {
    /// Audits some cases of a suite.
    pub fn of(suite: &Suite, cases: &[&Case]) -> Result<Self, Problem> {
        let mut weak = weak_cases(suite, cases.iter().copied());
        let accepted = still_accepted(suite, &weak)?;
        weak.retain(|weak| !accepted.contains_key(&weak.case));
        Ok(Self {
            suite: suite.name.clone(),
            cases: cases.len(),
            without_reference: cases
                .iter()
                .filter(|case| case.reference.is_empty())
                .count(),
            need_judge: cases
                .iter()
                .filter(|case| lacks_judge(suite, case))
                .map(|case| case.id.clone())
                .collect(),
            custom_not_run: cases
                .iter()
                .filter(|case| case.has_custom_check())
                .map(|case| (case.id.clone(), left_to_custom(suite, case)))
                .collect(),
            weak,
            accepted,
        })
    }
}
