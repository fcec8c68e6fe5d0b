//! Long-lived processes that each hold an agent's function or a check's, in whatever language.
//!
//! A worker serves one trial at a time, so a hang or a crash touches no other, and all that it prints
//! belongs to that trial. A [`Language`] supplies a program that speaks the protocol in `channel.rs`.

mod channel;
mod function_agent;
mod function_check;
mod language;
mod pool;
mod process;

pub(super) use function_check::FunctionChecks;
pub(super) use language::{INTERPRETER_KEY, Language};
