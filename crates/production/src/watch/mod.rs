//! A judge over production traffic, from a growing log or from OTLP.

mod protobuf;
mod receiver;
mod standard;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use callsheet_core::suite::CaseSource;
use callsheet_core::verdict::Answer;
use callsheet_engine::agent::Trouble;
use callsheet_files::input::{Problem, Problems};
use futures::{StreamExt, TryStreamExt, stream};
use receiver::Receiver;
use serde::Serialize;
use serde_json::json;
pub use standard::Standard;

use crate::follow::Follower;
use crate::ledger::{Ledger, Status};
use crate::read::Assembler;
use crate::sanitise::{Sanitised, Sanitiser};
use crate::{Conversation, Mark};

const POLL: Duration = Duration::from_millis(250);
const STATUS_EVERY: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_secs(30);
/// Private values held in order to find them in later conversations.
const MOST_REMEMBERED: usize = 200_000;

pub struct Settings {
    pub log: Option<PathBuf>,
    pub port: Option<u16>,
    /// Stop at the end of the log.
    pub once: bool,
    pub sample: f64,
    /// Conversations a UTC day.
    pub budget: u32,
    /// How long a conversation is silent before it counts as over.
    pub idle: Duration,
    pub concurrency: usize,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Listening {
        url: String,
    },
    Status(Status),
    Alert(Status),
    Recovered(Status),
    Draft {
        id: String,
        criterion: String,
        reason: String,
    },
    InvalidRecord {
        message: String,
    },
    JudgeTrouble {
        message: String,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("{0}. Nothing is lost from a log: the next `watch` goes on from here")]
    Judge(String),
    #[error("cannot listen on port {0}: {1}")]
    Listen(u16, std::io::Error),
    #[error(transparent)]
    File(#[from] Problem),
}

pub struct Watch<'a> {
    pub ledger: Ledger<'a>,
    pub sanitiser: Sanitiser,
    standard: &'a Standard<'a>,
    settings: Settings,
    follower: Option<Follower>,
    assembler: Assembler,
    queue: VecDeque<Conversation>,
    /// The records of conversations that are left for the next `--once`.
    unfinished: Vec<Mark>,
    emit: &'a dyn Fn(Event),
}

impl<'a> Watch<'a> {
    pub fn open(
        folder: &Path,
        standard: &'a Standard<'a>,
        mut sanitiser: Sanitiser,
        settings: Settings,
        emit: &'a dyn Fn(Event),
    ) -> Result<Self, Problems> {
        standard
            .shelf
            .texts()
            .chain(standard.suite.instructions())
            .for_each(|text| sanitiser.spare_values_in(text));
        let mut ledger = Ledger::open(
            folder,
            standard.suite,
            standard.digest(),
            standard.benchmark,
        )?;
        let follow =
            |log: &Path| Follower::new(log, folder, std::mem::take(&mut ledger.state.bookmark));
        let follower = settings.log.as_deref().map(follow).transpose()?;
        let (assembler, queue, unfinished) = Default::default();
        Ok(Self {
            ledger,
            sanitiser,
            standard,
            settings,
            follower,
            assembler,
            queue,
            unfinished,
            emit,
        })
    }

    /// The state is saved whenever it is whole, so this may be dropped at any point.
    pub async fn run(&mut self) -> Result<(), Stopped> {
        let mut receiver = None;
        if let Some(port) = self.settings.port {
            let started = receiver.insert(
                Receiver::start(port)
                    .await
                    .map_err(|error| Stopped::Listen(port, error))?,
            );
            (self.emit)(Event::Listening {
                url: format!("http://{}/v1/traces", started.address),
            });
        }
        let (started, mut reported) = (Instant::now(), (None::<Instant>, self.ledger.state.counts));
        loop {
            self.assembler.now = started.elapsed().as_millis() as u64;
            receiver
                .iter_mut()
                .for_each(|receiver| receiver.drain_into(&mut self.assembler));
            let counts_before = self.ledger.state.counts;
            let caught_up = self.read_log();
            self.take_finished(caught_up);
            let is_last = caught_up && self.settings.once;
            if self.queue.is_empty() && (is_last || counts_before != self.ledger.state.counts) {
                self.save()?;
            }
            while !self.queue.is_empty() {
                self.judge_some().await?;
                self.save()?;
            }
            if is_last {
                return Ok(());
            }
            if reported.1 != self.ledger.state.counts
                && reported.0.is_none_or(|time| time.elapsed() >= STATUS_EVERY)
            {
                reported = (Some(Instant::now()), self.ledger.state.counts);
                (self.emit)(Event::Status(self.ledger.status()));
            }
            tokio::time::sleep(if caught_up { POLL } else { Duration::ZERO }).await;
        }
    }

    fn read_log(&mut self) -> bool {
        let mut problems = Problems::default();
        let caught_up = self
            .follower
            .as_mut()
            .is_none_or(|follower| follower.read(&mut self.assembler, &mut problems));
        for problem in problems.0 {
            self.ledger.state.counts.invalid_records += 1;
            let (file, line) = (self.sanitiser.text(&problem.at.file), problem.at.line);
            (self.emit)(Event::InvalidRecord {
                message: Problem::at_line(&file, line, problem.message).to_string(),
            });
        }
        caught_up
    }

    /// While there is more to read, silence proves nothing: the rest of a conversation may be further on.
    fn take_finished(&mut self, caught_up: bool) {
        let is_last = caught_up && self.settings.once;
        let idle_before = match caught_up {
            _ if is_last => u64::MAX,
            true => self
                .assembler
                .now
                .saturating_sub(self.settings.idle.as_millis() as u64),
            false => 0,
        };
        self.queue.extend(self.assembler.take(0));
        for conversation in self.assembler.take(idle_before) {
            let age = || {
                self.path_of(conversation.marks.last()?)?
                    .metadata()
                    .ok()?
                    .modified()
                    .ok()?
                    .elapsed()
                    .ok()
            };
            if is_last
                && !conversation.ends_in_reply()
                && age().is_some_and(|age| age < self.settings.idle)
            {
                self.unfinished.extend(conversation.marks);
            } else {
                self.queue.push_back(conversation);
            }
        }
    }

    fn path_of(&self, mark: &Mark) -> Option<&Path> {
        self.follower.as_ref()?.path_of(mark)
    }

    fn save(&mut self) -> Result<(), Problem> {
        let queued = self
            .queue
            .iter()
            .flat_map(|conversation| &conversation.marks)
            .chain(&self.unfinished)
            .copied();
        if let Some(follower) = &self.follower {
            self.ledger.state.bookmark = follower.bookmark(self.assembler.waiting().chain(queued));
        }
        self.ledger.save()
    }

    /// The next few conversations that are within the sample and the budget.
    fn choose(&mut self) -> Vec<Sanitised> {
        let (today, mut chosen) = (
            jiff::Timestamp::now().strftime("%F").to_string(),
            Vec::new(),
        );
        while chosen.len() < 8 * self.settings.concurrency {
            let Some(mut conversation) = self.queue.pop_front() else {
                break;
            };
            self.sanitiser.remember(&mut conversation, MOST_REMEMBERED);
            self.ledger.state.counts.conversations += 1;
            let draw = f64::from(uuid::Uuid::new_v4().as_fields().0) / (f64::from(u32::MAX) + 1.0);
            if conversation.turns().next().is_none() {
                self.ledger.state.counts.no_user_message += 1;
            } else if draw >= self.settings.sample {
                self.ledger.state.counts.not_sampled += 1;
            } else if !self.ledger.spend(&today, self.settings.budget) {
                self.ledger.state.counts.over_budget += 1;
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
                self.ledger.state.counts.no_verdict += 1;
            } else if self.ledger.record(matches!(verdict, Verdict::Passed)) {
                let status = self.ledger.status();
                (self.emit)(if status.alert {
                    Event::Alert(status)
                } else {
                    Event::Recovered(status)
                });
            }
            if let Verdict::Failed(criterion, answer) = verdict {
                self.draft(conversation, criterion, answer.reason)?;
            }
        }
        Ok(())
    }

    /// An outage is waited out, since skipping it would leave a hole in what was seen.
    async fn verdict(&self, conversation: &Sanitised) -> Result<Verdict<'a>, Stopped> {
        loop {
            let cause = match self.standard.failure(conversation).await {
                Ok(None) => return Ok(Verdict::Passed),
                Ok(Some((criterion, answer))) => return Ok(Verdict::Failed(criterion, answer)),
                Err(cause) => cause,
            };
            match cause.trouble() {
                Some(Trouble::Outage(message)) if !self.settings.once => {
                    (self.emit)(Event::JudgeTrouble { message })
                }
                Some(Trouble::Outage(message) | Trouble::Permanent(message)) => {
                    return Err(Stopped::Judge(message));
                }
                None => {
                    (self.emit)(Event::JudgeTrouble {
                        message: format!("no verdict: {cause}"),
                    });
                    return Ok(Verdict::None);
                }
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    fn draft(
        &mut self,
        conversation: &Sanitised,
        criterion: &str,
        reason: String,
    ) -> Result<(), Problem> {
        let name = conversation
            .marks
            .first()
            .and_then(|mark| self.path_of(mark)?.file_name());
        let name = name
            .map(|name| name.to_string_lossy().into_owned())
            .map(|name| self.sanitiser.text(&name));
        let mut draft = conversation.draft(
            CaseSource::KnownFailure,
            self.standard.feature,
            name.as_deref(),
        );
        draft["rubric"] = json!(self.standard.rubric);
        draft["metadata"]["failed"] = json!(criterion);
        draft["metadata"]["reason"] = json!(reason);
        if self.ledger.add_draft(conversation, &draft)? {
            (self.emit)(Event::Draft {
                id: conversation.id(),
                criterion: criterion.to_owned(),
                reason,
            });
        }
        Ok(())
    }
}

enum Verdict<'a> {
    Passed,
    Failed(&'a str, Answer),
    None,
}
