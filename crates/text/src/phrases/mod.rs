//! Reads plain replies, for suites that have no judge.
//!
//! A reply is plain when it is short and each of its clauses has a known form. Any other reply is left
//! unread: words that are missing prove nothing, and words that are there may be taken back by the rest.

mod answer;
mod clauses;
mod forms;
mod reading;
mod stance;
mod vocabulary;

pub use answer::RightAnswer;
pub use reading::{Phrases, Reading};
pub use stance::Stance;
