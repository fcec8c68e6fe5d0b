//! Reading and writing files: users' files in every format, with problems that name their line, and
//! Callsheet's own files, which must outlive a crash.

pub mod digest;
pub mod digest_changes;
pub mod input;
pub mod json;
pub mod output;
pub mod program;
pub mod prose;
pub mod redact;
pub mod stored;
