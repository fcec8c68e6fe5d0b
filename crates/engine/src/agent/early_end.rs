//! Why a conversation ended before the user was done.

use callsheet_core::trace::{Breakdown, BreakdownKind};
use callsheet_core::world::WorldClosed;

use crate::interruption::Interruption;

/// The cause of an unfinished conversation, by who is to blame.
pub(crate) enum EarlyEnd {
    /// The agent's own failure. The trial fails.
    Breakdown(Breakdown),
    /// A failure outside the agent. The trial is an error.
    Interruption(Interruption),
    /// A mistake in the suite closed the world, which has noted it in the trace.
    WorldClosed,
}

impl From<Interruption> for EarlyEnd {
    fn from(interruption: Interruption) -> Self {
        Self::Interruption(interruption)
    }
}

impl From<WorldClosed> for EarlyEnd {
    fn from(_: WorldClosed) -> Self {
        Self::WorldClosed
    }
}

pub(super) fn breakdown(kind: BreakdownKind, message: impl Into<String>) -> EarlyEnd {
    let message = message.into();
    EarlyEnd::Breakdown(Breakdown { kind, message })
}

pub(super) fn outage(cause: impl Into<String>) -> EarlyEnd {
    Interruption::Outage(cause.into()).into()
}

pub(super) fn unusable(cause: impl Into<String>) -> EarlyEnd {
    let cause = cause.into();
    Interruption::Unusable(format!(
        "{cause}. This is no outage, so only a new run tries it again"
    ))
    .into()
}

pub(super) fn permanent(cause: impl Into<String>) -> EarlyEnd {
    Interruption::Permanent(cause.into()).into()
}

pub(super) fn too_long(limit_bytes: usize) -> EarlyEnd {
    let message = format!("the agent sent more than {} MB", limit_bytes >> 20);
    breakdown(BreakdownKind::CutOff, message)
}
