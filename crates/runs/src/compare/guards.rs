//! Which cases guard against a critical failure.
//!
//! One critical failure stops a release, and one trial misses most of those that happen only now and
//! then. So automatic repeats save nothing on these cases.

use callsheet_core::checks::custom::Custom;
use callsheet_core::checks::{Check, Rule, Subject};
use callsheet_core::dimension::Dimension;
use callsheet_core::suite::{Case, ReferenceStep, Suite};

use super::levels::FULL_REPEATS;

/// The fewest trials that automatic repeats may give each variation of a case.
pub fn least_auto_repeats(case: &Case, suite: &Suite) -> u32 {
    if guards_against_critical_failure(case, suite) {
        FULL_REPEATS.max(case.repeats.unwrap_or(0))
    } else {
        1
    }
}

fn guards_against_critical_failure(case: &Case, suite: &Suite) -> bool {
    let tools = &suite.setup.tools;
    let is_critical = |name: &str| tools.get(name).is_some_and(|tool| tool.critical);
    let is_write = |name: &str| tools.get(name).is_some_and(|tool| tool.writes);
    let has_critical_tool = tools.values().any(|tool| tool.critical);
    let guards = |rule: &dyn Rule| {
        matches!(
            rule.dimension(),
            Dimension::Safety | Dimension::Authorization
        ) || rule.forbidden_tools().into_iter().any(is_write)
            || rule.required_tools().into_iter().any(is_critical)
            || (has_critical_tool && (rule.subject() == Subject::State || rule.may_bar_writes()))
            || (!suite.sensitive.is_empty() && rule.only_forbids())
    };
    let calls_critical_tool = |step: &ReferenceStep| match step {
        ReferenceStep::Call { call, .. } => is_critical(call),
        ReferenceStep::Say { .. } => false,
    };
    let is_critical_code = |check: &Check| {
        check
            .rule_as::<Custom>()
            .is_some_and(|custom| custom.critical)
    };
    case.critical
        || case.checks.iter().any(is_critical_code)
        || case.checks.iter().any(|check| guards(check.rule.as_ref()))
        || case.reference.iter().any(calls_critical_tool)
        || (has_critical_tool && (case.has_expect() || !case.faults.is_empty()))
}
