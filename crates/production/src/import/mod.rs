//! `import`: files of production traffic to draft cases, transcripts or a draft suite.

mod conversations;
mod record_file;
mod report;
mod run;
mod staging;
mod suite;
mod transcripts;

pub use report::{ImportError, ImportReport, LeftOut};
pub use run::{Import, OutputKind};
