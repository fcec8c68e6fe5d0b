//! Long-lived processes that each hold an agent's function, in whatever language.
//!
//! A worker serves one trial at a time, so a hang or a crash touches no other, and all that it prints
//! belongs to that trial. A language supplies a [`WorkerProgram`] that speaks the protocol in `channel.rs`.

mod channel;
mod pool;
mod process;

pub(super) use pool::WorkerPool;
pub(super) use process::WorkerProgram;
