//! Child processes that never outlive their use, and whose output is bounded.

mod child;
mod log;
mod open_files;
#[cfg(unix)]
mod watchdog;

pub(crate) use child::{DRAIN_TIMEOUT, Pipes, Process};
pub(crate) use log::Log;
pub(crate) use open_files::open_file_limit;
