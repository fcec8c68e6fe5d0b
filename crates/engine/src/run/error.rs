//! The ways in which a run can be refused.

use std::path::PathBuf;

use callsheet_core::cost::UnknownCost;
use callsheet_core::lock::LockStatus;
use callsheet_files::digest_changes::DigestChanges;
use callsheet_files::input::Problems;
use callsheet_models::ModelError;
use callsheet_runs::RunError;
use callsheet_runs::compare::Incomparable;
use callsheet_runs::compare::auto::BudgetTooSmall;

use crate::simulator::SimulatorError;

/// Why a run could not be started, or its result could not be had.
#[derive(Debug, thiserror::Error)]
pub enum RunSuiteError {
    #[error(transparent)]
    UnreadableLock(Problems),
    /// A locked suite was asked for, and this one is not.
    #[error("{0}")]
    NotLocked(Box<LockStatus>),
    #[error("`{case}` has a simulated user, but {cause}")]
    NoSimulator { case: String, cause: SimulatorError },
    #[error("the judge cannot be called: {0}")]
    NoJudge(ModelError),
    #[error("a limit on the cost cannot be kept, as {0}")]
    Unpriced(UnknownCost),
    #[error("automatic repeats need an agent that can make new trials, not a recording")]
    AutoRepeatsOfRecording,
    #[error("the run's folder is the baseline's, and a run compared with itself would pass")]
    OutIsBaseline,
    /// Files in the agent's folder differ from those that the run was started with.
    #[error(
        "{} cannot be resumed, as the agent has been edited ({}). Undo that, or list what is no part of \
         the agent in a `.gitignore` or `.ignore` file beside it",
        dir.display(),
        edits.describe("files").join("; ")
    )]
    AgentEdited { dir: PathBuf, edits: DigestChanges },
    #[error(transparent)]
    Budget(#[from] BudgetTooSmall),
    #[error(transparent)]
    Incomparable(#[from] Incomparable),
    #[error(transparent)]
    Store(#[from] RunError),
}
