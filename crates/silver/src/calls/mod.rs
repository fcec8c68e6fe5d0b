//! Opens the pool of model calls for one step, and notes whether the step is left waiting for Batch results.

pub(crate) mod awaited;

use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::{Problem, Problems};
use callsheet_models::pool::{Answer, Pool, PoolError, PoolOptions, Request, Spending};

use crate::Result;
use crate::store::shown;

/// Gets the answers that one step needs.
pub(crate) struct Caller {
    pool: Pool,
    /// The folder of the step's journal.
    folder: PathBuf,
    dry_run: bool,
    uses_batch_files: bool,
    batch_out: Option<PathBuf>,
}

impl Caller {
    pub fn new(options: PoolOptions, journal: &Path, models: &[ModelSpec]) -> Result<Self> {
        let shown_journal = PathBuf::from(shown(journal));
        Ok(Self {
            folder: journal.with_file_name(""),
            dry_run: options.dry_run,
            uses_batch_files: options.uses_batch_files(),
            batch_out: options.batch_out.clone(),
            pool: Pool::open(options, Some(&shown_journal), models).map_err(problems)?,
        })
    }

    /// Returns the answer to each request, where one can be had.
    pub async fn answers(&mut self, requests: Vec<Request>) -> Result<Vec<Option<Answer>>> {
        let outcomes = self.pool.ask_all(requests).await.map_err(problems)?;
        Ok(outcomes.into_iter().map(|outcome| outcome.ok()).collect())
    }

    /// Writes the Batch file, if one was asked for.
    pub fn finish(self) -> Result<Spending> {
        let spending = self.pool.finish().map_err(problems)?;
        if self.dry_run {
            return Ok(spending);
        }
        if self.uses_batch_files && spending.waiting > 0 {
            awaited::note(&self.folder, self.batch_out.as_ref())?;
        } else {
            awaited::clear(&self.folder)?;
        }
        Ok(spending)
    }
}

fn problems(error: PoolError) -> Problems {
    match error {
        PoolError::File(problems) => problems,
        PoolError::UnusableModel(error) => Problem::in_file(crate::project::FILE, error.to_string())
            .help("with no key, `--batch-out FILE` writes the requests and `--batch-in FILE` reads the results")
            .into(),
    }
}
