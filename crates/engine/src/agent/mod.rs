//! The agent under test. Whatever its kind, one trial of it gives a trace.
//!
//! To add a kind, write a file with a type that implements [`Agent`] and a `KIND` that reads it from an
//! agent file, and list that in `file::KINDS`. `command.rs` is a whole example.

mod check_failure;
mod check_runner;
mod clock;
mod command;
mod dialogue;
mod early_end;
mod external;
mod file;
mod folder;
mod guard;
mod history;
mod http;
mod interface;
mod kind;
mod launcher;
mod model;
mod model_traffic;
mod named_code;
mod node;
mod offered_tools;
mod one_shot;
mod prompt;
mod proxy_settings;
mod python;
mod recorded_run;
mod reference;
mod reply;
mod report;
mod setting;
mod sources;
mod transcript_file;
mod transcripts;
mod user;
mod waiting;
mod worker;

pub(crate) use check_failure::CheckFailure;
pub(crate) use check_runner::CheckRunner;
pub use file::AGENT_FILE;
pub(crate) use folder::{AgentFolder, FileDigests};
pub use interface::AgentUnderTest;
pub(crate) use interface::{Agent, Played};
pub use offered_tools::OfferedTools;
pub use setting::Setting;
pub use transcript_file::TRANSCRIPT_LINE;
pub(crate) use user::simulator_prompt_digest;
