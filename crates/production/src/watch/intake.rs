//! Turns what a watch reads and receives into a queue of conversations that are over.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use callsheet_files::input::{Problem, Problems};
use jiff::Timestamp;

use super::follow::Follower;
use super::receiver::{Delivery, MAX_BODY_BYTES};
use super::settings::Settings;
use super::spool::Spool;
use super::state::State;
use crate::conversation::{Conversation, RecordPosition};
use crate::read::Assembler;
use crate::sanitise::Sanitiser;

/// The traffic that has been taken in, and has not yet gone to the judge.
pub(super) struct Intake {
    /// The conversations that are over.
    pub queue: VecDeque<Conversation>,
    /// Whether the log has been read to its end.
    pub caught_up: bool,
    follower: Option<Follower>,
    pub spool: Spool,
    assembler: Assembler,
    /// The records of the conversations that had no reply yet at the end of the log.
    unfinished: Vec<RecordPosition>,
    /// By the last record of such a conversation, when it was first seen, in seconds since 1970.
    unanswered_since: HashMap<RecordPosition, i64>,
    /// The bytes that were received since the queue was last empty.
    received_bytes: usize,
    started: Instant,
}

impl Intake {
    /// Goes on from where `state` says. Also returns how many conversations are waiting in the log.
    pub fn open(folder: &Path, settings: &Settings, state: &State) -> Result<(Self, u64), Problem> {
        let mut follower = None;
        let mut backlog = 0;
        if let Some(log) = &settings.log {
            // An even sample needs the count before the first choice, and the log may not fit in memory.
            backlog = Follower::new(log, folder, state.bookmark.clone())?.count_conversations();
            follower = Some(Follower::new(log, folder, state.bookmark.clone())?);
        }
        let mut assembler = Assembler::default();
        let intake = Self {
            queue: VecDeque::new(),
            caught_up: false,
            follower,
            spool: Spool::open(folder, &state.spool, &mut assembler)?,
            assembler,
            unfinished: Vec::new(),
            unanswered_since: state.unanswered.iter().copied().collect(),
            received_bytes: 0,
            started: Instant::now(),
        };
        Ok((intake, backlog))
    }

    /// Stores a request and has it answered. While the judge is far behind, it is refused instead.
    pub fn receive(
        &mut self,
        delivery: Delivery,
        sanitiser: &mut Sanitiser,
    ) -> Result<(), Problem> {
        if self.queue.is_empty() {
            self.received_bytes = 0;
        }
        if self.received_bytes + delivery.bytes > MAX_BODY_BYTES {
            return Ok(());
        }
        self.received_bytes += delivery.bytes;
        self.set_clock();
        self.spool.add(
            delivery.parts,
            delivery.bytes,
            sanitiser,
            &mut self.assembler,
        )?;
        // If the sender has gone, it will send the same again.
        let _ = delivery.stored.send(());
        Ok(())
    }

    /// Reads some more of the log if the queue is empty, and queues what is over. Returns the records
    /// that could not be read.
    pub fn refill(&mut self, settings: &Settings) -> Problems {
        self.set_clock();
        let mut problems = Problems::default();
        if self.queue.is_empty() && !(self.caught_up && settings.once) {
            self.caught_up = match &mut self.follower {
                Some(follower) => follower.read(&mut self.assembler, &mut problems),
                None => true,
            };
            self.queue_idle(settings);
        }
        self.queue.extend(self.assembler.take_finished(0));
        problems
    }

    fn set_clock(&mut self) {
        self.assembler.now = self.started.elapsed().as_millis() as u64;
    }

    /// While there is more to read, silence proves nothing, since the rest of a conversation may be
    /// further on.
    fn queue_idle(&mut self, settings: &Settings) {
        self.queue.extend(self.assembler.take_finished(0));
        if !self.caught_up {
            return;
        }
        let idle_before = if settings.once {
            u64::MAX
        } else {
            let idle = settings.idle.as_millis() as u64;
            self.assembler.now.saturating_sub(idle)
        };
        for conversation in self.assembler.take_finished(idle_before) {
            let may_go_on = settings.once
                && !conversation.ends_in_reply()
                && self
                    .silence(&conversation)
                    .is_some_and(|age| age < settings.idle);
            if may_go_on {
                self.unfinished.extend(conversation.positions);
            } else {
                self.queue.push_back(conversation);
            }
        }
    }

    /// How long a conversation is known to have been silent. A busy log is always fresh, so the time since
    /// a watch first saw its last record counts too.
    fn silence(&mut self, conversation: &Conversation) -> Option<Duration> {
        let last = conversation.positions.iter().max()?;
        let now = Timestamp::now().as_second();
        let since = *self.unanswered_since.entry(*last).or_insert(now);
        let waited = Duration::from_secs(now.saturating_sub(since).try_into().unwrap_or(0));
        let path = self.path_of(conversation.positions.last()?)?;
        let log_age = path.metadata().ok()?.modified().ok()?.elapsed().ok()?;
        Some(log_age.max(waited))
    }

    pub fn path_of(&self, position: &RecordPosition) -> Option<&Path> {
        self.follower.as_ref()?.path_of(position)
    }

    /// Notes in `state` where a later watch should go on. `with_judge` are the records that have left
    /// the queue, and have no verdict yet.
    pub fn mark(&self, state: &mut State, with_judge: impl Iterator<Item = RecordPosition>) {
        let queued = self
            .queue
            .iter()
            .flat_map(|conversation| &conversation.positions);
        let (spooled, logged): (Vec<_>, Vec<_>) = queued
            .chain(&self.unfinished)
            .copied()
            .chain(self.assembler.waiting())
            .chain(with_judge)
            .partition(Spool::holds);
        state.spool = self.spool.mark(spooled.into_iter());
        let since =
            |position: &RecordPosition| Some((*position, *self.unanswered_since.get(position)?));
        state.unanswered = if self.caught_up {
            logged.iter().filter_map(since).collect()
        } else {
            self.unanswered_since.keys().filter_map(since).collect()
        };
        if let Some(follower) = &self.follower {
            state.bookmark = follower.bookmark(logged.into_iter());
        }
    }
}
