//! Labels: a person's answers to the questions that would otherwise go to a judge.
//!
//! A run keeps them in `labels.json`, by the digest of the question and the evidence, so that they fit any
//! trial with the same. Each trial also records those that it was scored with.

mod questions;
mod scoring;
mod store;

pub use questions::{LabelQuestion, Trials};
pub(crate) use scoring::relabelled_trials;
pub use scoring::with_labels;
pub use store::{Label, Labels};
