//! A run: a folder with `run.json`, which says what was run, and `trials.jsonl`, a line a trial.

mod manifest;
mod trial;

pub use manifest::{CaseEntry, FORMAT, Gate, Manifest, Noise};
pub use trial::{Outcome, Trial, TrialKey};
