//! What `watch` keeps in its folder: counts and positions in `state.json`, and sanitised drafts.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use callsheet_core::suite::{Suite, read_cases};
use callsheet_files::input::{self, Problem, Problems};
use callsheet_files::output::{records_text, write_file};
use callsheet_files::stored::{self, FolderLock, Unreadable};
use callsheet_runs::stats::{Alarm, Benchmark, rate_interval};
use callsheet_text::dedup::DEFAULT_THRESHOLD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::budget::Spent;
use super::counts::{Blindness, Counts};
use super::follow::Bookmark;
use super::spool::SpoolMark;
use crate::conversation::RecordPosition;
use crate::known_cases::KnownCases;
use crate::sanitise::Sanitised;

const FORMAT: u32 = 1;
/// How many of the latest verdicts the pass rate is over.
const WINDOW: usize = 500;
/// More drafts than this wait until some have been taken out of the file.
const MOST_DRAFTS: usize = 1000;
/// After this many failures the drafts are read again, which also forgets the words of the other failures.
const REREAD_AFTER: u64 = 1000;

/// Why a watch cannot start.
#[derive(Debug)]
pub enum OpenError {
    /// The folder's verdicts came from another judge, rubric or feature.
    OtherCriteria(Problem),
    /// The folder's `state.json` cannot be parsed.
    DamagedState(Problem),
    /// The folder is in use, or a file cannot be read or written.
    Files(Problems),
}

impl From<Problem> for OpenError {
    fn from(problem: Problem) -> Self {
        Self::Files(problem.into())
    }
}

/// The content of `state.json`.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    format: u32,
    /// A digest of the judge and the rubric.
    #[serde(rename = "standard")]
    criteria_digest: String,
    pub counts: Counts,
    pub spent: Spent,
    alarm: Alarm,
    /// Whether each of the latest conversations passed.
    latest: VecDeque<bool>,
    pub bookmark: Bookmark,
    #[serde(default)]
    pub spool: SpoolMark,
    /// It stands until there is new traffic, so that running the watch again does not hide it.
    #[serde(default)]
    pub blind: Option<Blindness>,
    /// The last record of each conversation that `--once` left for want of a reply, and when it first did.
    #[serde(default)]
    pub unanswered: Vec<(RecordPosition, i64)>,
    /// When a watch last started, in seconds since 1970.
    #[serde(default)]
    pub last_started: Option<i64>,
    /// Whether the judge's failure ended the last watch.
    #[serde(default)]
    pub stopped_by_judge: bool,
}

/// How production stands at one moment.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    pub alert: bool,
    pub blind: Option<Blindness>,
    /// Over the latest `window` verdicts.
    pub pass_rate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub window: usize,
    /// The pass rate of the lower of the gold and the silver run.
    pub benchmark: Option<f64>,
    /// The pass rate below which there is an alert: the benchmark, less what noise may explain.
    pub floor: Option<f64>,
    pub judged: u64,
    pub passed: u64,
    #[serde(flatten)]
    pub counts: Counts,
    pub drafts: usize,
}

/// A watch's folder, which no other watch can use while this is open.
pub struct StateFolder<'a> {
    pub state: State,
    folder: PathBuf,
    suite: &'a Suite,
    benchmark: Option<Benchmark>,
    /// The suite's cases and the drafts, which a new draft must not repeat.
    cases: KnownCases,
    drafts: usize,
    _lock: FolderLock,
}

impl<'a> StateFolder<'a> {
    pub fn open(
        folder: &Path,
        suite: &'a Suite,
        criteria_digest: String,
        benchmark: Option<Benchmark>,
    ) -> Result<Self, OpenError> {
        let refusal = |cause: &str| Problem::in_file(&folder.display().to_string(), cause);
        let lock = FolderLock::of(folder).map_err(|error| Problem::unwritable(folder, &error))?;
        let lock = lock.ok_or_else(|| refusal("another `watch` is using this folder"))?;
        let mut state = read_state(&folder.join("state.json"))?;
        if state.criteria_digest != criteria_digest && state.alarm.outcomes > 0 {
            return Err(OpenError::OtherCriteria(refusal(
                "its verdicts came from another judge, rubric or feature, and cannot be mixed with new ones",
            )));
        }
        state.criteria_digest = criteria_digest;
        let mut opened = Self {
            state,
            folder: folder.to_owned(),
            suite,
            benchmark,
            cases: KnownCases::new(None, None),
            drafts: 0,
            _lock: lock,
        };
        opened.read_drafts().map_err(OpenError::Files)?;
        Ok(opened)
    }

    pub fn drafts_path(&self) -> PathBuf {
        self.folder.join("drafts.yaml")
    }

    fn read_drafts(&mut self) -> Result<(), Problems> {
        let drafts = if self.drafts_path().exists() {
            read_cases(&self.drafts_path())?
        } else {
            Vec::new()
        };
        self.cases = KnownCases::new(Some(self.suite), Some(DEFAULT_THRESHOLD));
        for draft in &drafts {
            self.cases.add(draft);
        }
        self.drafts = drafts.len();
        Ok(())
    }

    /// Counts a verdict, and returns whether it raised or cleared the alert.
    pub fn record(&mut self, passed: bool) -> bool {
        let State {
            alarm,
            latest,
            counts,
            ..
        } = &mut self.state;
        let was_raised = alarm.is_raised;
        alarm.add(passed, self.benchmark);
        latest.push_back(passed);
        latest.drain(..latest.len().saturating_sub(WINDOW));
        if alarm.is_raised && !was_raised {
            counts.alerts += 1;
        }
        alarm.is_raised != was_raised
    }

    /// Adds the draft of a failure, unless it resembles a case or an earlier draft.
    pub fn add_draft(&mut self, conversation: &Sanitised, draft: &Value) -> Result<bool, Problem> {
        if (self.state.alarm.outcomes - self.state.alarm.passes).is_multiple_of(REREAD_AFTER) {
            // A file that is being edited is read the next time.
            self.read_drafts().unwrap_or_default();
        }
        if self.drafts >= MOST_DRAFTS || !self.cases.add_if_new(conversation) {
            return Ok(false);
        }
        let path = self.drafts_path();
        let text = records_text(&path, std::slice::from_ref(draft))?;
        append_whole(&path, &format!("\n{text}"))
            .map_err(|error| Problem::unwritable(&path, &error))?;
        self.drafts += 1;
        Ok(true)
    }

    pub fn save(&self) -> Result<(), Problem> {
        write_file(
            &self.folder.join("state.json"),
            format!("{}\n", json!(self.state)),
        )
    }

    pub fn status(&self) -> Status {
        let State {
            alarm,
            latest,
            counts,
            ..
        } = &self.state;
        let passes = latest.iter().filter(|passed| **passed).count() as f64;
        let window = (!latest.is_empty()).then_some(latest.len() as f64);
        Status {
            alert: alarm.is_raised && self.benchmark.is_some(),
            blind: self.state.blind,
            pass_rate: window.map(|window| passes / window),
            interval: window.map(|window| rate_interval(passes, window)),
            window: latest.len(),
            benchmark: self.benchmark.map(|benchmark| benchmark.pass_rate),
            floor: self.benchmark.map(|benchmark| alarm.floor(benchmark)),
            judged: alarm.outcomes,
            passed: alarm.passes,
            counts: *counts,
            drafts: self.drafts,
        }
    }
}

/// Adds all of a text to a file, or none of it: a full disk may take only the first part.
fn append_whole(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let length = file.metadata()?.len();
    let written = file.write_all(text.as_bytes());
    drop(file);
    if written.is_err() {
        if length == 0 {
            fs::remove_file(path)?;
        } else {
            // Windows cannot shorten a file that is opened to append.
            File::options().write(true).open(path)?.set_len(length)?;
        }
    }
    written
}

/// The stored state, or a fresh one if there is no such file.
fn read_state(path: &Path) -> Result<State, OpenError> {
    if !path.exists() {
        return Ok(State {
            format: FORMAT,
            ..State::default()
        });
    }
    let name = path.display().to_string();
    match stored::parse(&input::read_text(path, &name)?, FORMAT) {
        Ok(state) => Ok(state),
        Err(Unreadable::Newer(_)) => {
            Err(Problem::in_file(&name, "a later release of Callsheet wrote this").into())
        }
        Err(Unreadable::Damaged(error)) => {
            Err(OpenError::DamagedState(input::json::problem(&name, &error)))
        }
    }
}
