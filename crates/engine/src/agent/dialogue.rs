//! A live agent's way through a case, turn by turn. The agent drives it: it takes the user's next
//! message and gives its reply, until the user has no more to say.

use std::collections::BTreeMap;

use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::{Seen, Trace, TurnCost, Usage};
use callsheet_core::world::World;
use callsheet_runs::Unrecordable;

use super::early_end::EarlyEnd;
use super::interface::Played;
use super::user::User;
use crate::attempt::Attempt;
use crate::interruption::Interruption;
use crate::shared_world::SharedWorld;

/// One trial's user and world, and what the agent has used up so far.
pub(crate) struct Dialogue<'a> {
    pub attempt: Attempt<'a>,
    pub world: SharedWorld,
    /// What the agent has printed beside its replies.
    pub log: String,
    /// The live tools for which a recording could not stand.
    pub unrecordable: BTreeMap<String, Unrecordable>,
    user: User<'a>,
    /// One for each turn that has started.
    costs: Vec<TurnCost>,
    model_usage: Vec<ModelUsage>,
}

impl<'a> Dialogue<'a> {
    pub fn new(attempt: Attempt<'a>) -> Self {
        Self {
            attempt,
            world: SharedWorld::new(World::new(&attempt.suite.setup, attempt.case(), Seen::Live)),
            log: String::new(),
            unrecordable: BTreeMap::new(),
            user: User::new(attempt),
            costs: Vec::new(),
            model_usage: Vec::new(),
        }
    }

    /// Starts a turn and gives the user's message, or `None` when the conversation is over.
    pub async fn next_message(&mut self) -> Result<Option<String>, EarlyEnd> {
        let message = self.user.speak(&self.world, &mut self.model_usage).await?;
        if let Some(text) = &message {
            self.world.lock().user_says(text);
            self.costs.push(TurnCost::default());
        }
        Ok(message)
    }

    /// Sets the agent's own time in this turn so far. It counts even if the turn ends early.
    pub fn set_seconds(&mut self, seconds: f64) {
        if let Some(this_turn) = self.costs.last_mut() {
            this_turn.seconds = Some(seconds);
        }
    }

    /// Adds time that the agent would have taken in this turn, but for a cache.
    pub fn add_seconds(&mut self, more: f64) {
        if let Some(seconds) = self.costs.last_mut().and_then(|turn| turn.seconds.as_mut()) {
            *seconds += more;
        }
    }

    /// Sets the agent's tokens in this turn so far, where they are known.
    pub fn set_usage(&mut self, usage: Option<Usage>) {
        if let Some(this_turn) = self.costs.last_mut() {
            this_turn.usage = usage;
        }
    }

    /// Counts a call that the agent made to its model.
    pub fn add_model_usage(&mut self, usage: &ModelUsage) {
        usage.add_to(&mut self.model_usage);
        if let Some(this_turn) = self.costs.last_mut() {
            usage.add_to(&mut this_turn.model_usage);
        }
    }

    /// Ends the turn.
    pub fn reply(&mut self, text: &str) {
        self.world.lock().agent_replies(text);
    }

    /// Closes the world, and notes in its trace how the conversation ended.
    pub fn finish(self, ended: Result<(), EarlyEnd>) -> Played {
        let mut played = Played::from(Trace {
            log: self.log,
            model_usage: self.model_usage,
            user_walked_out: self.user.walked_out,
            ..self.world.lock().close()
        });
        played.unrecordable = self.unrecordable;
        played.trace.set_costs(self.costs);
        // An agent that falls over a mistake in the suite is not to blame.
        if played.trace.interruption.is_some() {
            return played;
        }
        match ended {
            Ok(()) | Err(EarlyEnd::WorldClosed) => {}
            Err(EarlyEnd::Breakdown(breakdown)) => played.trace.breakdown = Some(breakdown),
            Err(EarlyEnd::Interruption(interruption)) => {
                played.trace.interruption = Some(interruption.cause().to_owned());
                played.trace.answer_unusable = matches!(interruption, Interruption::Unusable(_));
                played.interruption = Some(interruption);
            }
        }
        played
    }
}
