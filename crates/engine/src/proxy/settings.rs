//! What the model proxy needs to know about an agent.

use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub(crate) struct ProxySettings {
    /// The variables that the agent's file sets. They come before this process's own.
    pub env: Vec<(String, String)>,
    /// Where the agent runs, and would look for a `.env` file.
    pub folder: PathBuf,
    pub real_keys: RealKeys,
    /// Leaves the agent's environment as it is.
    pub is_off: bool,
    /// The agent's own variables that hold a model's base URL.
    pub variables: Vec<String>,
}

/// The keys that an agent gets as they are. It gets stand-ins for the others.
#[derive(Debug, Clone)]
pub(crate) enum RealKeys {
    All,
    /// The keys in these variables.
    Named(Vec<String>),
}

impl Default for RealKeys {
    fn default() -> Self {
        Self::Named(Vec::new())
    }
}

impl RealKeys {
    pub(super) fn includes(&self, variable: &str) -> bool {
        match self {
            Self::All => true,
            Self::Named(variables) => variables.iter().any(|named| named == variable),
        }
    }
}
