//! What `watch` keeps in its folder: counts and positions in `state.json`, and sanitised drafts.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use callsheet_core::suite::{Suite, read_cases};
use callsheet_files::input::{self, Problem, Problems};
use callsheet_files::output::{records_text, write_file};
use callsheet_files::stored::{self, FolderLock, Unreadable};
use callsheet_runs::stats::{Alarm, Benchmark, rate_interval};
use callsheet_text::dedup::DEFAULT_THRESHOLD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::follow::Bookmark;
use super::import::Cases;
use super::sanitise::Sanitised;

const FORMAT: u32 = 1;
/// How many of the latest verdicts the pass rate is over.
const WINDOW: usize = 500;
/// More drafts than this wait until some have been taken out of the file.
const MOST_DRAFTS: usize = 1000;
/// After this many failures the drafts are read again, which also forgets the words of the other failures.
const REREAD_AFTER: u64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    format: u32,
    /// A digest of the judge and the rubric.
    standard: String,
    pub counts: Counts,
    /// The UTC day, and how many conversations went to the judge in it.
    spent: (String, u32),
    alarm: Alarm,
    latest: VecDeque<bool>,
    pub bookmark: Bookmark,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub conversations: u64,
    pub no_user_message: u64,
    pub not_sampled: u64,
    pub over_budget: u64,
    /// The judge's reply was unclear, or the conversation too long for it.
    pub no_verdict: u64,
    pub invalid_records: u64,
    pub alerts: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    pub alert: bool,
    /// Over the latest `window` verdicts.
    pub pass_rate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub window: usize,
    /// The pass rate of the lower of the gold and the silver run.
    pub benchmark: Option<f64>,
    pub floor: Option<f64>,
    pub judged: u64,
    pub passed: u64,
    #[serde(flatten)]
    pub counts: Counts,
    pub drafts: usize,
}

pub struct Ledger<'a> {
    pub state: State,
    folder: PathBuf,
    suite: &'a Suite,
    benchmark: Option<Benchmark>,
    cases: Cases,
    drafts: usize,
    _claim: FolderLock,
}

impl<'a> Ledger<'a> {
    pub fn open(
        folder: &Path,
        suite: &'a Suite,
        standard: String,
        benchmark: Option<Benchmark>,
    ) -> Result<Self, Problems> {
        let refuse = |cause: String| Problem::in_file(&folder.display().to_string(), cause);
        let claim = FolderLock::of(folder).map_err(|error| Problem::unwritable(folder, &error))?;
        let claim = claim.ok_or_else(|| refuse("another `watch` is using this folder".into()))?;
        let path = folder.join("state.json");
        let state = match path.exists() {
            true => read_state(&path)?,
            false => State {
                format: FORMAT,
                standard: standard.clone(),
                ..State::default()
            },
        };
        if state.standard != standard && state.alarm.outcomes > 0 {
            let problem = refuse(
                "its verdicts came from another judge, rubric or feature, and cannot be mixed with new ones"
                    .into(),
            );
            return Err(problem.help("give `--state` a new folder").into());
        }
        let (state, cases) = (State { standard, ..state }, Cases::new(None, None));
        let mut ledger = Self {
            state,
            folder: folder.to_owned(),
            suite,
            benchmark,
            cases,
            drafts: 0,
            _claim: claim,
        };
        ledger.read_drafts()?;
        Ok(ledger)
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
        self.cases = Cases::new(Some(self.suite), Some(DEFAULT_THRESHOLD));
        drafts.iter().for_each(|draft| self.cases.add(draft));
        self.drafts = drafts.len();
        Ok(())
    }

    /// Takes one conversation from the day's budget, if it has any left.
    pub fn spend(&mut self, today: &str, budget: u32) -> bool {
        let (day, spent) = &mut self.state.spent;
        if day != today {
            (*day, *spent) = (today.to_owned(), 0);
        }
        let has_some = *spent < budget;
        *spent += u32::from(has_some);
        has_some
    }

    /// Whether this verdict raised or cleared the alert.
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
        counts.alerts += u64::from(alarm.is_raised && !was_raised);
        alarm.is_raised != was_raised
    }

    /// Adds the draft of a failure, unless it resembles a case or an earlier draft.
    pub fn add_draft(&mut self, conversation: &Sanitised, draft: &Value) -> Result<bool, Problem> {
        if (self.state.alarm.outcomes - self.state.alarm.passes).is_multiple_of(REREAD_AFTER) {
            // A file that is being edited is read the next time.
            self.read_drafts().unwrap_or_default();
        }
        if self.drafts >= MOST_DRAFTS || self.cases.admit(conversation).is_err() {
            return Ok(false);
        }
        let path = self.drafts_path();
        let text = records_text(&path, std::slice::from_ref(draft))?;
        let written = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|mut file| file.write_all(format!("\n{text}").as_bytes()));
        written.map_err(|error| Problem::unwritable(&path, &error))?;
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
        let window = Some(latest.len() as f64).filter(|_| !latest.is_empty());
        Status {
            alert: alarm.is_raised && self.benchmark.is_some(),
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

fn read_state(path: &Path) -> Result<State, Problem> {
    let name = path.display().to_string();
    stored::parse(&input::read_text(path, &name)?, FORMAT).map_err(|unreadable| match unreadable {
        Unreadable::Newer(_) => Problem::in_file(&name, "a later release of Callsheet wrote this"),
        Unreadable::Damaged(error) => {
            input::json::problem(&name, &error).help("give `--state` a new folder to start again")
        }
    })
}
