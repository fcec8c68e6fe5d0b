//! Takes a suite and an agent to a verdict: plans the run, plays its trials and compares it.

mod agent_files;
mod baseline;
mod error;
mod evaluator_digest;
mod heartbeat;
mod options;
mod plan;
mod player;
mod run_suite;
mod runner;
mod saver;
mod seen_calls;
mod unreliable;
mod verdict;

pub use baseline::replay_baseline;
pub use error::RunSuiteError;
pub use options::{Repeats, RunOptions};
pub use run_suite::{RunResult, run_suite};
pub use runner::{RunEnding, RunEvent};
pub use verdict::RunVerdict;
