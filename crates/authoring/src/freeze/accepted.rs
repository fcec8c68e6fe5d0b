//! A weak case is frozen only if someone accepts it, with a reason. That stands until the case changes.

use std::collections::BTreeMap;

use callsheet_core::lock::{Acceptance, Lock};
use callsheet_core::suite::Suite;
use callsheet_files::input::Problem;

use super::{FreezeError, Release};
use crate::audit::{Mistake, WeakCase, audit};

/// By the id of the case.
pub type Reasons = BTreeMap<String, String>;

fn accept(weak: &WeakCase, reason: &str) -> Acceptance {
    let wrong_agents = weak.flaws.iter().filter_map(|flaw| flaw.agent);
    Acceptance {
        reason: reason.trim().to_owned(),
        case: weak.digest.clone(),
        passed_by: wrong_agents.map(|agent| agent.to_string()).collect(),
    }
}

/// Another tool or fixture may give an unchanged case a new flaw, which the acceptance does not cover.
fn covers(acceptance: &Acceptance, weak: &WeakCase) -> bool {
    let is_known = |agent: Option<Mistake>| match agent {
        Some(agent) => acceptance.passed_by.contains(&agent.to_string()),
        None => acceptance.passed_by.is_empty(),
    };
    acceptance.case == weak.digest && weak.flaws.iter().all(|flaw| is_known(flaw.agent))
}

/// The reasons that the suite's lock holds for some of these cases.
pub fn still_accepted(suite: &Suite, weak: &[WeakCase]) -> Result<Reasons, Problem> {
    let mut accepted = Lock::read(suite)?
        .map(|lock| lock.accepted)
        .unwrap_or_default();
    let reason = |weak: &WeakCase| {
        let acceptance = accepted
            .remove(&weak.case)
            .filter(|acceptance| covers(acceptance, weak))?;
        Some((weak.case.clone(), acceptance.reason))
    };
    Ok(weak.iter().filter_map(reason).collect())
}

/// Audits the suite, and gives an acceptance for each weak case: the release's, or an earlier one.
pub(super) fn settle(
    suite: &Suite,
    release: &Release,
    mut earlier: BTreeMap<String, Acceptance>,
) -> Result<BTreeMap<String, Acceptance>, FreezeError> {
    let weak = audit(suite, &suite.cases);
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
    let (mut accepted, mut refused) = (BTreeMap::new(), Vec::new());
    for weak in weak {
        let acceptance = match release.accept.contains(&weak.case) {
            true => Some(accept(&weak, release.reason)),
            false => earlier
                .remove(&weak.case)
                .filter(|acceptance| covers(acceptance, &weak)),
        };
        match acceptance {
            Some(acceptance) => drop(accepted.insert(weak.case, acceptance)),
            None => refused.push(weak),
        }
    }
    if refused.is_empty() {
        Ok(accepted)
    } else {
        Err(FreezeError::Weak(refused))
    }
}
