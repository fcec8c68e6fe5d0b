//! How a kind of agent is read from an agent file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use callsheet_core::suite::Suite;
use callsheet_files::digest::Digest;
use callsheet_files::input::{Fields, Item, Key, Keys, Problems};

use super::interface::Agent;
use crate::proxy::Explorer;

/// One kind of agent that an agent file can describe.
pub(super) struct AgentKind {
    /// The key that selects this kind, such as `command`.
    pub key: Key,
    /// Other top-level keys that only this kind has.
    pub own_keys: Keys,
    /// Whether it runs outside this process, and so may have a `tool_server`.
    pub is_external: bool,
    /// Whether it runs in the agent file's folder, whose files are then a part of it.
    pub runs_in_folder: bool,
    /// Reads the value of `key`. It gives `None` after reporting a problem.
    pub read: fn(Item, &mut AgentFile) -> Option<Box<dyn Agent>>,
}

/// An agent file that is being read.
pub(super) struct AgentFile<'a> {
    pub fields: Fields<'a>,
    /// The folder that the file's paths start from.
    pub folder: &'a Path,
    pub suite: &'a Suite,
    pub max_steps: Option<u32>,
    pub timeout_seconds: Option<f64>,
    /// Set if the agent is read only so that its tools can be listed.
    pub explorer: Option<&'a Arc<Explorer>>,
    /// Labels for people, to which a kind may add.
    pub versions: BTreeMap<String, String>,
    /// A kind adds all that makes it this agent and no other.
    pub digest: Digest,
    /// Problems in other files that this one names.
    pub problems_elsewhere: &'a mut Problems,
}
