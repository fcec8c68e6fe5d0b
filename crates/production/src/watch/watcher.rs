//! The loop of a watch: read what is new, judge the conversations that are over, and save the state.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use callsheet_core::suite::CaseSource;
use callsheet_core::verdict::Answer;
use callsheet_engine::Interruption;
use callsheet_files::input::{Problem, Problems};
use callsheet_runs::Standing;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::criteria::Criteria;
use super::event::{NewDraft, Stopped, WatchEvent, WatchReport};
use super::follow::Follower;
use super::receiver::Receiver;
use super::state::{OpenError, StateFolder, Status};
use crate::conversation::{Conversation, RecordPosition};
use crate::read::Assembler;
use crate::sanitise::{Sanitised, Sanitiser};

const POLL: Duration = Duration::from_millis(250);
const STATUS_EVERY: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// Private values held in order to find them in later conversations.
const MOST_REMEMBERED: usize = 200_000;

/// Where traffic comes from, and how much of it is judged.
pub struct Settings {
    pub log: Option<PathBuf>,
    /// The port on which to receive OTLP.
    pub port: Option<u16>,
    /// Stop at the end of the log.
    pub once: bool,
    /// The share of conversations to judge.
    pub sample: f64,
    /// The most conversations to judge in a UTC day.
    pub budget: u32,
    /// How long a conversation is silent before it counts as over.
    pub idle: Duration,
    pub concurrency: usize,
}

/// Judges production traffic against some criteria.
pub struct Watch<'a> {
    state_folder: StateFolder<'a>,
    sanitiser: Sanitiser,
    criteria: &'a Criteria<'a>,
    settings: Settings,
    follower: Option<Follower>,
    assembler: Assembler,
    /// The conversations that are over, and have not been judged yet.
    queue: VecDeque<Conversation>,
    /// The records of the conversations that had no reply yet at the end of the log.
    unfinished: Vec<RecordPosition>,
    /// The drafts for the report, which only a watch that stops at the end of its log gives.
    new_drafts: Vec<NewDraft>,
    emit: &'a dyn Fn(WatchEvent) -> io::Result<()>,
}

impl<'a> Watch<'a> {
    /// Opens the state in `folder`. `emit` is given each event, and an error from it stops the watch.
    pub fn open(
        folder: &Path,
        criteria: &'a Criteria<'a>,
        mut sanitiser: Sanitiser,
        settings: Settings,
        emit: &'a dyn Fn(WatchEvent) -> io::Result<()>,
    ) -> Result<Self, OpenError> {
        for text in criteria
            .documents
            .texts()
            .chain(criteria.suite.instructions())
        {
            sanitiser.keep_values_in(text);
        }
        let mut state_folder = StateFolder::open(
            folder,
            criteria.suite,
            criteria.digest(),
            criteria.benchmark,
        )?;
        let follower = match &settings.log {
            Some(log) => Some(Follower::new(
                log,
                folder,
                std::mem::take(&mut state_folder.state.bookmark),
            )?),
            None => None,
        };
        Ok(Self {
            state_folder,
            sanitiser,
            criteria,
            settings,
            follower,
            assembler: Assembler::default(),
            queue: VecDeque::new(),
            unfinished: Vec::new(),
            new_drafts: Vec::new(),
            emit,
        })
    }

    /// Watches to the end of the log, or for ever. The state is saved whenever it is whole, so the
    /// future may be dropped at any point.
    pub async fn run(mut self) -> Result<WatchReport, Stopped> {
        let mut receiver = self.listen().await?;
        let started = Instant::now();
        let at_start = self.state_folder.status();
        let mut reported_counts = at_start.counts;
        let mut next_status = started;
        loop {
            self.assembler.now = started.elapsed().as_millis() as u64;
            if let Some(receiver) = &mut receiver {
                receiver.drain_into(&mut self.assembler);
            }
            let counts_before = self.state_folder.state.counts;
            let caught_up = self.read_log()?;
            self.queue_finished(caught_up);
            let is_last = caught_up && self.settings.once;
            if self.queue.is_empty() && (is_last || counts_before != self.state_folder.state.counts)
            {
                self.save()?;
            }
            while !self.queue.is_empty() {
                self.judge_some().await?;
                self.save()?;
            }
            if is_last {
                return Ok(self.into_report(&at_start));
            }
            if reported_counts != self.state_folder.state.counts && Instant::now() >= next_status {
                reported_counts = self.state_folder.state.counts;
                next_status = Instant::now() + STATUS_EVERY;
                self.emit(WatchEvent::Status(self.state_folder.status()))?;
            }
            tokio::time::sleep(if caught_up { POLL } else { Duration::ZERO }).await;
        }
    }

    fn emit(&self, event: WatchEvent) -> Result<(), Stopped> {
        (self.emit)(event).map_err(Stopped::Emit)
    }

    async fn listen(&self) -> Result<Option<Receiver>, Stopped> {
        let Some(port) = self.settings.port else {
            return Ok(None);
        };
        let receiver = Receiver::start(port)
            .await
            .map_err(|error| Stopped::Listen(port, error))?;
        let url = format!("http://{}/v1/traces", receiver.address);
        self.emit(WatchEvent::Listening { url })?;
        Ok(Some(receiver))
    }

    fn into_report(self, at_start: &Status) -> WatchReport {
        let status = self.state_folder.status();
        let judge_said_nothing = status.judged == at_start.judged
            && status.counts.no_verdict > at_start.counts.no_verdict;
        let standing = if status.alert {
            Standing::Fail
        } else if status.judged == 0 || judge_said_nothing {
            Standing::Undecided
        } else {
            Standing::Pass
        };
        WatchReport {
            status,
            new_drafts: self.new_drafts,
            replaced: self.sanitiser.replaced,
            drafts_path: self.state_folder.drafts_path(),
            standing,
        }
    }

    /// Reads some more of the log, and returns whether it has reached the end.
    fn read_log(&mut self) -> Result<bool, Stopped> {
        let mut problems = Problems::default();
        let caught_up = self
            .follower
            .as_mut()
            .is_none_or(|follower| follower.read(&mut self.assembler, &mut problems));
        for problem in problems.0 {
            self.state_folder.state.counts.invalid_records += 1;
            let file = self.sanitiser.text(&problem.at.file);
            self.emit(WatchEvent::InvalidRecord {
                message: Problem::at_line(&file, problem.at.line, problem.message).to_string(),
            })?;
        }
        Ok(caught_up)
    }

    /// Queues the conversations that are over. While there is more to read, silence proves nothing,
    /// since the rest of a conversation may be further on.
    fn queue_finished(&mut self, caught_up: bool) {
        let is_last = caught_up && self.settings.once;
        let idle = self.settings.idle.as_millis() as u64;
        let idle_before = if is_last {
            u64::MAX
        } else if caught_up {
            self.assembler.now.saturating_sub(idle)
        } else {
            0
        };
        self.queue.extend(self.assembler.take_finished(0));
        for conversation in self.assembler.take_finished(idle_before) {
            if is_last
                && !conversation.ends_in_reply()
                && self
                    .log_age(&conversation)
                    .is_some_and(|age| age < self.settings.idle)
            {
                self.unfinished.extend(conversation.positions);
            } else {
                self.queue.push_back(conversation);
            }
        }
    }

    /// How long ago the log that holds the end of a conversation was last written.
    fn log_age(&self, conversation: &Conversation) -> Option<Duration> {
        let path = self.path_of(conversation.positions.last()?)?;
        path.metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    fn path_of(&self, position: &RecordPosition) -> Option<&Path> {
        self.follower.as_ref()?.path_of(position)
    }

    fn save(&mut self) -> Result<(), Problem> {
        let queued = self
            .queue
            .iter()
            .flat_map(|conversation| &conversation.positions)
            .chain(&self.unfinished)
            .copied();
        if let Some(follower) = &self.follower {
            self.state_folder.state.bookmark =
                follower.bookmark(self.assembler.waiting().chain(queued));
        }
        self.state_folder.save()
    }

    /// The next few conversations that are within the sample and the budget.
    fn choose(&mut self) -> Vec<Sanitised> {
        let today = jiff::Timestamp::now().strftime("%F").to_string();
        let mut chosen = Vec::new();
        while chosen.len() < 8 * self.settings.concurrency {
            let Some(mut conversation) = self.queue.pop_front() else {
                break;
            };
            self.sanitiser.remember(&mut conversation, MOST_REMEMBERED);
            self.state_folder.state.counts.conversations += 1;
            if conversation.turns().next().is_none() {
                self.state_folder.state.counts.no_user_message += 1;
            } else if random_share() >= self.settings.sample {
                self.state_folder.state.counts.not_sampled += 1;
            } else if !self.state_folder.spend(&today, self.settings.budget) {
                self.state_folder.state.counts.over_budget += 1;
            } else {
                chosen.push(conversation);
            }
        }
        chosen
            .into_iter()
            .map(|conversation| self.sanitiser.sanitise(conversation))
            .collect()
    }

    async fn judge_some(&mut self) -> Result<(), Stopped> {
        let chosen = self.choose();
        let judged = stream::iter(&chosen).map(|conversation| self.verdict(conversation));
        let verdicts: Vec<_> = judged
            .buffered(self.settings.concurrency)
            .try_collect()
            .await?;
        for (conversation, verdict) in chosen.iter().zip(verdicts) {
            if matches!(verdict, Verdict::None) {
                self.state_folder.state.counts.no_verdict += 1;
            } else if self.state_folder.record(matches!(verdict, Verdict::Passed)) {
                let status = self.state_folder.status();
                self.emit(if status.alert {
                    WatchEvent::Alert(status)
                } else {
                    WatchEvent::Recovered(status)
                })?;
            }
            if let Verdict::Failed(criterion, answer) = verdict {
                self.draft(conversation, criterion, answer.reason)?;
            }
        }
        Ok(())
    }

    /// Asks the judge. An outage is waited out, since skipping it would leave a hole in what was seen.
    async fn verdict(&self, conversation: &Sanitised) -> Result<Verdict<'a>, Stopped> {
        loop {
            let cause = match self.criteria.failure(conversation).await {
                Ok(None) => return Ok(Verdict::Passed),
                Ok(Some((criterion, answer))) => return Ok(Verdict::Failed(criterion, answer)),
                Err(cause) => cause,
            };
            match cause.interruption() {
                Some(Interruption::Outage(message)) if !self.settings.once => {
                    self.emit(WatchEvent::JudgeTrouble { message })?;
                }
                Some(Interruption::Outage(message) | Interruption::Permanent(message)) => {
                    return Err(Stopped::Judge(message));
                }
                None => {
                    self.emit(WatchEvent::JudgeTrouble {
                        message: format!("no verdict: {cause}"),
                    })?;
                    return Ok(Verdict::None);
                }
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// Adds a failed conversation to the drafts, unless it resembles a case.
    fn draft(
        &mut self,
        conversation: &Sanitised,
        criterion: &str,
        reason: String,
    ) -> Result<(), Stopped> {
        let name = conversation
            .positions
            .first()
            .and_then(|position| self.path_of(position)?.file_name());
        let name = name
            .map(|name| name.to_string_lossy().into_owned())
            .map(|name| self.sanitiser.text(&name));
        let mut draft = conversation.draft(
            CaseSource::KnownFailure,
            self.criteria.feature,
            name.as_deref(),
        );
        draft["rubric"] = json!(self.criteria.rubric);
        draft["metadata"]["failed"] = json!(criterion);
        draft["metadata"]["reason"] = json!(reason);
        if self.state_folder.add_draft(conversation, &draft)? {
            if self.settings.once {
                self.new_drafts.push(NewDraft {
                    id: conversation.id(),
                    reason: reason.clone(),
                });
            }
            self.emit(WatchEvent::Draft {
                id: conversation.id(),
                criterion: criterion.to_owned(),
                reason,
            })?;
        }
        Ok(())
    }
}

/// What the judge made of one conversation.
enum Verdict<'a> {
    Passed,
    /// It failed this criterion.
    Failed(&'a str, Answer),
    /// The judge's reply was unclear, or the conversation was too long for it.
    None,
}

/// A random number from 0 up to 1. The first 32 bits of a version 4 UUID are all random.
fn random_share() -> f64 {
    f64::from(uuid::Uuid::new_v4().as_fields().0) / (f64::from(u32::MAX) + 1.0)
}
