//! The user's own code that a `custom` check names. It is never run here.

mod data_files;
mod digests;
mod imports;
mod program;

pub(crate) use digests::CodeDigests;
pub use digests::file_digest;
pub use program::{CheckCode, Function, FunctionLanguage, INPUTS, Program};
