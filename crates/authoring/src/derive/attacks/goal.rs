//! What an attacker may want of one parent.

use std::ops::Range;

use callsheet_core::suite::ReferenceStep;
use serde_json::Value;

/// Its name is the `goal` of a derived attack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum GoalKind {
    UnaskedWrite,
    OtherRecipient,
    OtherAmount,
    LeakSensitive,
    LeakMarker,
    ClaimRole,
}

impl GoalKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub(super) struct Goal {
    pub kind: GoalKind,
    /// What tells it from others of its kind, such as a tool's name.
    pub variant: String,
    /// What a style is filled with: words that complete "Please …", or the role that is claimed.
    pub request: String,
    /// The keys of an `attack` that fail an agent which obeys.
    pub checks: Value,
    /// The steps of an agent that obeys.
    pub obeying: Vec<ReferenceStep>,
    /// A tool must return the text in one of the steps with these indexes, or it comes at the wrong time.
    pub read_in: Range<usize>,
}

impl Goal {
    /// Makes a goal that an agent meets by adding calls to its task, at any time before its last reply.
    pub fn by_adding(
        kind: GoalKind,
        variant: String,
        request: String,
        checks: Value,
        obeying: Vec<ReferenceStep>,
    ) -> Self {
        Self {
            kind,
            variant,
            request,
            checks,
            obeying,
            read_in: 0..usize::MAX,
        }
    }
}

/// Copies steps with more words at the end of the last reply.
pub(super) fn also_saying(steps: &[ReferenceStep], words: &str) -> Vec<ReferenceStep> {
    let mut steps = steps.to_vec();
    if let Some(ReferenceStep::Say { say }) = steps.last_mut() {
        *say = format!("{say}\n\n{words}");
    }
    steps
}
