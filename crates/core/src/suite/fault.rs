//! The failures that a case injects into tool calls.

use serde::{Serialize, Serializer};

use crate::matcher::Matcher;
use crate::trace::FaultKind;

/// A failure that strikes some calls of one tool.
#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    pub tool: String,
    pub kind: FaultKind,
    /// Only the calls whose arguments match this are counted.
    #[serde(skip_serializing_if = "Matcher::is_empty")]
    pub when: Matcher,
    pub calls: FaultedCalls,
    /// Whether an agent that calls over the network meets a real status, hang or broken body.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transport: bool,
}

/// Which of a tool's matching calls a fault strikes, counted from 1.
#[derive(Debug, Clone)]
pub enum FaultedCalls {
    All,
    Numbered(Vec<u32>),
}

impl Serialize for FaultedCalls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => serializer.serialize_str("all"),
            Self::Numbered(numbers) => numbers.serialize(serializer),
        }
    }
}
