//! `custom`: the user's own function or command decides.
//!
//! Scoring is pure, so the check only asks a question, and an evaluator runs the code. Each entry of the list
//! is a check of its own, since it has its own dimension.

mod evidence;
mod read;
mod rule;

pub(super) use read::{KEY, read};
pub use rule::Custom;
