//! Which agent comes first, and which is beaten on every count.

use std::cmp::Ordering;

use serde::Serialize;

use super::figures::AgentFigures;
use crate::rates::ROUNDING;

/// Times that differ by less than this share, or by less than [`LEVEL_SECONDS`], are level.
const LEVEL_SHARE: f64 = 0.1;
const LEVEL_SECONDS: f64 = 0.05;

/// One thing that an agent can be better at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    CriticalCases,
    PassRate,
    CostPerPassedCase,
    MedianLatency,
    P95Latency,
}

impl Count {
    /// The agent's figure, such that lower is better. `None` is unknown.
    pub(super) fn figure(self, agent: &AgentFigures) -> Option<f64> {
        Some(match self {
            Self::CriticalCases => agent.critical_cases.len() as f64,
            // Equal rates may have been added up in another order.
            Self::PassRate => -(agent.pass_rate / ROUNDING).round(),
            Self::CostPerPassedCase => {
                agent.cost_per_trial?;
                agent.cost_per_passed_case.unwrap_or(f64::INFINITY)
            }
            Self::MedianLatency => agent.latency?.p50,
            Self::P95Latency => agent.latency?.p95,
        })
    }

    /// `Less` if `one` is better, and `None` if that is not known.
    fn compare(self, one: &AgentFigures, other: &AgentFigures) -> Option<Ordering> {
        let (ours, theirs) = (self.figure(one)?, self.figure(other)?);
        let is_time = matches!(self, Self::MedianLatency | Self::P95Latency);
        if is_time && (ours - theirs).abs() < LEVEL_SECONDS.max(LEVEL_SHARE * ours.min(theirs)) {
            return Some(Ordering::Equal);
        }
        ours.partial_cmp(&theirs)
    }
}

/// Fewer cases with a critical failure come first, whatever the rest. Then comes the higher pass rate,
/// and then the lower cost, with an unknown one last.
pub(super) fn best_first(one: &AgentFigures, other: &AgentFigures) -> Ordering {
    let by = |count: Count| match (count.figure(one), count.figure(other)) {
        (Some(ours), Some(theirs)) => ours.total_cmp(&theirs),
        (ours, theirs) => ours.is_none().cmp(&theirs.is_none()),
    };
    by(Count::CriticalCases)
        .then(by(Count::PassRate))
        .then(by(Count::CostPerPassedCase))
}

/// Whether `one` is known to be at least as good on each of `counts`, and better on some.
pub(super) fn beats(one: &AgentFigures, other: &AgentFigures, counts: &[Count]) -> bool {
    let mut is_better = false;
    for count in counts {
        match count.compare(one, other) {
            None | Some(Ordering::Greater) => return false,
            Some(ordering) => is_better |= ordering == Ordering::Less,
        }
    }
    // One critical failure does not make up for another.
    let is_shared = |id| other.critical_cases.contains(id);
    is_better && one.critical_cases.iter().all(is_shared)
}
