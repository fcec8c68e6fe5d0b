//! A run's failed trials, grouped by their cause. No model is asked.
//!
//! Each failed trial counts once, under the mistake that `blame` picks for it.

mod blame;
mod grouping;
mod mistake;

pub use grouping::{Cause, Causes, Example};
pub use mistake::Mistake;
