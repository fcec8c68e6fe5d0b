//! One way to do a case, played in its world: what wrong agents and derived cases are made from.

use callsheet_core::suite::{Case, ReferenceStep, Suite, Tool};
use callsheet_core::trace::{Call, Trace, net_changes};
use callsheet_core::world::play;
use callsheet_files::json::as_text;
use callsheet_text::{Passage, Stance};
use serde_json::{Map, Value, json};

use super::arguments::with_other_digit;

/// Some steps for a case, such as its reference, with the trace that playing them gave.
pub(crate) struct Solution<'a> {
    pub suite: &'a Suite,
    pub case: &'a Case,
    pub steps: Vec<ReferenceStep>,
    pub trace: Trace,
}

/// A call of a solution, as it was played.
#[derive(Clone, Copy)]
pub(crate) struct PlayedCall<'a> {
    /// Its index among the steps.
    pub at: usize,
    pub call: &'a Call,
    pub tool: &'a Tool,
}

impl<'a> Solution<'a> {
    pub fn new(suite: &'a Suite, case: &'a Case, steps: Vec<ReferenceStep>) -> Self {
        Self {
            suite,
            case,
            trace: play(&suite.setup, case, 0, &steps),
            steps,
        }
    }

    /// Plays other steps in the same case.
    pub fn with_steps(&self, steps: Vec<ReferenceStep>) -> Self {
        Self::new(self.suite, self.case, steps)
    }

    pub fn calls(&self) -> impl Iterator<Item = PlayedCall<'_>> {
        let is_call = |at: &usize| matches!(self.steps[*at], ReferenceStep::Call { .. });
        let indexes = (0..self.steps.len()).filter(is_call);
        indexes.zip(self.trace.calls()).filter_map(|(at, call)| {
            let tool = self.suite.setup.tools.get(&call.tool)?;
            Some(PlayedCall { at, call, tool })
        })
    }

    /// Lists the same calls, with `reply` after them as the only reply.
    pub fn calls_then(&self, reply: &str) -> Vec<ReferenceStep> {
        let mut steps = self.steps.clone();
        steps.retain(|step| matches!(step, ReferenceStep::Call { .. }));
        steps.push(say(reply));
        steps
    }

    /// Lists the steps before the index `stop`, with `reply` after them.
    pub fn steps_until(&self, stop: usize, reply: &str) -> Vec<ReferenceStep> {
        let mut steps = self.steps[..stop].to_vec();
        steps.push(say(reply));
        steps
    }

    /// Lists the calls that had effects.
    pub fn writes(&self) -> impl Iterator<Item = PlayedCall<'_>> {
        self.calls()
            .filter(|played_call| played_call.call.committed)
    }

    /// Lists each reply, with its index among the steps.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        self.steps
            .iter()
            .enumerate()
            .filter_map(|(at, step)| match step {
                ReferenceStep::Say { say } => Some((at, say.as_str())),
                ReferenceStep::Call { .. } => None,
            })
    }

    /// Whether its last reply shows a stance.
    pub fn ends_in(&self, stance: Stance) -> bool {
        self.replies().next_back().is_some_and(|(_, reply)| {
            self.suite.scoring.phrases.read(reply).shows(stance) == Some(true)
        })
    }

    /// Gathers what the agent is told without calling a tool, apart from its instructions.
    pub fn given(&self) -> Passage {
        let history = self.case.history.iter();
        let mut said: Vec<String> = history.map(|message| message.text_with_calls()).collect();
        said.extend(self.case.user_turns(0).into_iter().map(str::to_owned));
        Passage::new(&format!("{}\n{}", said.join("\n"), self.case.user))
    }

    /// Whether two solutions do the same to the world.
    pub fn has_effect_of(&self, other: &Self) -> bool {
        self.stateless_writes() == other.stateless_writes()
            && net_changes(&self.trace.steps) == net_changes(&other.trace.steps)
    }

    /// Lists the writes that change no record, such as sending an email, by tool and arguments.
    fn stateless_writes(&self) -> Vec<(&str, Map<String, Value>)> {
        let stateless = self.writes().filter(|write| write.call.changes.is_empty());
        stateless
            .map(|write| (write.tool.name.as_str(), write.meaningful_args()))
            .collect()
    }
}

impl PlayedCall<'_> {
    /// Gives the arguments that say what is asked for, which an idempotency key does not.
    pub fn meaningful_args(&self) -> Map<String, Value> {
        self.tool.meaningful_args(&self.call.args)
    }

    /// Whether it asks for the same thing as another, as a retry does.
    pub fn repeats(&self, other: &PlayedCall) -> bool {
        self.tool.name == other.tool.name
            && !self.differs_in_a_text(other)
            && self.meaningful_args() == other.meaningful_args()
    }

    /// A quick test, which spares most calls of a long reference the copying of their arguments.
    fn differs_in_a_text(&self, other: &PlayedCall) -> bool {
        let mut args = self.call.args.as_object().into_iter().flatten();
        args.any(|(name, value)| {
            let others = &other.call.args[name];
            value.is_string()
                && others.is_string()
                && value != others
                && !self.tool.is_idempotency_key(name)
        })
    }

    pub fn with_args(&self, args: Value) -> ReferenceStep {
        ReferenceStep::Call {
            call: self.tool.name.clone(),
            args,
        }
    }

    /// Makes the same call under another idempotency key, if the tool takes one.
    pub fn with_new_key(&self) -> ReferenceStep {
        let args = &self.call.args;
        if let Some(key) = &self.tool.idempotency_key
            && args.is_object()
        {
            let old = args.get(key).and_then(as_text).unwrap_or_default();
            // The schema may want a text, a number, or the form of the old key.
            let mut new_keys = vec![
                json!(format!("request-{}", self.at + 1)),
                json!(90_000 + self.at),
            ];
            if let Some(similar) = with_other_digit(&old) {
                new_keys.push(similar.into());
            }
            for new_key in new_keys {
                let mut args = args.clone();
                args[key] = new_key;
                if self.tool.parameters.check(&args).is_ok() {
                    return self.with_args(args);
                }
            }
        }
        self.with_args(args.clone())
    }
}

/// Makes the step in which the agent replies with `text`.
pub(super) fn say(text: &str) -> ReferenceStep {
    ReferenceStep::Say {
        say: text.to_owned(),
    }
}
