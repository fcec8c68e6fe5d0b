//! A run: a folder with `run.json`, which says what was run, and `trials.jsonl`, a line a trial.

mod manifest;
mod store;
mod summary;
mod tally;
mod trial;

pub use manifest::{CaseEntry, FORMAT, Gate, Identity, Manifest, Noise};
pub use store::{Run, RunError, RunWriter};
pub use summary::{DimensionRates, Latency, Standing, Summary};
pub use tally::{Rates, Tally};
pub use trial::{Outcome, Trial, TrialKey};
