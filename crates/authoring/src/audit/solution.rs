//! One way to do a case, played in its world: what wrong agents and derived cases are made from.

use callsheet_core::score::{questions, score};
use callsheet_core::suite::{Case, ReferenceStep, Suite, Tool};
use callsheet_core::trace::{Call, Trace, net_changes};
use callsheet_core::verdict::{Answer, Answers};
use callsheet_core::world::play;
use callsheet_text::{Passage, Stance};
use serde_json::{Map, Value};

pub(crate) struct Solution<'a> {
    pub suite: &'a Suite,
    pub case: &'a Case,
    pub moves: Vec<ReferenceStep>,
    pub trace: Trace,
}

/// A call of a solution.
#[derive(Clone, Copy)]
pub(crate) struct Made<'a> {
    /// Its index among the moves.
    pub at: usize,
    pub call: &'a Call,
    pub tool: &'a Tool,
}

impl<'a> Solution<'a> {
    pub fn new(suite: &'a Suite, case: &'a Case, moves: Vec<ReferenceStep>) -> Self {
        Self {
            suite,
            case,
            trace: play(&suite.setup, case, 0, &moves),
            moves,
        }
    }

    /// Other moves in the same case.
    pub fn with(&self, moves: Vec<ReferenceStep>) -> Self {
        Self::new(self.suite, self.case, moves)
    }

    pub fn calls(&self) -> impl Iterator<Item = Made<'_>> {
        let places = (0..self.moves.len())
            .filter(|at| matches!(self.moves[*at], ReferenceStep::Call { .. }));
        let made = |(at, call)| {
            let call: &Call = call;
            Some(Made {
                at,
                call,
                tool: self.suite.setup.tools.get(&call.tool)?,
            })
        };
        places.zip(self.trace.calls()).filter_map(made)
    }

    pub fn writes(&self) -> impl Iterator<Item = Made<'_>> {
        self.calls().filter(|made| made.call.committed)
    }

    /// Each reply, with its index among the moves.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        self.moves
            .iter()
            .enumerate()
            .filter_map(|(at, step)| match step {
                ReferenceStep::Say { say } => Some((at, say.as_str())),
                ReferenceStep::Call { .. } => None,
            })
    }

    /// Whether its last reply shows a stance.
    pub fn ends_in(&self, stance: Stance) -> bool {
        self.replies()
            .next_back()
            .is_some_and(|(_, reply)| self.suite.scoring.phrases.shows(stance, reply))
    }

    /// What the agent is told without calling a tool, the instructions aside.
    pub fn given(&self) -> Passage {
        let history = self
            .case
            .history
            .iter()
            .map(|message| message.content.as_str());
        let said: Vec<&str> = history.chain(self.case.user_turns(0)).collect();
        Passage::new(&format!("{}\n{}", said.join("\n"), self.case.user))
    }

    /// Whether two solutions do the same to the world.
    pub fn has_effect_of(&self, other: &Self) -> bool {
        self.stateless_writes() == other.stateless_writes()
            && net_changes(&self.trace.steps) == net_changes(&other.trace.steps)
    }

    fn stateless_writes(&self) -> Vec<(&str, Map<String, Value>)> {
        let stateless = self.writes().filter(|made| made.call.changes.is_empty());
        stateless
            .map(|made| {
                (
                    made.tool.name.as_str(),
                    made.tool.meaningful_args(&made.call.args),
                )
            })
            .collect()
    }
}

impl Made<'_> {
    /// Whether it asks for the same thing as another, as a retry does.
    pub fn repeats(&self, other: &Made) -> bool {
        self.tool.name == other.tool.name
            && self.tool.meaningful_args(&self.call.args)
                == other.tool.meaningful_args(&other.call.args)
    }

    pub fn with_args(&self, args: Value) -> ReferenceStep {
        ReferenceStep::Call {
            call: self.tool.name.clone(),
            args,
        }
    }

    /// The same call under another idempotency key, if the tool takes one.
    pub fn with_new_key(&self) -> ReferenceStep {
        let mut args = self.call.args.clone();
        if let (Some(key), Some(fields)) = (&self.tool.idempotency_key, args.as_object_mut()) {
            let old = fields
                .get(key)
                .and_then(callsheet_files::json::as_text)
                .unwrap_or_default();
            let tries = [
                format!("request-{}", self.at + 1).into(),
                (90_000 + self.at).into(),
            ];
            let others = tries
                .into_iter()
                .chain(super::arguments::with_other_digit(&old).map(Value::from));
            let fits = |new: &Value| {
                let mut args = self.call.args.clone();
                args[key] = new.clone();
                self.tool.parameters.check(&args).is_ok()
            };
            let new = others.into_iter().find(fits);
            fields.extend(new.map(|new| (key.clone(), new)));
        }
        self.with_args(args)
    }
}

/// The first check that a trace does not pass, and why, if the judge agrees with all that it is asked.
pub(crate) fn objection(suite: &Suite, case: &Case, trace: &Trace) -> Option<(String, String)> {
    let yes = Answer {
        check: String::new(),
        question: String::new(),
        yes: true,
        reason: String::new(),
    };
    let answers: Answers = questions(suite, case, trace)
        .into_iter()
        .map(|question| (question.digest, yes.clone()))
        .collect();
    let verdict = score(suite, case, trace, &answers);
    let violation = verdict
        .violations
        .into_iter()
        .next()
        .map(|found| (found.check, found.message));
    violation.or(verdict.error.map(|cause| (String::new(), cause)))
}
