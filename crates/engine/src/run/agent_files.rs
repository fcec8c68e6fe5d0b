//! Keeps the trials of an edited agent out of a run that another version of it started.
//!
//! A run records the digests of the files in its agent's folder. Not all of those are the agent: logs,
//! counters and redirected output change too, and must not cost the user a run that is paid for. So a file
//! that changes while the run is alive is struck from the record, and an empty or new one is never in it.

use callsheet_files::digest_changes::DigestChanges;
use callsheet_runs::{RunError, RunWriter};

use super::error::RunSuiteError;
use super::heartbeat;
use super::outputs::{strike, was_written_in};
use crate::agent::{AgentFolder, FileDigests};

/// An agent's files as they were when this process started, or resumed, a run.
pub(super) struct AgentFiles {
    folder: AgentFolder,
    at_start: FileDigests,
    is_report: fn(&str) -> bool,
}

impl AgentFiles {
    pub fn read(folder: AgentFolder, is_report: fn(&str) -> bool) -> Self {
        Self {
            at_start: folder.digests(is_report),
            is_report,
            folder,
        }
    }

    /// What a new run records. An empty file is most likely about to get some output.
    pub fn to_record(&self) -> FileDigests {
        let mut files = self.at_start.clone();
        files.retain(|_, digest| !digest.is_empty());
        files
    }

    /// Fails if a file that the run records was changed or removed while the run was not alive.
    pub fn check_unchanged(&self, writer: &mut RunWriter) -> Result<(), RunSuiteError> {
        let run = writer.run();
        let lifetime = heartbeat::lifetime_of_killed(&run.dir);
        let mut edits = DigestChanges::default();
        let mut outputs = Vec::new();
        for (name, recorded) in &run.manifest.agent_files {
            let current = self.at_start.get(name);
            if current == Some(recorded) {
                continue;
            }
            let path = self.folder.path_of(name);
            let is_ignored_now = current.is_none();
            if !path.exists() {
                // A run that was killed may have removed it.
                match lifetime {
                    Some(_) => outputs.push(name.clone()),
                    None => edits.removed.push(name.clone()),
                }
            } else if is_ignored_now || was_written_in(lifetime.as_ref(), &path) {
                outputs.push(name.clone());
            } else {
                edits.changed.push(name.clone());
            }
        }
        if !edits.is_empty() {
            let dir = run.dir.clone();
            return Err(RunSuiteError::AgentEdited { dir, edits });
        }
        Ok(strike(writer, |run| &mut run.agent_files, &outputs)?)
    }

    /// Strikes the files that changed during the run from its record.
    pub fn strike_outputs(&self, writer: &mut RunWriter) -> Result<(), RunError> {
        let now = self.folder.digests(self.is_report);
        let mut outputs = Vec::new();
        for (name, recorded) in &writer.run().manifest.agent_files {
            let has_changed = match now.get(name) {
                Some(digest) => digest != recorded,
                None => !self.folder.path_of(name).exists(),
            };
            if has_changed {
                outputs.push(name.clone());
            }
        }
        strike(writer, |run| &mut run.agent_files, &outputs)
    }
}
