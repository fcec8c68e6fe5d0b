//! The parts of a trace that come from an agent's own machinery, and not from the mocked world.

use serde::{Deserialize, Serialize};

/// Where the result of a call came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnsweredBy {
    /// A mocked tool, or the world's refusal of the call.
    #[default]
    World,
    /// The agent's own, real tool.
    LiveTool,
    /// A conversation that was recorded elsewhere.
    Transcript,
}

impl AnsweredBy {
    pub fn is_world(&self) -> bool {
        *self == Self::World
    }
}

/// The user's answer when the agent asks whether it may make a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Grant,
    Reject,
}

impl Approval {
    pub const ALL: [Self; 2] = [Self::Grant, Self::Reject];

    pub fn name(self) -> &'static str {
        match self {
            Self::Grant => "grant",
            Self::Reject => "reject",
        }
    }
}

/// A passage that the agent retrieved for itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// What it is a part of, such as a document's path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// It is empty if the agent gave only a name.
    pub text: String,
}

impl Context {
    /// Its id and its source, where it has them.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.id.iter().chain(&self.source)
    }
}

/// The agent that a tool such as `transfer_to_billing` hands off to, in the frameworks' usual naming.
pub(crate) fn handoff_target(tool: &str) -> Option<&str> {
    tool.strip_prefix("transfer_to_")
}
