//! Takes a suite and an agent to a verdict: plans the run, plays its trials and compares it.

mod agent_files;
mod baseline;
mod check_data;
mod error;
mod evaluator_digest;
mod heartbeat;
mod options;
mod outputs;
mod plan;
mod player;
mod prices;
mod run_suite;
mod runner;
mod saver;
mod seen_calls;
mod spending;
mod unreliable;
mod verdict;

pub use baseline::{is_suite_of, replay_baseline};
pub use error::RunSuiteError;
pub use options::{Repeats, RunOptions};
pub use run_suite::{RunResult, check_run, new_run_folder, run_suite};
pub use runner::{RunEnding, RunEvent};
pub use spending::SpendingLimit;
pub use verdict::RunVerdict;
