//! Finds values that a text must not give away, however they are respelt. It favours recall.

mod encoded;
mod foreign_dates;
mod pieces;
mod prefixes;
mod secrets;

pub use secrets::{Leak, Likeness, Secrets};
