//! A run on disk. Its figures are read at once, and its traces only when asked for.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use callsheet_core::verdict::Status;
use callsheet_files::input::json::cause;
use callsheet_files::stored::{self, Unreadable};
use serde::de::DeserializeOwned;

use super::trial::Figures;
use super::{FORMAT, Manifest, Outcome, Trial, TrialKey};

pub(super) const MANIFEST: &str = "run.json";
pub(super) const TRIALS: &str = "trials.jsonl";

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{} is not a run, which is a folder with a {MANIFEST}", .0.display())]
    NotARun(PathBuf),
    #[error("{} already holds a run, and no command overwrites one: choose another --out, or finish it with --resume", .0.display())]
    Exists(PathBuf),
    #[error("another process is writing {}: wait for it to end, or choose another --out", .0.display())]
    Busy(PathBuf),
    #[error(
        "{} cannot be resumed, as it was started with something else. What differs: {}. Use the suite, agent \
         and flags that started it, or choose another --out",
        dir.display(),
        obstacles.join("; ")
    )]
    Changed {
        dir: PathBuf,
        obstacles: Vec<String>,
    },
    #[error("these runs cannot be merged: {0}")]
    Unmergeable(String),
    #[error("{} was written by a newer Callsheet (format {format}): upgrade to read it", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{place}: this run is damaged: {cause}")]
    Damaged { place: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> RunError {
    move |cause| RunError::Io {
        path: path.to_owned(),
        cause,
    }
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

    /// Whether this is one of a run's own files.
    pub fn owns(file: &Path) -> bool {
        file.parent().is_some_and(Self::exists)
            && [MANIFEST, TRIALS].iter().any(|name| file.ends_with(name))
    }

    pub fn open(dir: &Path) -> Result<Self, RunError> {
        let manifest = read_manifest(dir)?;
        let (mut outcomes, _) = read_outcomes(&dir.join(TRIALS), &manifest)?;
        in_order(&mut outcomes);
        Ok(Self {
            dir: dir.to_owned(),
            manifest,
            outcomes,
        })
    }

    pub fn outcome(&self, key: TrialKey) -> Option<&Outcome> {
        self.outcomes
            .binary_search_by_key(&key, |outcome| outcome.key)
            .ok()
            .map(|index| &self.outcomes[index])
    }

    /// The outcomes of the manifest's case at this index.
    pub fn outcomes_of(&self, case: usize) -> &[Outcome] {
        let start = self
            .outcomes
            .partition_point(|outcome| outcome.key.case < case);
        let count = self.outcomes[start..].partition_point(|outcome| outcome.key.case == case);
        &self.outcomes[start..start + count]
    }

    /// The worst outcome of each case that did not always pass: critical ones, then failures, then errors.
    /// Within each of those, derived cases follow their parent.
    pub fn worst_outcomes(&self) -> Vec<&Outcome> {
        let rank = |outcome: &&Outcome| (!outcome.critical, outcome.status != Status::Failed);
        let cases = self
            .outcomes
            .chunk_by(|left, right| left.key.case == right.key.case);
        let mut worst: Vec<&Outcome> = cases
            .filter_map(|case| {
                case.iter()
                    .filter(|outcome| outcome.status != Status::Passed)
                    .min_by_key(rank)
            })
            .collect();
        let places = self.manifest.places();
        worst.sort_by_key(|outcome| (rank(outcome), places[outcome.key.case]));
        worst
    }

    /// The whole trials behind some outcomes, read one at a time.
    pub fn trials<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Trial, RunError>>, RunError> {
        self.trials_as(outcomes)
    }

    /// The same, as a type that holds only some of a trial's fields.
    pub fn trials_as<'a, T: DeserializeOwned>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<T, RunError>>, RunError> {
        let parse = |line: Vec<u8>| {
            serde_json::from_slice(&line).map_err(|error| RunError::Damaged {
                place: self.dir.join(TRIALS).display().to_string(),
                cause: cause(&error),
            })
        };
        Ok(self.lines(outcomes)?.map(move |line| line.and_then(parse)))
    }

    /// The same, unparsed and without their line ends.
    pub fn lines<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>, RunError>>, RunError> {
        let path = self.dir.join(TRIALS);
        let mut file = BufReader::new(File::open(&path).map_err(at(&path))?);
        Ok(outcomes.into_iter().map(move |outcome| {
            let mut line = Vec::new();
            file.seek(SeekFrom::Start(outcome.offset))
                .and_then(|_| file.read_until(b'\n', &mut line))
                .map_err(at(&path))?;
            line.truncate(line.trim_ascii_end().len());
            Ok(line)
        }))
    }
}

pub(super) fn read_manifest(dir: &Path) -> Result<Manifest, RunError> {
    if !Run::exists(dir) {
        return Err(RunError::NotARun(dir.to_owned()));
    }
    let path = dir.join(MANIFEST);
    let text = fs::read_to_string(&path).map_err(at(&path))?;
    stored::parse(&text, FORMAT).map_err(|unreadable| match unreadable {
        Unreadable::Newer(format) => RunError::Newer { path, format },
        Unreadable::Damaged(error) => RunError::Damaged {
            place: format!("{}:{}", path.display(), error.line()),
            cause: cause(&error),
        },
    })
}

/// An outcome for each line, and the length of the file without a torn last line.
pub(super) fn read_outcomes(
    path: &Path,
    manifest: &Manifest,
) -> Result<(Vec<Outcome>, u64), RunError> {
    let cases: HashMap<&str, usize> = manifest
        .cases
        .iter()
        .enumerate()
        .map(|(index, case)| (case.id.as_str(), index))
        .collect();
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(at(path))?);
    let (mut outcomes, mut line, mut offset) = (Vec::new(), Vec::new(), 0);
    for number in 1.. {
        line.clear();
        let length = file.read_until(b'\n', &mut line).map_err(at(path))?;
        let damaged = |cause: String| RunError::Damaged {
            place: format!("{}:{number}", path.display()),
            cause,
        };
        if length == 0 {
            break;
        }
        if !line.trim_ascii().is_empty() {
            let figures: Figures = match serde_json::from_slice(&line) {
                Ok(figures) => figures,
                // It was being written when the run stopped.
                Err(error) if !error.is_data() && file.fill_buf().map_err(at(path))?.is_empty() => {
                    break;
                }
                Err(error) => return Err(damaged(cause(&error))),
            };
            let (variation, repeat) = (figures.variation, figures.repeat);
            let planned = |case: &&usize| {
                manifest.cases[**case]
                    .repeats
                    .get(variation as usize)
                    .is_some_and(|repeats| repeat < *repeats)
            };
            let case = cases.get(figures.case.as_str()).filter(planned);
            let case = *case.ok_or_else(|| {
                damaged(format!(
                    "{MANIFEST} plans no such trial of `{}`",
                    figures.case
                ))
            })?;
            outcomes.push(Outcome::of_figures(
                TrialKey {
                    case,
                    variation,
                    repeat,
                },
                &figures,
                offset,
            ));
        }
        offset += length as u64;
    }
    Ok((outcomes, offset))
}

/// Of two lines for one trial, the later stands.
pub(super) fn in_order(outcomes: &mut Vec<Outcome>) {
    outcomes.sort_unstable_by_key(|outcome| (outcome.key, std::cmp::Reverse(outcome.offset)));
    outcomes.dedup_by_key(|outcome| outcome.key);
}
