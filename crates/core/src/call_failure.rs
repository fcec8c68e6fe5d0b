//! The two ways in which running a tool can fail.

use crate::trace::ToolError;

/// Why a tool gave no result.
pub(crate) enum CallFailure {
    /// The tool answered with an error, which the agent gets.
    Tool(ToolError),
    /// The suite itself is at fault, which ends the trial with no verdict.
    Suite(String),
}
