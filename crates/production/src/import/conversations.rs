//! Finds an import's files, and reads their conversations one at a time.

use std::path::PathBuf;

use callsheet_files::input::{self, Problem, Problems};

use super::report::ImportError;
use crate::conversation::Conversation;
use crate::read::{Assembler, RecordReader, is_log};

/// How many records and conversations are dealt with between two chances to be interrupted.
const STEPS_BETWEEN_YIELDS: u64 = 64;

/// The files among `inputs`, and the logs below the folders among them.
pub(super) fn log_files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Problems> {
    let mut files = Vec::new();
    let mut problems = Problems::default();
    for path in inputs {
        let mut refuse =
            |cause| problems.push(Problem::in_file(&path.display().to_string(), cause));
        if path.is_file() {
            files.push(path.clone());
        } else if path.is_dir() {
            let below = input::files_below(path, path, &mut problems).into_iter();
            files.extend(below.map(|(file, _)| file).filter(|file| is_log(file)));
        } else if path.exists() {
            refuse("the input is read twice, so it must be a file and not a pipe");
        } else {
            refuse("there is no such file or folder");
        }
    }
    problems.or_value(Some(files))
}

/// One pass over the conversations in some files.
pub(super) struct Conversations<'a> {
    files: &'a [PathBuf],
    /// The index of the file that is open, or is the next to be opened.
    file: usize,
    records: Option<RecordReader>,
    assembler: Assembler,
    ready: std::vec::IntoIter<Conversation>,
    skip_invalid: bool,
    steps: u64,
    /// How many invalid records have been skipped.
    pub skipped: usize,
    /// How many records were not quite JSON, and were read all the same.
    pub mended: usize,
}

impl<'a> Conversations<'a> {
    pub fn new(files: &'a [PathBuf], skip_invalid: bool) -> Self {
        Self {
            files,
            file: 0,
            records: None,
            assembler: Assembler::default(),
            ready: Default::default(),
            skip_invalid,
            steps: 0,
            skipped: 0,
            mended: 0,
        }
    }

    /// The next conversation. It yields to the runtime now and then, so that the caller can stop it.
    pub async fn next(&mut self) -> Result<Option<Conversation>, ImportError> {
        loop {
            self.steps += 1;
            if self.steps.is_multiple_of(STEPS_BETWEEN_YIELDS) {
                tokio::task::yield_now().await;
            }
            if let Some(conversation) = self.ready.next() {
                return Ok(Some(conversation));
            }
            if self.file == self.files.len() {
                return Ok(None);
            }
            self.read_record()?;
            let is_at_end = self.file == self.files.len();
            let idle_before = if is_at_end { u64::MAX } else { 0 };
            self.ready = self.assembler.take_finished(idle_before).into_iter();
        }
    }

    /// Gives the assembler one record, or moves on to the next file if this one has no more.
    fn read_record(&mut self) -> Result<(), ImportError> {
        let path = &self.files[self.file];
        let records = match &mut self.records {
            Some(records) => records,
            closed => closed.insert(RecordReader::open(
                path,
                &path.display().to_string(),
                (0, 0),
                false,
            )?),
        };
        let Some(record) = records.next_record()? else {
            self.records = None;
            self.file += 1;
            return Ok(());
        };
        self.mended += usize::from(record.mended);
        if let Err(problem) = self
            .assembler
            .add_record(self.file as u64, record, |_| true)
        {
            if !self.skip_invalid {
                return Err(ImportError::InvalidRecord(problem));
            }
            self.skipped += 1;
        }
        Ok(())
    }
}
