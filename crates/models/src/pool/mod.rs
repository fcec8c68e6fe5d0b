//! Asks models many independent questions, and pays for each answer only once.
//!
//! A [`Pool`] looks for the answer to a [`Request`] in its journal, then in the Batch result files that it
//! was given, and only then calls the model, within a budget. The caller asks for all that it needs and works
//! with what it gets. When it runs again it finds those answers in the journal, so resuming, and reading
//! Batch results back, are the same as starting.

mod admission;
mod answer;
mod asking;
mod batch_file;
mod batch_line;
mod error;
mod journal;
mod options;
mod request;
mod spending;

pub use answer::{Answer, Outcome, Unanswered};
pub use asking::Pool;
pub use batch_file::{RequestFiles, read_results};
pub use batch_line::BatchResult;
pub use error::PoolError;
pub use options::{Budget, CallEvent, PoolOptions};
pub use request::{BYTES_PER_TOKEN, Request, estimate_tokens};
pub use spending::{ModelUsage, Spending};
