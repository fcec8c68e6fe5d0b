//! The suite over whose tools, fixtures and policy a feature's tasks are written.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use callsheet_core::suite::{LoadedFrom, Suite};
use callsheet_files::digest::Digest;
use callsheet_files::input::{Fields, Item};
use serde_json::json;

/// A feature's `suite`, with its settings for tasks.
pub struct TaskSource {
    pub suite: Suite,
    /// How many tasks a batch asks for.
    pub tasks: usize,
    /// How much of the fixtures one request may hold.
    pub record_tokens: usize,
    /// Whether the feature has no gold of its own, so that the suite's cases are its gold.
    pub is_gold: bool,
    digest: OnceLock<String>,
}

impl TaskSource {
    /// Loads the suite that `item` names. `fields` are those of its feature, and `frozen` is the folder that
    /// the feature is frozen into.
    pub(super) fn read(
        item: Item,
        fields: &Fields,
        folder: &Path,
        frozen: PathBuf,
    ) -> Option<Self> {
        let path = folder.join(item.name()?);
        let suite = match Suite::load(&path) {
            Ok(suite) => suite,
            Err(problems) => {
                let first = problems.0.first()?;
                item.problem_with_help(
                    format!("this suite cannot be read: {}: {}", first.at, first.message),
                    "`callsheet check SUITE` shows all that is wrong with it",
                );
                return None;
            }
        };
        let mut tools = suite.setup.tools.values();
        if suite.loaded_from != LoadedFrom::Folder || !tools.any(|tool| tool.unfinished().is_none())
        {
            return item.expected("the folder of a suite that has a tool with a behaviour");
        }
        if frozen.canonicalize().ok() == suite.folder.canonicalize().ok() {
            item.problem_with_help(
                "the feature's tasks are frozen into this very folder",
                "move the suite, or give the feature another name",
            );
        }
        Some(Self {
            suite,
            tasks: fields.count("tasks", 1, 10_000).unwrap_or(50) as usize,
            record_tokens: fields
                .count("record_tokens", 500, 1_000_000)
                .unwrap_or(5000) as usize,
            is_gold: false,
            digest: OnceLock::new(),
        })
    }

    /// Digests all of the suite that decides what is right in a task.
    pub(crate) fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let parts = self.suite.digests();
            Digest::of(&json!([
                parts.get("tools"),
                parts.get("fixtures"),
                parts.get("instructions"),
                self.suite.sensitive,
            ]))
        })
    }
}
