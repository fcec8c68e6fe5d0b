//! Runs an agent on a suite. [`run_suite`] is the way in.
//!
//! All that waits is in this crate: agents' processes, the server of their tools, and the calls to a judge.

mod agent;
mod attempt;
mod evaluator;
mod interruption;
mod mutex;
mod process;
mod proxy;
mod response_events;
mod run;
mod scorer;
mod service_call;
mod shared_world;
mod simulator;
pub mod tool_server;

pub use agent::{AGENT_FILE, AgentUnderTest, OfferedTools, Setting, TRANSCRIPT_LINE};
pub use evaluator::{BatchJudge, BatchReport, Judge, Unanswered};
pub use interruption::Interruption;
pub use run::{
    Repeats, RunEnding, RunEvent, RunOptions, RunResult, RunSuiteError, RunVerdict, SpendingLimit,
    check_run, is_suite_of, new_run_folder, replay_baseline, run_suite,
};
pub use shared_world::SharedWorld;
pub use simulator::SimulatorError;
