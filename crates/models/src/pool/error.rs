//! What keeps a pool from working at all, as opposed to the failure of one request.

use callsheet_files::input::{Problem, Problems};

use crate::error::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum PoolError {
    /// The journal or a Batch file cannot be read or written.
    #[error(transparent)]
    File(#[from] Problems),
    /// A model's settings are wrong, or its key is missing. Nothing was sent.
    #[error(transparent)]
    UnusableModel(ModelError),
}

impl From<Problem> for PoolError {
    fn from(problem: Problem) -> Self {
        Self::File(problem.into())
    }
}
