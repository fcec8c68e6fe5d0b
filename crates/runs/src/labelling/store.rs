//! `labels.json`: the labels that were given for a run, and those that it took over from other runs.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use callsheet_files::output::replace_file;
use callsheet_files::redact::hide_keys;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{RunError, io_error_at};
use crate::store::{LABELS, Run, read_json};

/// The version of the file.
const FORMAT: u32 = 1;

/// A person's answer to one question about one conversation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The case that it was given for. It fits any other with the same question and evidence.
    pub case: String,
    pub check: String,
    /// It is `None` if there is only a note so far, or if the answer was taken back.
    pub yes: Option<bool>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// When the answer was last given or taken back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered: Option<Timestamp>,
}

/// Labels by [`Question::label_digest`](callsheet_core::score::Question::label_digest).
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Labels {
    labels: BTreeMap<String, Label>,
}

impl Labels {
    /// Gathers the labels of some runs. Of two for one question, the one that was answered later stands.
    pub fn of_runs<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Result<Self, RunError> {
        let mut all = Self::default();
        for run in runs {
            let path = run.dir.join(LABELS);
            if !path.exists() {
                continue;
            }
            for (digest, label) in read_json::<Self>(path, FORMAT)?.labels {
                if all
                    .get(&digest)
                    .is_none_or(|known| known.answered < label.answered)
                {
                    all.labels.insert(digest, label);
                }
            }
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    pub fn get(&self, digest: &str) -> Option<&Label> {
        self.labels.get(digest)
    }

    /// Whether `run` has each of these answers among its own labels.
    pub fn are_known_to(&self, run: &Run) -> Result<bool, RunError> {
        let own = Self::of_runs([run])?;
        let mut labels = self.labels.iter();
        Ok(labels.all(|(digest, label)| own.get(digest).and_then(|own| own.yes) == label.yes))
    }

    /// Sets a label, and stores all of them in the run's folder. If that fails, nothing has changed.
    pub fn save(&mut self, run: &Path, digest: &str, mut label: Label) -> Result<(), RunError> {
        let earlier = self.get(digest).cloned().unwrap_or_default();
        label.note = hide_keys(&label.note, &[]).into_owned();
        label.answered = if label.yes.is_none() && earlier.yes.is_none() {
            earlier.answered
        } else {
            // Another machine's clock may be ahead, and a correction must still be the later answer.
            let just_after = |time: Timestamp| time.checked_add(Duration::from_millis(1)).ok();
            Some(Timestamp::now()).max(earlier.answered.and_then(just_after))
        };
        let mut updated = self.clone();
        updated.labels.insert(digest.to_owned(), label);
        updated.write(run)?;
        *self = updated;
        Ok(())
    }

    /// A run with no labels has no file of them.
    pub(crate) fn write(&self, run: &Path) -> Result<(), RunError> {
        if self.is_empty() {
            return Ok(());
        }
        let path = run.join(LABELS);
        let content = json!({"format": FORMAT, "labels": self.labels});
        replace_file(&path, |file| {
            file.write_all(&serde_json::to_vec_pretty(&content)?)
        })
        .map_err(io_error_at(&path))
    }
}
