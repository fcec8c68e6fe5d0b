//! Stores, summarises and compares runs.
//!
//! A run is a folder with `run.json`, which says what was run, and `trials.jsonl`, which has a
//! line for each trial.

mod agreement;
pub mod compare;
mod doubt;
mod error;
mod family;
mod format_1;
mod labels;
mod manifest;
mod merge;
mod partition;
mod rates;
mod recording;
mod sameness;
mod shown;
mod stability;
pub mod stats;
mod store;
mod summary;
mod trial;
mod writer;

pub use agreement::{Agreement, Disagreement};
pub use doubt::{Doubt, OpenChecks};
pub use error::RunError;
pub use family::Family;
pub use labels::LABELS_FILE;
pub use manifest::{AgentIdentity, AutoRepeats, CaseEntry, FORMAT, Manifest, SuiteArguments};
pub use merge::merge;
pub use partition::{Part, Partition};
pub use rates::{CaseTrials, Measure, Rates};
pub use recording::Recording;
pub use stability::{Stability, Unstable, WordingSensitive};
pub use store::{Masking, Run};
pub use summary::{DimensionRates, Latency, Standing, Summary};
pub use trial::{Outcome, Trial, TrialKey};
pub use writer::RunWriter;
