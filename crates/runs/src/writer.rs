//! Writing a run so that stopping at any moment loses no trial that has ended.

use crate::shown::without_known_keys;
use callsheet_files::redact::holds_known_key;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use callsheet_core::cost::Prices;
use callsheet_core::model_usage::ModelUsage;
use callsheet_core::suite::Suite;
use callsheet_files::output::replace_file;
use callsheet_files::stored::{FolderLock, open_after};

use crate::cost::DECIDING_PRICES;
use crate::error::{RunError, io_error_at};
use crate::labelling::{Labels, relabelled_trials};
use crate::manifest::Manifest;
use crate::store::{MANIFEST, Run, TRIALS, read_manifest, read_outcomes, sort_and_drop_replaced};
use crate::trial::{Outcome, Trial, TrialKey};
use crate::trial_usage::ModelNames;

/// Appends trials to a run, and keeps other processes out of its folder meanwhile.
pub struct RunWriter {
    run: Run,
    file: File,
    /// The bytes of the whole lines in the file.
    length: u64,
    /// How many lines the file has. A trial that was tried again, or waited for its answers, has several.
    lines: usize,
    model_names: ModelNames,
    /// The thread that [`Self::start_sync`] started last.
    syncing: Option<JoinHandle<io::Result<()>>>,
    _lock: FolderLock,
}

impl RunWriter {
    /// Starts a run in `dir`, which must not hold one.
    pub fn create(dir: &Path, manifest: Manifest) -> Result<Self, RunError> {
        if Run::exists(dir) {
            return Err(RunError::Exists(dir.to_owned()));
        }
        Self::start(dir, manifest, lock_folder(dir)?)
    }

    /// Opens the run in `dir` if it is the one that `wanted` describes, or starts it if there is none.
    pub fn resume(dir: &Path, wanted: Manifest) -> Result<Self, RunError> {
        let lock = lock_folder(dir)?;
        if !Run::exists(dir) {
            return Self::start(dir, wanted, lock);
        }
        let manifest = read_manifest(dir)?;
        let obstacles = manifest.obstacles_to_resuming(&wanted);
        if !obstacles.is_empty() {
            return Err(RunError::Changed {
                dir: dir.to_owned(),
                obstacles,
            });
        }
        let path = dir.join(TRIALS);
        let (outcomes, length) = read_outcomes(&path, &manifest)?;
        let (file, length) = open_after(&path, length).map_err(io_error_at(&path))?;
        let lines = outcomes.len();
        let run = Run {
            dir: dir.to_owned(),
            manifest,
            outcomes,
            masking: Default::default(),
        };
        if wanted.checks_cost && run.is_repriced_by(&wanted.prices) {
            return Err(RunError::Changed {
                dir: dir.to_owned(),
                obstacles: vec![DECIDING_PRICES.to_owned()],
            });
        }
        let mut writer = Self {
            run,
            file,
            length,
            lines,
            model_names: ModelNames::default(),
            syncing: None,
            _lock: lock,
        };
        // The gate, the known failures and the budget do not change what a trial means, and the gate
        // allows for every round that a budget can buy.
        let mut updated = Manifest {
            format: wanted.format,
            evaluator_digest: wanted.evaluator_digest,
            gate: wanted.gate,
            prices: wanted.prices,
            auto: wanted.auto,
            ..writer.run.manifest.clone()
        };
        let indexes = updated.case_indexes();
        for case in wanted.cases {
            if let Some(index) = indexes.get(&case.id) {
                updated.cases[*index].known_failure = case.known_failure;
            }
        }
        if updated != writer.run.manifest {
            writer.replan(updated)?;
        }
        Ok(writer)
    }

    /// The manifest comes last: a folder is a run only once it has both files.
    fn start(dir: &Path, manifest: Manifest, lock: FolderLock) -> Result<Self, RunError> {
        let path = dir.join(TRIALS);
        if Run::exists(dir) || path.metadata().is_ok_and(|trials| trials.len() > 0) {
            return Err(RunError::Exists(dir.to_owned()));
        }
        let file = File::create(&path).map_err(io_error_at(&path))?;
        write_manifest(dir, &manifest)?;
        let run = Run {
            dir: dir.to_owned(),
            outcomes: Vec::with_capacity(manifest.cases.len()),
            manifest,
            masking: Default::default(),
        };
        Ok(Self {
            run,
            file,
            length: 0,
            lines: 0,
            model_names: ModelNames::default(),
            syncing: None,
            _lock: lock,
        })
    }

    /// The run so far.
    pub fn run(&mut self) -> &Run {
        sort_and_drop_replaced(&mut self.run.outcomes);
        &self.run
    }

    /// Replaces the manifest. The new one must have the same cases, and no fewer trials of any.
    pub fn replan(&mut self, manifest: Manifest) -> Result<(), RunError> {
        write_manifest(&self.run.dir, &manifest)?;
        self.run.manifest = manifest;
        Ok(())
    }

    /// Records the entries of `whole`'s table that these calls need, if the run lacks them.
    pub fn record_prices<'a>(
        &mut self,
        whole: &Prices,
        calls: impl IntoIterator<Item = &'a ModelUsage>,
    ) -> Result<(), RunError> {
        let mut is_new = false;
        for usage in calls {
            is_new |= self.run.manifest.prices.record_entries(whole, usage);
        }
        if is_new {
            write_manifest(&self.run.dir, &self.run.manifest)?;
        }
        Ok(())
    }

    /// Writes a trial. It replaces any earlier one with this key.
    pub fn append(&mut self, key: TrialKey, trial: &Trial) -> Result<(), RunError> {
        let mut line = Vec::with_capacity(4096);
        serde_json::to_writer(&mut line, trial).map_err(|cause| self.failure(cause.into()))?;
        // The trace is redacted already, but a verdict quotes the suite, which may hold a key too.
        if holds_known_key(&line) {
            line = without_known_keys(serde_json::json!(trial));
        }
        let outcome = Outcome::of_trial(key, trial, &mut self.model_names);
        self.append_line(outcome, line)
    }

    /// Stores labels with the run, and scores again the trials whose labels are others now.
    pub fn take_labels(&mut self, suite: &Suite, labels: &Labels) -> Result<(), RunError> {
        if labels.is_empty() {
            return Ok(());
        }
        labels.write(&self.run.dir)?;
        for (key, trial) in relabelled_trials(self.run(), suite, labels)? {
            self.append(key, &trial)?;
        }
        Ok(())
    }

    /// One unbuffered write, so that a killed process loses no trial that has ended.
    pub(crate) fn append_line(
        &mut self,
        mut outcome: Outcome,
        mut line: Vec<u8>,
    ) -> Result<(), RunError> {
        line.push(b'\n');
        self.file
            .write_all(&line)
            .map_err(|cause| self.failure(cause))?;
        outcome.offset = self.length;
        outcome.relabelled = None;
        self.run.outcomes.push(outcome);
        self.length += line.len() as u64;
        self.lines += 1;
        Ok(())
    }

    /// Starts to make the trials so far safe from a power cut too, unless the disk is still at that. Trials in
    /// flight must not wait for the disk, so a failure is told by the next call.
    pub fn start_sync(&mut self) -> Result<(), RunError> {
        if self
            .syncing
            .as_ref()
            .is_some_and(|thread| !thread.is_finished())
        {
            return Ok(());
        }
        self.await_sync()?;
        let started = (self.file.try_clone())
            .and_then(|file| thread::Builder::new().spawn(move || file.sync_data()));
        self.syncing = Some(started.map_err(|cause| self.failure(cause))?);
        Ok(())
    }

    fn await_sync(&mut self) -> Result<(), RunError> {
        match self.syncing.take().map(JoinHandle::join) {
            Some(Ok(Err(cause))) => Err(self.failure(cause)),
            _ => Ok(()),
        }
    }

    /// Makes the run safe on disk, and leaves one line for each trial.
    pub fn finish(mut self) -> Result<Run, RunError> {
        self.await_sync()?;
        self.file.sync_data().map_err(|cause| self.failure(cause))?;
        if self.run().outcomes.len() < self.lines {
            drop(self.file);
            // With no room for a copy the run is still whole, as the later of two lines stands.
            let _ = drop_replaced_lines(&mut self.run);
        }
        Ok(self.run)
    }

    fn failure(&self, cause: io::Error) -> RunError {
        io_error_at(&self.run.dir.join(TRIALS))(cause)
    }
}

fn lock_folder(dir: &Path) -> Result<FolderLock, RunError> {
    FolderLock::of(dir)
        .map_err(io_error_at(dir))?
        .ok_or_else(|| RunError::Busy(dir.to_owned()))
}

fn write_manifest(dir: &Path, manifest: &Manifest) -> Result<(), RunError> {
    let path = dir.join(MANIFEST);
    replace_file(&path, |file| {
        let mut file = BufWriter::with_capacity(1 << 16, file);
        serde_json::to_writer_pretty(&mut file, manifest)?;
        file.flush()
    })
    .map_err(io_error_at(&path))
}

/// Leaves a line a trial, for those who read the file with other tools.
fn drop_replaced_lines(run: &mut Run) -> io::Result<()> {
    let mut offsets = Vec::with_capacity(run.outcomes.len());
    replace_file(&run.dir.join(TRIALS), |file| {
        let mut file = BufWriter::new(file);
        let mut offset = 0;
        for line in run.lines(&run.outcomes).map_err(io::Error::other)? {
            let line = line.map_err(io::Error::other)?;
            file.write_all(&line)?;
            file.write_all(b"\n")?;
            offsets.push(offset);
            offset += line.len() as u64 + 1;
        }
        file.flush()
    })?;
    for (outcome, offset) in run.outcomes.iter_mut().zip(offsets) {
        outcome.offset = offset;
    }
    Ok(())
}
