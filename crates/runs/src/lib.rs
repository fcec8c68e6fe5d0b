//! A run: a folder with `run.json`, which says what was run, and `trials.jsonl`, a line a trial.

mod agreement;
pub mod compare;
mod family;
mod manifest;
mod partition;
mod rates;
mod recording;
mod sameness;
mod stability;
pub mod stats;
mod store;
mod summary;
mod trial;
mod writer;

pub use agreement::{Agreement, Disagreement, LABELS_FILE};
pub use family::Family;
pub(crate) use manifest::SUITE_VERSIONS;
pub use manifest::{AgentIdentity, AutoRepeats, CaseEntry, FORMAT, Manifest};
pub use partition::{Part, Partition, merge};
pub(crate) use rates::ROUNDING;
pub use rates::{CaseTrials, Measure, Rates};
pub use recording::Recording;
pub use stability::{Stability, Unstable, WordingSensitive};
pub use store::{Run, RunError};
pub use summary::{DimensionRates, Latency, Standing, Summary};
pub use trial::{Outcome, Trial, TrialKey};
pub use writer::RunWriter;
