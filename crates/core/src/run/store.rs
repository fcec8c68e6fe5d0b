//! A run on disk. Each trial is appended as it ends, and traces are read back only when asked for.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::trial::Figures;
use super::{FORMAT, Manifest, Outcome, Trial, TrialKey};
use crate::input::json::cause;
use crate::verdict::Status;

const MANIFEST: &str = "run.json";
const TRIALS: &str = "trials.jsonl";

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{} is not a run: it has no {MANIFEST}", .0.display())]
    NotARun(PathBuf),
    #[error("{} already holds a run, and no command overwrites one: choose another --out", .0.display())]
    Exists(PathBuf),
    #[error("{} was written by a newer Callsheet (format {format}): upgrade to read it", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{place}: this run is damaged: {cause}")]
    Damaged { place: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn at(path: &Path) -> impl Fn(io::Error) -> RunError {
    move |cause| RunError::Io { path: path.to_owned(), cause }
}

#[derive(Debug, Clone)]
pub struct Run {
    pub dir: PathBuf,
    pub manifest: Manifest,
    /// One for each trial that has ended, in the order of their keys.
    pub outcomes: Vec<Outcome>,
}

impl Run {
    pub fn exists(dir: &Path) -> bool {
        dir.join(MANIFEST).exists()
    }

    pub fn open(dir: &Path) -> Result<Self, RunError> {
        let manifest = read_manifest(dir)?;
        let outcomes = read_outcomes(&dir.join(TRIALS), &manifest)?;
        Ok(Self { dir: dir.to_owned(), manifest, outcomes })
    }

    /// The outcomes of the manifest's case at this index.
    pub fn outcomes_of(&self, case: usize) -> &[Outcome] {
        let start = self.outcomes.partition_point(|outcome| outcome.key.case < case);
        let count = self.outcomes[start..].partition_point(|outcome| outcome.key.case == case);
        &self.outcomes[start..start + count]
    }

    /// The worst outcome of each case that did not always pass: critical ones, then failures, then errors.
    pub fn worst_outcomes(&self) -> Vec<&Outcome> {
        let rank = |outcome: &&Outcome| (!outcome.critical, outcome.status != Status::Failed);
        let cases = self.outcomes.chunk_by(|left, right| left.key.case == right.key.case);
        let mut worst: Vec<&Outcome> = cases
            .filter_map(|case| {
                case.iter().filter(|outcome| outcome.status != Status::Passed).min_by_key(rank)
            })
            .collect();
        worst.sort_by_key(rank);
        worst
    }

    /// The whole trials behind some outcomes, read one at a time.
    pub fn trials<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Trial, RunError>>, RunError> {
        let path = self.dir.join(TRIALS);
        let mut file = BufReader::new(File::open(&path).map_err(at(&path))?);
        let mut line = String::new();
        Ok(outcomes.into_iter().map(move |outcome| {
            line.clear();
            file.seek(SeekFrom::Start(outcome.offset))
                .and_then(|_| file.read_line(&mut line))
                .map_err(at(&path))?;
            let place = || format!("{}, at byte {}", path.display(), outcome.offset);
            serde_json::from_str(&line)
                .map_err(|error| RunError::Damaged { place: place(), cause: cause(&error) })
        }))
    }
}

fn read_manifest(dir: &Path) -> Result<Manifest, RunError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    if !Run::exists(dir) {
        return Err(RunError::NotARun(dir.to_owned()));
    }
    let path = dir.join(MANIFEST);
    let text = fs::read_to_string(&path).map_err(at(&path))?;
    let damaged = |error: serde_json::Error| RunError::Damaged {
        place: format!("{}:{}", path.display(), error.line()),
        cause: cause(&error),
    };
    match serde_json::from_str::<Manifest>(&text) {
        Ok(manifest) if manifest.format <= FORMAT => Ok(manifest),
        read => match serde_json::from_str(&text).map_err(damaged)? {
            Versioned { format } if format > FORMAT => Err(RunError::Newer { path: path.clone(), format }),
            _ => read.map_err(damaged),
        },
    }
}

fn read_outcomes(path: &Path, manifest: &Manifest) -> Result<Vec<Outcome>, RunError> {
    let cases: HashMap<&str, usize> =
        manifest.cases.iter().enumerate().map(|(index, case)| (case.id.as_str(), index)).collect();
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(at(path))?);
    let (mut outcomes, mut line, mut offset) = (Vec::new(), Vec::new(), 0);
    for number in 1.. {
        line.clear();
        let length = file.read_until(b'\n', &mut line).map_err(at(path))?;
        let damaged =
            |cause: String| RunError::Damaged { place: format!("{}:{number}", path.display()), cause };
        // A last line with no end was being written when the run stopped.
        if line.last() != Some(&b'\n') {
            break;
        }
        if !line.trim_ascii().is_empty() {
            let figures: Figures = serde_json::from_slice(&line).map_err(|error| damaged(cause(&error)))?;
            let (variation, repeat) = (figures.variation, figures.repeat);
            let planned = |case: &&usize| {
                manifest.cases[**case]
                    .repeats
                    .get(variation as usize)
                    .is_some_and(|repeats| repeat < *repeats)
            };
            let case = cases.get(figures.case.as_str()).filter(planned);
            let case = *case
                .ok_or_else(|| damaged(format!("{MANIFEST} plans no such trial of `{}`", figures.case)))?;
            outcomes.push(Outcome::of_figures(TrialKey { case, variation, repeat }, &figures, offset));
        }
        offset += length as u64;
    }
    Ok(in_order(outcomes))
}

/// Of two lines for one trial, the later stands.
fn in_order(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    outcomes.sort_unstable_by_key(|outcome| (outcome.key, std::cmp::Reverse(outcome.offset)));
    outcomes.dedup_by_key(|outcome| outcome.key);
    outcomes
}

pub struct RunWriter {
    run: Run,
    file: File,
    length: u64,
}

impl RunWriter {
    pub fn create(dir: &Path, manifest: Manifest) -> Result<Self, RunError> {
        if Run::exists(dir) {
            return Err(RunError::Exists(dir.to_owned()));
        }
        fs::create_dir_all(dir).map_err(at(dir))?;
        let trials = dir.join(TRIALS);
        let file = File::create_new(&trials).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => RunError::Exists(dir.to_owned()),
            _ => at(&trials)(cause),
        })?;
        let path = dir.join(MANIFEST);
        let text = serde_json::to_vec_pretty(&manifest).map_err(io::Error::from);
        text.and_then(|text| fs::write(&path, text)).map_err(at(&path))?;
        Ok(Self { run: Run { dir: dir.to_owned(), manifest, outcomes: Vec::new() }, file, length: 0 })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.run.manifest
    }

    /// One unbuffered write, so that a killed process loses no trial that has ended.
    pub fn append(&mut self, key: TrialKey, trial: &Trial) -> Result<(), RunError> {
        let mut line = Vec::with_capacity(4096);
        let written = serde_json::to_writer(&mut line, trial).map_err(io::Error::from).and_then(|()| {
            line.push(b'\n');
            self.file.write_all(&line)
        });
        written.map_err(|cause| at(&self.run.dir.join(TRIALS))(cause))?;
        self.run.outcomes.push(Outcome::of_trial(key, trial, self.length));
        self.length += line.len() as u64;
        Ok(())
    }

    pub fn finish(self) -> Run {
        Run { outcomes: in_order(self.run.outcomes), ..self.run }
    }
}
