//! Grows a gold set into frozen silver suites: cast, generate, gate, review, calibrate, freeze.
//!
//! Each step reads and writes a [`batch::Batch`] on disk and returns plain values, so that
//! [`terminal`] and [`pages`] can show the same things. `docs/guides/silver.md` walks through the loop.

pub mod batch;
pub mod calibrate;
mod calls;
pub mod candidate;
pub mod cast;
pub mod corpus;
pub mod diversity;
pub mod family;
pub mod freeze;
pub mod gap;
pub mod gate;
pub mod generate;
pub mod gold;
pub mod init;
pub mod pages;
pub mod project;
pub mod prompts;
pub mod queries;
mod random;
mod records;
mod reply;
pub mod review;
pub mod stage;
pub mod status;
pub mod store;
pub mod style;
mod suite;
pub mod task;
mod tasks;
pub mod terminal;
mod world_files;

use callsheet_files::input::Problems;

/// A step fails with problems that are located in the project's files.
pub type Result<T> = std::result::Result<T, Problems>;
