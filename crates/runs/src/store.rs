//! A run on disk. Its figures are read at once, and its traces only when asked for.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use callsheet_core::verdict::Status;
use callsheet_files::input::json::cause;
use callsheet_files::stored::{self, Unreadable};
use serde::de::DeserializeOwned;

use crate::doubt::OpenChecks;
use crate::error::{RunError, io_error_at};
use crate::format_1;
use crate::manifest::{FORMAT, Manifest, stated_model};
use crate::trial::{Outcome, OutcomeFields, Trial, TrialKey};
use crate::trial_usage::ModelNames;

pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const TRIALS: &str = "trials.jsonl";
pub(crate) const LABELS: &str = "labels.json";

/// Which values are masked when a run's trials are shown.
#[derive(Debug, Clone, Default)]
pub struct Masking {
    /// If this is set, none is.
    pub reveal: bool,
    /// These are masked besides each trial's own. A trial in format 1 lists none of its own.
    pub other_values: BTreeSet<String>,
}

/// A run's manifest and the outcomes of its trials.
#[derive(Debug, Clone)]
pub struct Run {
    pub dir: PathBuf,
    pub manifest: Manifest,
    /// One for each trial that has ended, in the order of their keys.
    pub outcomes: Vec<Outcome>,
    /// Which values are masked when its trials are shown.
    pub masking: Masking,
}

impl Run {
    /// Whether the folder holds a run.
    pub fn exists(dir: &Path) -> bool {
        dir.join(MANIFEST).exists()
    }

    /// Whether this is one of a run's own files.
    pub fn owns(file: &Path) -> bool {
        file.parent().is_some_and(Self::exists)
            && [MANIFEST, TRIALS, LABELS]
                .iter()
                .any(|name| file.ends_with(name))
    }

    pub fn open(dir: &Path) -> Result<Self, RunError> {
        let manifest = read_manifest(dir)?;
        let (mut outcomes, _) = read_outcomes(&dir.join(TRIALS), &manifest)?;
        sort_and_drop_replaced(&mut outcomes);
        Ok(Self {
            dir: dir.to_owned(),
            manifest,
            outcomes,
            masking: Masking::default(),
        })
    }

    /// When its file of trials was last written, if the file system says.
    pub fn last_written(&self) -> Option<SystemTime> {
        self.dir.join(TRIALS).metadata().ok()?.modified().ok()
    }

    /// The outcome of one trial, if it has ended.
    pub fn outcome(&self, key: TrialKey) -> Option<&Outcome> {
        self.outcomes
            .binary_search_by_key(&key, |outcome| outcome.key)
            .ok()
            .map(|index| &self.outcomes[index])
    }

    /// The open checks of each trial that a judge's answer would settle.
    pub fn checks_awaiting_answer(&self) -> impl Iterator<Item = &OpenChecks> {
        let trials = self.outcomes.iter();
        trials
            .filter_map(|trial| trial.doubt.open_checks())
            .filter(|checks| checks.awaits_answer)
    }

    /// The outcomes of the manifest's case at this index.
    pub fn outcomes_of(&self, case: usize) -> &[Outcome] {
        let start = self
            .outcomes
            .partition_point(|outcome| outcome.key.case < case);
        let count = self.outcomes[start..].partition_point(|outcome| outcome.key.case == case);
        &self.outcomes[start..start + count]
    }

    /// The worst outcome of each case that did not always pass: critical ones, then failures, then
    /// errors. Within each of those, derived cases follow their parent. Known failures come last.
    pub fn worst_outcomes(&self) -> Vec<&Outcome> {
        let worst_first = |outcome: &&Outcome| {
            (
                !self.manifest.cases[outcome.key.case].gates(),
                !outcome.critical,
                outcome.status != Status::Failed,
                outcome.is_undecided(),
            )
        };
        let mut worst = Vec::new();
        for case in self.outcomes.chunk_by(|a, b| a.key.case == b.key.case) {
            let not_passed = case.iter().filter(|trial| trial.status != Status::Passed);
            if let Some(outcome) = not_passed.min_by_key(worst_first) {
                worst.push(outcome);
            }
        }
        let places = self.manifest.places();
        worst.sort_by_key(|outcome| (worst_first(outcome), places[outcome.key.case]));
        worst
    }

    /// The whole trials behind some outcomes, read one at a time. What is to be shown comes from
    /// [`Self::shown_trials`] instead.
    pub fn trials<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Trial, RunError>>, RunError> {
        Ok(self
            .lines(outcomes)?
            .map(|line| self.parse_line(&line?).map(format_1::upgrade)))
    }

    pub(crate) fn parse_line<T: DeserializeOwned>(&self, line: &[u8]) -> Result<T, RunError> {
        serde_json::from_slice(line).map_err(|error| RunError::Damaged {
            place: self.dir.join(TRIALS).display().to_string(),
            cause: cause(&error),
        })
    }

    /// Like [`Self::trials`], but unparsed and without their line ends.
    pub(crate) fn lines<'a>(
        &self,
        outcomes: impl IntoIterator<Item = &'a Outcome>,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>, RunError>>, RunError> {
        let path = self.dir.join(TRIALS);
        let mut file = BufReader::new(File::open(&path).map_err(io_error_at(&path))?);
        Ok(outcomes.into_iter().map(move |outcome| {
            if let Some(trial) = &outcome.relabelled {
                return serde_json::to_vec(&**trial)
                    .map_err(|cause| io_error_at(&path)(cause.into()));
            }
            let mut line = Vec::new();
            file.seek(SeekFrom::Start(outcome.offset))
                .and_then(|_| file.read_until(b'\n', &mut line))
                .map_err(io_error_at(&path))?;
            line.truncate(line.trim_ascii_end().len());
            Ok(line)
        }))
    }
}

/// Reads what a run is of, without its trials.
pub fn read_manifest(dir: &Path) -> Result<Manifest, RunError> {
    if !Run::exists(dir) {
        return Err(RunError::NotARun(dir.to_owned()));
    }
    let mut manifest: Manifest = read_json(dir.join(MANIFEST), FORMAT)?;
    manifest.prices.agent_model = stated_model(&manifest.versions);
    Ok(manifest)
}

/// Reads a file whose `format` is at most `known`.
pub(crate) fn read_json<T: DeserializeOwned>(path: PathBuf, known: u32) -> Result<T, RunError> {
    let text = fs::read_to_string(&path).map_err(io_error_at(&path))?;
    stored::parse(&text, known).map_err(|unreadable| match unreadable {
        Unreadable::Newer(format) => RunError::Newer { path, format },
        Unreadable::Damaged(error) => RunError::Damaged {
            place: format!("{}:{}", path.display(), error.line()),
            cause: cause(&error),
        },
    })
}

/// Reads an outcome for each line. Also returns the length of the file without a torn last line.
pub(crate) fn read_outcomes(
    path: &Path,
    manifest: &Manifest,
) -> Result<(Vec<Outcome>, u64), RunError> {
    let case_indexes = manifest.case_indexes();
    let unreadable = io_error_at(path);
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(&unreadable)?);
    let mut outcomes = Vec::new();
    let mut model_names = ModelNames::default();
    let mut line = Vec::new();
    let mut offset = 0;
    for number in 1.. {
        line.clear();
        let length = file.read_until(b'\n', &mut line).map_err(&unreadable)?;
        if length == 0 {
            break;
        }
        if line.trim_ascii().is_empty() {
            offset += length as u64;
            continue;
        }
        let damaged = |cause: String| RunError::Damaged {
            place: format!("{}:{number}", path.display()),
            cause,
        };
        let fields: OutcomeFields = match serde_json::from_slice(&line) {
            Ok(fields) => fields,
            Err(error) => {
                let is_last = file.fill_buf().map_err(&unreadable)?.is_empty();
                if is_last && !error.is_data() {
                    // It was being written when the run stopped.
                    break;
                }
                return Err(damaged(cause(&error)));
            }
        };
        let key = case_indexes
            .get(fields.case.as_str())
            .map(|&case| TrialKey {
                case,
                variation: fields.variation,
                repeat: fields.repeat,
            });
        let Some(key) = key.filter(|key| manifest.plans(*key)) else {
            let id = &fields.case;
            return Err(damaged(format!("{MANIFEST} plans no such trial of `{id}`")));
        };
        outcomes.push(Outcome::of_fields(key, &fields, offset, &mut model_names));
        offset += length as u64;
    }
    Ok((outcomes, offset))
}

/// Sorts outcomes by their keys. Of two lines for one trial, the later stands.
pub(crate) fn sort_and_drop_replaced(outcomes: &mut Vec<Outcome>) {
    outcomes.sort_unstable_by_key(|outcome| (outcome.key, std::cmp::Reverse(outcome.offset)));
    outcomes.dedup_by_key(|outcome| outcome.key);
}
