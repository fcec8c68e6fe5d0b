//! What the model proxy needs to know about an agent.

use std::path::PathBuf;
use std::sync::Arc;

use super::explorer::Explorer;

#[derive(Debug, Clone, Default)]
pub(crate) struct ProxySettings {
    /// The variables that the agent's file sets. They come before this process's own.
    pub env: Vec<(String, String)>,
    /// Where the agent runs, and would look for a `.env` file.
    pub folder: PathBuf,
    /// The variables whose keys the agent gets as they are.
    pub real_keys: Vec<String>,
    /// Whether the agent is known to have no tools but the world's.
    pub takes_world_tools: bool,
    /// Leaves the agent's environment as it is.
    pub is_off: bool,
    /// The agent's own variables that hold a model's base URL.
    pub variables: Vec<String>,
    /// The agent's code, which may have a default of its own for a variable.
    pub code_files: Vec<PathBuf>,
    /// Answers all requests, so that none reaches a provider.
    pub explorer: Option<Arc<Explorer>>,
}
