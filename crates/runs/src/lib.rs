//! Stores, summarises and compares runs.
//!
//! A run is a folder with `run.json`, which says what was run, and `trials.jsonl`, which has a
//! line for each trial.

mod agreement;
mod attacks;
mod case_entry;
pub mod causes;
pub mod compare;
mod cost;
mod doubt;
mod error;
mod failed_cases;
mod family;
mod format_1;
mod gated;
mod known_failure;
pub mod labelling;
mod labels;
mod manifest;
mod merge;
mod partition;
pub mod rank;
mod rates;
mod recording;
mod replayed_baseline;
mod sameness;
mod selection;
mod shown;
mod stability;
pub mod stats;
mod store;
mod summary;
mod trial;
mod trial_usage;
mod writer;

pub use agreement::{Agreement, Disagreement};
pub use attacks::{AttackChange, AttackRates, Attacks};
pub use case_entry::CaseEntry;
pub use cost::RunCost;
pub use doubt::{Doubt, OpenChecks};
pub use error::RunError;
pub use family::Family;
pub use gated::{Gated, Standing};
pub use known_failure::KnownFailure;
pub use labels::LABELS_FILE;
pub use manifest::{
    AgentIdentity, AutoRepeats, CACHE_VERSION, FORMAT, Manifest, Replay, SuiteArguments,
    stated_model,
};
pub use merge::merge;
pub use partition::{Part, Partition};
pub use rates::{CaseTrials, Measure, Rates};
pub use recording::Recording;
pub use replayed_baseline::BaselineReplay;
pub use selection::Selection;
pub use stability::{Stability, Unstable, WordingSensitive};
pub use store::{Masking, Run, read_manifest};
pub use summary::{DimensionRates, Latency, Summary};
pub use trial::{AttackOutcome, Outcome, Trial, TrialKey, Unrecordable};
pub use trial_usage::TrialUsage;
pub use writer::RunWriter;
