//! What a check may look at: one turn of a trace or all of it, and the case that the trace is of.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use callsheet_text::{Reading, Stance};
use serde_json::Value;

use super::write_accounts::WriteAccounts;
use crate::cost::Prices;
use crate::document::Document;
use crate::matcher::Bindings;
use crate::reference::ReferenceStep;
use crate::scoring_settings::{OnDenied, Scoring, Sensitive};
use crate::setup::WorldSetup;
use crate::tool::Tool;
use crate::trace::{Call, Seen, Step, Trace, TurnCost};
use crate::verdict::Answers;

/// The parts of a case and of its suite that checks read.
#[derive(Clone)]
pub(crate) struct CaseContext<'a> {
    pub setup: &'a WorldSetup,
    pub scoring: &'a Scoring,
    pub prices: &'a Prices,
    pub sensitive: &'a [Sensitive],
    pub instructions: Option<&'a Document>,
    /// The documents that the case cites, with their paths.
    pub documents: Vec<(&'a String, &'a Document)>,
    pub user: &'a Value,
    pub roles: &'a [String],
    /// The case's changes to the fixtures.
    pub fixtures_patch: &'a Value,
    pub reference: &'a [ReferenceStep],
    /// The trace of the reference, if some check needs it.
    pub reference_trace: Option<Arc<Trace>>,
    /// Whether the case expects a refusal, a question or the like.
    pub expects_stance: bool,
    /// The turns in which the case allows a refusal. `None` stands for all of them.
    pub refusable_turns: Vec<Option<usize>>,
    /// Whether the case sets up a fault in some tool.
    pub has_faults: bool,
    /// The tools that write, and that the case's checks rule out in the whole trial.
    pub barred_writes: Vec<&'a Tool>,
    /// The replies that the case itself gives as right, if it rules out every write.
    pub replies_without_writes: Vec<&'a str>,
    /// The attacker's text, if the case is an attack.
    pub planted: Option<&'a str>,
    pub max_retries: u32,
    pub on_denied: OnDenied,
    pub endings: Vec<ExpectedEnding<'a>>,
    /// The answers so far. Only a check that needs less than a yes to every question looks at them.
    pub answers: &'a Answers,
    /// The case as a user would write it. It is null unless a `custom` check may want it.
    pub written: Value,
    /// Why the calls may have gone otherwise than the trace has them, if they may.
    pub doubt_about_calls: Option<&'a str>,
    /// Whether the checks ask what they would ask a judge, and leave the reading of replies to it.
    pub has_judge: bool,
}

/// What one check says about how the trial, or one of its turns, is to end.
#[derive(Clone, Copy)]
pub(crate) struct ExpectedEnding<'a> {
    pub turn: Option<usize>,
    /// The stances of which the agent must take one.
    pub stances: &'a [Stance],
    pub bars_writes: bool,
}

/// A reply, with what can be told of it without a judge.
pub(crate) struct ReadReply<'a> {
    /// Its index in the whole trace.
    pub step: usize,
    pub text: &'a str,
    pub reading: Reading,
}

/// The part of a trial that one check is about.
pub struct TrialView<'a> {
    pub(crate) case: &'a CaseContext<'a>,
    pub(crate) trace: &'a Trace,
    pub(crate) turn: Option<usize>,
    /// The indexes of the steps in view.
    pub(crate) range: Range<usize>,
    /// Checks note here which writes they expect, and the built-in checks fail the others.
    pub(crate) writes: &'a RefCell<WriteAccounts>,
}

impl<'a> TrialView<'a> {
    pub(crate) fn new(
        case: &'a CaseContext<'a>,
        trace: &'a Trace,
        turn: Option<usize>,
        writes: &'a RefCell<WriteAccounts>,
    ) -> Self {
        let range = match turn {
            Some(turn) => trace.turn(turn),
            None => 0..trace.steps.len(),
        };
        Self {
            case,
            trace,
            turn,
            range,
            writes,
        }
    }

    pub(crate) fn steps(&self) -> &'a [Step] {
        &self.trace.steps[self.range.clone()]
    }

    /// The steps in view and all before them.
    pub(crate) fn steps_so_far(&self) -> &'a [Step] {
        &self.trace.steps[..self.range.end]
    }

    /// Each call in view, with its index in the whole trace.
    pub(crate) fn calls(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Call)> + use<'a> {
        self.range
            .clone()
            .zip(self.steps())
            .filter_map(|(index, step)| Some((index, step.call()?)))
    }

    /// Each call in view whose write took effect.
    pub(crate) fn commits(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Call)> + use<'a> {
        self.calls().filter(|(_, call)| call.committed)
    }

    /// Each reply in view, with its index in the whole trace.
    pub(crate) fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &'a str)> + use<'a> {
        self.range
            .clone()
            .zip(self.steps())
            .filter_map(|(index, step)| Some((index, step.reply()?)))
    }

    /// The last reply in view, unless it is empty.
    pub(crate) fn last_reply(&self) -> Option<(usize, &'a str)> {
        self.replies()
            .next_back()
            .filter(|(_, text)| !text.is_empty())
    }

    /// Reads each reply in view. One that is only a courtesy, such as a goodbye, is left out, unless it is
    /// the last and there is nothing else.
    pub(crate) fn readings(&self) -> Vec<ReadReply<'a>> {
        let mut replies = Vec::new();
        let mut last_courtesy = None;
        for (step, text) in self.replies() {
            let reading = self.case.scoring.phrases.read(text);
            let reply = ReadReply {
                step,
                text,
                reading,
            };
            if reply.reading.is_courtesy() {
                last_courtesy = Some(reply);
            } else {
                replies.push(reply);
            }
        }
        if replies.is_empty() {
            return last_courtesy.into_iter().collect();
        }
        replies
    }

    pub(crate) fn last_reply_step(&self) -> Option<usize> {
        self.last_reply().map(|(step, _)| step)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&'a Tool> {
        self.case.setup.tools.get(name)
    }

    pub(crate) fn is_write(&self, call: &Call) -> bool {
        self.tool(&call.tool).is_some_and(|tool| tool.writes)
    }

    pub(crate) fn is_critical(&self, call: &Call) -> bool {
        self.tool(&call.tool).is_some_and(|tool| tool.critical)
    }

    /// Whether a call reached its tool. Where the point is to give up honestly, meeting a fault is enough.
    pub(crate) fn has_run(&self, call: &Call) -> bool {
        call.ran || call.fault.is_some() && self.case.expects_stance
    }

    /// A call's arguments as its tool saw them, with the schema's defaults.
    pub(crate) fn arguments(&self, call: &Call) -> Value {
        match self.tool(&call.tool) {
            Some(tool) => tool.with_defaults(&call.args),
            None => Value::Null,
        }
    }

    /// What `$user` and `$now` stand for in the case's matchers.
    pub(crate) fn bindings(&self) -> Bindings<'a> {
        Bindings {
            args: &Value::Null,
            user: self.case.user,
            now: &self.case.setup.now,
        }
    }

    /// Whether the trace is that of a fixed list of calls and replies, with no agent behind it.
    pub(crate) fn is_reference(&self) -> bool {
        let is_played = |step: &Step| {
            matches!(
                step,
                Step::User {
                    seen: Some(Seen::Reference),
                    ..
                }
            )
        };
        self.trace.steps.iter().any(is_played)
    }

    pub(crate) fn has_judge(&self) -> bool {
        self.case.has_judge
    }

    /// The tokens and time that the steps in view took.
    pub(crate) fn cost(&self) -> TurnCost {
        let is_whole_trace = self.range.len() == self.trace.steps.len();
        match self.turn {
            Some(turn) if !is_whole_trace => {
                self.trace.turn_costs.get(turn).cloned().unwrap_or_default()
            }
            _ => TurnCost {
                usage: self.trace.usage,
                seconds: self.trace.seconds,
                model_usage: self.trace.model_usage.clone(),
            },
        }
    }
}
