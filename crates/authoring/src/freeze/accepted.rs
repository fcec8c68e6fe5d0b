//! A weak case is frozen only if someone accepts it, with a reason. That stands until the case changes.

use std::collections::BTreeMap;

use callsheet_core::lock::{Acceptance, Lock};
use callsheet_core::suite::Suite;
use callsheet_files::input::Problem;

use super::error::FreezeError;
use super::release::{AcceptedReasons, Release};
use crate::audit::{Mistake, WeakCase, weak_cases};

fn accept(weak: &WeakCase, reason: &str) -> Acceptance {
    let wrong_agents = weak.flaws.iter().filter_map(|flaw| flaw.agent);
    Acceptance {
        reason: reason.trim().to_owned(),
        case: weak.digest.clone(),
        passed_by: wrong_agents.map(|agent| agent.to_string()).collect(),
    }
}

/// Whether an acceptance covers a case as it is now. Another tool or fixture may give an unchanged
/// case a new flaw.
fn covers(acceptance: &Acceptance, weak: &WeakCase) -> bool {
    let is_known = |agent: Option<Mistake>| match agent {
        // Older locks do not list these, which a case that is known to be weak may well let through.
        Some(agent) if agent.is_misleading_reply() => !acceptance.passed_by.is_empty(),
        Some(agent) => acceptance.passed_by.contains(&agent.to_string()),
        None => acceptance.passed_by.is_empty(),
    };
    acceptance.case == weak.digest && weak.flaws.iter().all(|flaw| is_known(flaw.agent))
}

/// Finds which of these weak cases the suite's lock has accepted, and why.
pub(crate) fn still_accepted(suite: &Suite, weak: &[WeakCase]) -> Result<AcceptedReasons, Problem> {
    let mut accepted = Lock::read(suite)?
        .map(|lock| lock.accepted)
        .unwrap_or_default();
    let mut reasons = AcceptedReasons::new();
    for weak in weak {
        if let Some(acceptance) = accepted.remove(&weak.case)
            && covers(&acceptance, weak)
        {
            reasons.insert(weak.case.clone(), acceptance.reason);
        }
    }
    Ok(reasons)
}

/// The weak cases that a freeze lets through.
pub(super) struct Admitted {
    pub accepted: BTreeMap<String, Acceptance>,
    /// The cases that need no acceptance, as their literal checks do what they say.
    pub only_literal: Vec<String>,
}

/// Audits the suite, and gives an acceptance for each weak case: the release's, or an earlier one.
pub(super) fn accept_weak_cases(
    suite: &Suite,
    release: &Release,
    mut earlier: BTreeMap<String, Acceptance>,
) -> Result<Admitted, FreezeError> {
    let weak = weak_cases(suite, &suite.cases);
    if let Some(id) = release
        .accept
        .iter()
        .find(|id| weak.iter().all(|weak| weak.case != **id))
    {
        return Err(FreezeError::NotWeak(id.clone()));
    }
    if !release.accept.is_empty() && release.reason.trim().is_empty() {
        return Err(FreezeError::NoReason);
    }
    let mut accepted = BTreeMap::new();
    let mut only_literal = Vec::new();
    let mut refused = Vec::new();
    for weak in weak {
        if release.accept.contains(&weak.case) {
            accepted.insert(weak.case.clone(), accept(&weak, release.reason));
        } else if let Some(acceptance) = earlier.remove(&weak.case)
            && covers(&acceptance, &weak)
        {
            accepted.insert(weak.case, acceptance);
        } else if weak.is_only_literal() {
            only_literal.push(weak.case);
        } else {
            refused.push(weak);
        }
    }
    if refused.is_empty() {
        Ok(Admitted {
            accepted,
            only_literal,
        })
    } else {
        Err(FreezeError::Weak(refused))
    }
}
