//! Turns what live tools returned in a run into `recorded` behaviours.
//!
//! Each tool's results go to a new file in `fixtures`, and its `live: true` is replaced where it stands.
//! Nothing else that the user wrote is touched.

mod results;
mod tools_file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use callsheet_core::suite::{Suite, WorldSetup};
use callsheet_files::input::{Problem, read_bytes, read_text};
use callsheet_files::output::{portable_name, write_file, yaml};
use callsheet_runs::{Run, RunError, Unrecordable};
use serde_json::json;

/// A suite that has live tools, before the run that is to record them.
pub struct Recorder {
    folder: PathBuf,
    setup: Arc<WorldSetup>,
}

/// What became of one live tool.
pub struct RecordedTool {
    pub name: String,
    /// How many results were kept. With none, the tool is still live.
    pub results: usize,
    /// Why none were kept, if a recording could not stand for the tool.
    pub unrecordable: Option<Unrecordable>,
    /// The file that holds them, below the suite's folder.
    pub file: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    File(#[from] Problem),
}

impl Recorder {
    /// Gives `None` for a suite with no live tool.
    pub fn of(suite: &Suite) -> Option<Self> {
        let has_live_tool = suite.setup.tools.values().any(|tool| tool.is_live());
        has_live_tool.then(|| Self {
            folder: suite.folder.clone(),
            setup: Arc::clone(&suite.setup),
        })
    }

    /// Writes the results that the run saw, and makes their tools answer from them.
    pub fn record(&self, run: &Run) -> Result<Vec<RecordedTool>, RecordError> {
        let mut by_tool = results::of_live_tools(&self.setup, run)?;
        let mut unrecordable = BTreeMap::new();
        for trial in run.trials(&run.outcomes)? {
            unrecordable.extend(trial?.unrecordable);
        }
        by_tool.retain(|tool, _| !unrecordable.contains_key(tool));
        let mut recorded = Vec::new();
        for tool in self.setup.tools.values().filter(|tool| tool.is_live()) {
            let records = by_tool.remove(&tool.name).unwrap_or_default();
            let (collection, file) = self.unused_names(&tool.name);
            if !records.is_empty() {
                let tools_path = self.folder.join(&*tool.at.file);
                let before = read_text(&tools_path, &tool.at.file)?;
                let mut after = tools_file::with_recorded(&before, tool, &collection)?;
                // Reading it as text took off the line endings of Windows.
                if read_bytes(&tools_path, &tool.at.file)?.contains(&b'\r') {
                    after = after.replace('\n', "\r\n");
                }
                // The results come first, so that a crash leaves a suite that still loads.
                let content = yaml(&json!({collection: records}));
                let heading = format!("# What the real `{}` returned.", tool.name);
                write_file(&self.folder.join(&file), format!("{heading}\n{content}"))?;
                write_file(&tools_path, after)?;
            }
            recorded.push(RecordedTool {
                name: tool.name.clone(),
                results: records.len(),
                unrecordable: unrecordable.get(&tool.name).copied(),
                file,
            });
        }
        Ok(recorded)
    }

    /// A collection and a file for a tool's results. An earlier recording may have been edited, so it stays.
    fn unused_names(&self, tool: &str) -> (String, String) {
        let mut collection = format!("recorded_{tool}");
        let mut number = 1;
        loop {
            let file = format!("fixtures/{}.yaml", portable_name(&collection));
            let is_taken = self.setup.fixtures.names().any(|name| name == collection);
            if !is_taken && !self.folder.join(&file).exists() {
                return (collection, file);
            }
            number += 1;
            collection = format!("recorded_{tool}_{number}");
        }
    }
}
