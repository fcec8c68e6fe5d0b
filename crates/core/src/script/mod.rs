//! Tools written in JavaScript. Each call gets a fresh interpreter, so that nothing is kept between calls,
//! and the records stay in Rust, so that a call pays only for those that it reads.

mod compiled;
mod database;
mod interpreter;
mod javascript_value;
mod originals;
mod time_limit;

pub use compiled::Script;
