//! The loop of a watch: take in what is new, judge the conversations that are over, and save the state.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use callsheet_core::suite::CaseSource;
use callsheet_files::input::Problem;
use callsheet_runs::Standing;
use futures::future::LocalBoxFuture;
use futures::stream::FuturesOrdered;
use futures::{FutureExt, StreamExt};
use jiff::Timestamp;
use serde_json::json;

use super::budget::{Budget, Choice, starts_left_today};
use super::counts::Counts;
use super::criteria::Criteria;
use super::event::{NewDraft, Stopped, WatchEvent, WatchReport};
use super::intake::Intake;
use super::judging::{Judging, Verdict};
use super::receiver::{Delivery, Receiver};
use super::settings::Settings;
use super::state::{OpenError, StateFolder};
use crate::sanitise::{Sanitised, Sanitiser};

const POLL: Duration = Duration::from_millis(250);
const STATUS_EVERY: Duration = Duration::from_secs(10);
/// Saving takes no more than one part in this many of the time.
const SAVING_SHARE: u32 = 20;
/// A watch that runs on looks for blindness after this many records, since a few say little.
const RECORDS_TO_ASSESS: u64 = 20;
/// Private values held in order to find them in later conversations.
const MOST_REMEMBERED: usize = 200_000;

/// Judges production traffic against some criteria.
pub struct Watch<'a> {
    state_folder: StateFolder<'a>,
    sanitiser: Sanitiser,
    settings: Settings,
    intake: Intake,
    budget: Budget,
    judging: Judging<'a>,
    /// The conversations that are with the judge, in the order of their `verdicts`.
    with_judge: VecDeque<Rc<Sanitised>>,
    verdicts: FuturesOrdered<LocalBoxFuture<'a, Result<Verdict<'a>, Stopped>>>,
    /// The counts when blindness was last looked for.
    assessed: Counts,
    /// The drafts for the report, which only a watch that stops at the end of its log gives.
    new_drafts: Vec<NewDraft>,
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
        let state = &mut state_folder.state;
        let (intake, backlog) = Intake::open(folder, &settings, state)?;
        let now = Timestamp::now();
        // A watch that runs on keeps half of the budget for the traffic to come.
        let mut later_shares = 1;
        if settings.once {
            later_shares = starts_left_today(state.last_started, now);
        }
        state.last_started = Some(now.as_second());
        let mut budget = Budget::new(settings.sample, settings.budget, now);
        budget.allow_for(backlog, later_shares, &mut state.spent, now);
        Ok(Self {
            judging: Judging {
                criteria,
                waits: !settings.once,
                doubts_permanent_failures: std::mem::take(&mut state.stopped_by_judge),
                emit,
            },
            assessed: state.counts,
            state_folder,
            sanitiser,
            settings,
            intake,
            budget,
            with_judge: VecDeque::new(),
            verdicts: FuturesOrdered::new(),
            new_drafts: Vec::new(),
        })
    }

    /// Watches to the end of the log, or for ever. The saved state is always whole, so the future may
    /// be dropped at any point.
    pub async fn run(mut self) -> Result<WatchReport, Stopped> {
        let ended = self.watch().await;
        if let Err(Stopped::Judge(_)) = ended {
            self.state_folder.state.stopped_by_judge = true;
            self.save()?;
        }
        ended?;
        self.assess()?;
        self.save()?;
        Ok(self.into_report())
    }

    async fn watch(&mut self) -> Result<(), Stopped> {
        let mut receiver = self.listen().await?;
        let mut saved = self.state_folder.state.counts;
        let mut reported = saved;
        let mut next_save = Instant::now();
        let mut next_status = next_save;
        loop {
            self.take_in()?;
            self.send_to_judge()?;
            let is_idle = self.intake.queue.is_empty() && self.with_judge.is_empty();
            if is_idle && self.intake.caught_up && self.settings.once {
                return Ok(());
            }
            let counts = self.state_folder.state.counts;
            if !self.settings.once
                && counts.records() >= self.assessed.records() + RECORDS_TO_ASSESS
            {
                self.assess()?;
            }
            let now = Instant::now();
            if counts != saved && now >= next_save {
                self.save()?;
                saved = counts;
                next_save = now + now.elapsed() * SAVING_SHARE;
            }
            // The first status waits until what was there at the start has been judged.
            let is_due = now >= next_status && (is_idle || now >= next_status + STATUS_EVERY);
            if counts != reported && is_due && !self.settings.once {
                self.save()?;
                reported = counts;
                next_status = now + STATUS_EVERY;
                self.emit(WatchEvent::Status(self.state_folder.status()))?;
            }

            let has_more_to_read = self.intake.queue.is_empty() && !self.intake.caught_up;
            let wait = if has_more_to_read {
                Duration::ZERO
            } else {
                POLL
            };
            tokio::select! {
                Some(verdict) = self.verdicts.next() => self.record(verdict?)?,
                Some(delivery) = next_delivery(&mut receiver) => {
                    self.intake.receive(delivery, &mut self.sanitiser)?;
                }
                () = tokio::time::sleep(wait) => {}
            }
        }
    }

    fn emit(&self, event: WatchEvent) -> Result<(), Stopped> {
        (self.judging.emit)(event).map_err(Stopped::Emit)
    }

    async fn listen(&self) -> Result<Option<Receiver>, Stopped> {
        let Some(listen) = &self.settings.listen else {
            return Ok(None);
        };
        let receiver = Receiver::start(listen)
            .await
            .map_err(|error| Stopped::Listen(listen.address, error))?;
        let url = format!("http://{}/v1/traces", receiver.address);
        self.emit(WatchEvent::Listening { url })?;
        Ok(Some(receiver))
    }

    fn take_in(&mut self) -> Result<(), Stopped> {
        for problem in self.intake.refill(&self.settings).0 {
            self.state_folder.state.counts.invalid_records += 1;
            let file = self.sanitiser.text(&problem.at.file);
            self.emit(WatchEvent::InvalidRecord {
                message: Problem::at_line(&file, problem.at.line, problem.message).to_string(),
            })?;
        }
        Ok(())
    }

    /// Fills the judge's hands from the queue. A conversation is counted only once it is dealt with, so
    /// that a restart does not count it twice.
    fn send_to_judge(&mut self) -> Result<(), Stopped> {
        let state = &mut self.state_folder.state;
        while self.with_judge.len() < self.settings.concurrency
            && let Some(mut conversation) = self.intake.queue.pop_front()
        {
            self.sanitiser.remember(&mut conversation, MOST_REMEMBERED);
            // A verdict on a part of a conversation could be wrong either way.
            if !conversation.unread.is_empty() {
                state.counts.invalid_records += 1;
                let causes = Vec::from_iter(conversation.unread).join("; ");
                let message = format!("a conversation could be read only in part: {causes}");
                (self.judging.emit)(WatchEvent::InvalidRecord { message })
                    .map_err(Stopped::Emit)?;
                continue;
            }
            if conversation.turns().next().is_none() {
                state.counts.no_user_message += 1;
                state.counts.conversations += 1;
                continue;
            }
            match self
                .budget
                .choose(&mut state.spent, Timestamp::now(), random_share())
            {
                Choice::NotSampled => state.counts.not_sampled += 1,
                Choice::OverBudget => state.counts.over_budget += 1,
                Choice::Judge => {
                    let conversation = Rc::new(self.sanitiser.sanitise(conversation));
                    self.with_judge.push_back(Rc::clone(&conversation));
                    let judging = self.judging;
                    let verdict = async move { judging.verdict(&conversation).await };
                    self.verdicts.push_back(verdict.boxed_local());
                    continue;
                }
            }
            state.counts.conversations += 1;
        }
        Ok(())
    }

    /// Counts the verdict on the conversation that has been with the judge longest.
    fn record(&mut self, verdict: Verdict) -> Result<(), Stopped> {
        let Some(conversation) = self.with_judge.pop_front() else {
            return Ok(());
        };
        self.state_folder.state.counts.conversations += 1;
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
            self.draft(&conversation, criterion, answer.reason)?;
        }
        Ok(())
    }

    /// Finds out whether the watch was blind to the traffic since it last looked, if there was any.
    fn assess(&mut self) -> Result<(), Stopped> {
        let state = &mut self.state_folder.state;
        if state.counts.records() == self.assessed.records() {
            return Ok(());
        }
        let budget_is_spent = self.budget.left(&mut state.spent, Timestamp::now()) == 0;
        let blind = state.counts.blindness_since(self.assessed, budget_is_spent);
        let is_new = blind.is_some() && blind != state.blind;
        state.blind = blind;
        self.assessed = state.counts;
        if is_new {
            self.emit(WatchEvent::Blind(self.state_folder.status()))?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<(), Problem> {
        let with_judge = self
            .with_judge
            .iter()
            .flat_map(|conversation| &conversation.positions);
        self.intake
            .mark(&mut self.state_folder.state, with_judge.copied());
        self.state_folder.save()?;
        self.intake
            .spool
            .delete_judged(&self.state_folder.state.spool);
        Ok(())
    }

    fn into_report(self) -> WatchReport {
        let status = self.state_folder.status();
        let standing = if status.alert {
            Standing::Fail
        } else if status.judged == 0 || status.blind.is_some() {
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
            .and_then(|position| self.intake.path_of(position)?.file_name());
        let name = name
            .map(|name| name.to_string_lossy().into_owned())
            .map(|name| self.sanitiser.text(&name));
        let mut draft = conversation.draft(
            CaseSource::KnownFailure,
            self.judging.criteria.feature,
            name.as_deref(),
        );
        draft["rubric"] = json!(self.judging.criteria.rubric);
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

async fn next_delivery(receiver: &mut Option<Receiver>) -> Option<Delivery> {
    receiver.as_mut()?.deliveries.recv().await
}

/// A random number from 0 up to 1. The first 32 bits of a version 4 UUID are all random.
fn random_share() -> f64 {
    f64::from(uuid::Uuid::new_v4().as_fields().0) / (f64::from(u32::MAX) + 1.0)
}
