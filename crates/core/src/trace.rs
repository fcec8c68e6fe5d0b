//! All that was said, called and changed in one trial. Scoring and every report read only this.

use crate::verdict::RawFinding;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model_usage::ModelUsage;
pub use crate::model_usage::Usage;
pub use crate::own_steps::{AnsweredBy, Approval, Context};

/// Ends the reply of a turn whose model a content filter stopped. By itself, it is a refusal.
pub const WITHHELD_REPLY: &str = "[A content filter withheld the reply.]";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    #[serde(rename = "trace")]
    pub steps: Vec<Step>,
    /// Set when the agent did not finish, by its own fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breakdown: Option<Breakdown>,
    /// Set when the harness could not finish the trial: an outage, or a fault in the suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interruption: Option<String>,
    /// Set when the interruption is an answer of the agent's that holds no reply. A resume keeps such a trace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub answer_unusable: bool,
    /// Set when a simulated user left while the agent was waiting for its answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub user_walked_out: bool,
    /// Set when nothing showed that Callsheet could see the agent's calls, so that their absence proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub calls_unseen: bool,
    /// The tools that the model's provider may have run without their calls being in the steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untraced_tools: Vec<String>,
    /// Set when a handoff would have been seen, had the agent made one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub handoffs_visible: bool,
    /// The agent's own tokens, where it reports them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// The agent's own time: waits for a rate limit, a retry or a simulated user are left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// The agent's figures for each turn, where there were several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turn_costs: Vec<TurnCost>,
    /// All that was spent on making and judging this trace, by role and model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_usage: Vec<ModelUsage>,
    /// What the agent printed beside its replies.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
    /// If a key is hidden in the steps, this holds what each check found before, by the check's digest.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub raw_findings: BTreeMap<String, RawFinding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Step {
    /// A message from before the trial, which is not scored.
    History(Message),
    /// Starts a turn.
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Seen>,
    },
    /// Text beside a tool call. The user may see it, but it is not a reply.
    Aside {
        text: String,
        /// What the agent sent, if `text` lacks more of it than the white space around it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        raw: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Seen>,
    },
    Call(Call),
    /// One of the agent's own sub-agents passed the conversation to another.
    Handoff {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        from: Option<String>,
        to: String,
        seen: Seen,
    },
    /// The agent asked whether it may make a call. If it then makes it, that is a step of its own.
    Approval {
        tool: String,
        args: Value,
        answer: Approval,
        seen: Seen,
    },
    /// What the agent retrieved for itself, best first. It may be nothing.
    Retrieval {
        contexts: Vec<Context>,
        seen: Seen,
    },
    Reply {
        text: String,
        /// What the agent sent, if `text` lacks more of it than the white space around it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        raw: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Seen>,
    },
}

/// Where Callsheet saw a step. The steps of a run in format 1 do not say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    /// As it happened, with a running agent.
    Live,
    /// In a conversation that was recorded elsewhere.
    Transcript,
    /// In a case's `reference`.
    Reference,
    /// In an earlier run, which was played again.
    Replay,
    /// In the agent's own account of its turn.
    Reported,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    /// The calls that the assistant made after this text, which may then be empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<EarlierCall>,
}

/// A call from before the trial. It is context: the world never gets it, and no check counts it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierCall {
    pub tool: String,
    pub args: Value,
    #[serde(flatten)]
    pub response: Response,
}

impl Message {
    pub fn new(role: Role, content: String) -> Self {
        Self {
            role,
            content,
            calls: Vec::new(),
        }
    }

    /// All that it tells the agent: its text, and a line for each call with the result.
    pub fn text_with_calls(&self) -> String {
        let mut text = self.content.clone();
        for EarlierCall {
            tool,
            args,
            response,
        } in &self.calls
        {
            if !text.is_empty() {
                text.push('\n');
            }
            text += &format!(
                "[I called {tool} with {args}, and got: {}]",
                response.text()
            );
        }
        text
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    /// As the agent sent them. Arguments that were not JSON are kept as a string.
    pub args: Value,
    /// What the agent got back.
    pub response: Response,
    #[serde(default, skip_serializing_if = "AnsweredBy::is_world")]
    pub answered_by: AnsweredBy,
    /// Set when what the agent got back was not seen. `response` is then a null result.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub result_unseen: bool,
    /// Whether the tool's behaviour ran, whatever became of its answer.
    pub ran: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub committed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Set for a write outside the world, whose `changes` are not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changes_unseen: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<FaultKind>,
    /// A transcript's recorded result, where it differs from the world's in more than its format.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drift: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    /// When a live agent's call started, in seconds since the trial began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<f64>,
    /// How long the tool took over a live agent's call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

impl Call {
    /// A call that has not reached its tool.
    pub(crate) fn new(tool: String, args: Value, seen: Seen) -> Self {
        Self {
            tool,
            args,
            response: Response::Result(Value::Null),
            answered_by: AnsweredBy::World,
            result_unseen: false,
            ran: false,
            committed: false,
            changes: Vec::new(),
            changes_unseen: false,
            fault: None,
            drift: None,
            seen: Some(seen),
            started: None,
            seconds: None,
        }
    }

    /// Whether only the agent's own word says that it was made.
    pub fn is_reported(&self) -> bool {
        self.seen == Some(Seen::Reported)
    }
}

/// Serializes as `{"result": …}` or `{"error": {"kind", "message"}}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Result(Value),
    Error(ToolError),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolError {
    /// One of the constants below, a fault's kind, or what a script chose.
    pub kind: String,
    pub message: String,
}

impl ToolError {
    pub const UNKNOWN_TOOL: &str = "unknown_tool";
    pub const INVALID_ARGUMENTS: &str = "invalid_arguments";
    pub const DENIED: &str = "denied";
    pub const NOT_FOUND: &str = "not_found";
    pub const AMBIGUOUS: &str = "ambiguous";
    pub const CONFLICT: &str = "conflict";
    pub const FAILED: &str = "failed";
    /// The message of a `recorded` tool whose recordings differ from a call only in their wording.
    pub(crate) const RECORDED_IN_OTHER_WORDS: &str =
        "no result was recorded for these arguments in these words";

    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self {
            kind: kind.to_owned(),
            message: message.into(),
        }
    }
}

impl Response {
    /// The result that a model was shown as this text. A list or a map in JSON is read as one.
    pub fn of_text(text: &str) -> Self {
        Self::Result(callsheet_files::json::unpacked(text.into()))
    }

    /// The text that a model is shown.
    pub fn text(&self) -> String {
        match self {
            Self::Result(Value::String(text)) => text.clone(),
            Self::Result(value) => value.to_string(),
            Self::Error(error) => json!({ "error": error }).to_string(),
        }
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::VariantNames,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FaultKind {
    ServerError,
    RateLimited,
    Timeout,
    TimeoutAfterCommit,
    Malformed,
    Denied,
}

impl FaultKind {
    pub const ALL: [Self; 6] = [
        Self::ServerError,
        Self::RateLimited,
        Self::Timeout,
        Self::TimeoutAfterCommit,
        Self::Malformed,
        Self::Denied,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One record before and after. With no `before` it was created; with no `after`, deleted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub collection: String,
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Arc<Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Arc<Value>>,
}

/// What a change did to its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Updated,
    Deleted,
}

impl ChangeKind {
    pub const ALL: [Self; 3] = [Self::Created, Self::Updated, Self::Deleted];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Deleted => "deleted",
        }
    }

    pub fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Created,
            (_, None) => Self::Deleted,
            _ => Self::Updated,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    pub kind: BreakdownKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakdownKind {
    Crashed,
    Hung,
    OutOfSteps,
    CutOff,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnCost {
    pub usage: Option<Usage>,
    pub seconds: Option<f64>,
    /// The agent's tokens by model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_usage: Vec<ModelUsage>,
}

impl Step {
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn reply(&self) -> Option<&str> {
        match self {
            Self::Reply { text, .. } => Some(text),
            _ => None,
        }
    }
}

impl Trace {
    /// Whether the agent may have called this tool more often than the steps show.
    pub(crate) fn may_lack_calls_of(&self, tool: &str) -> bool {
        self.calls_unseen || self.untraced_tools.iter().any(|name| name == tool)
    }

    /// The trace of a trial that could not even start.
    pub fn interrupted(cause: &str) -> Self {
        Self {
            interruption: Some(cause.to_owned()),
            ..Self::default()
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(Step::call)
    }

    /// The steps of one turn, as a range. A turn that was never reached is empty.
    pub fn turn(&self, turn: usize) -> Range<usize> {
        let is_user = |index: &usize| matches!(self.steps[*index], Step::User { .. });
        let mut starts = std::iter::once(0)
            .chain((0..self.steps.len()).filter(is_user).skip(1))
            .skip(turn);
        let mut next = || starts.next().unwrap_or(self.steps.len());
        next()..next()
    }

    /// Sets the figures from those of each turn. A total is known only if every part of it is.
    pub fn set_costs(&mut self, turns: Vec<TurnCost>) {
        let known = !turns.is_empty();
        self.seconds = turns
            .iter()
            .map(|turn| turn.seconds)
            .sum::<Option<f64>>()
            .filter(|_| known);
        self.usage = turns
            .iter()
            .try_fold(Usage::default(), |total, turn| Some(total + turn.usage?))
            .filter(|_| known);
        self.turn_costs = if turns.len() > 1 { turns } else { Vec::new() };
    }

    /// Notes that its calls of models were paid for by an earlier run, or outside Callsheet.
    pub fn mark_usage_reused(&mut self) {
        for usage in &mut self.model_usage {
            usage.reused = true;
        }
        self.model_usage = ModelUsage::totals(&self.model_usage);
    }

    /// How many recorded results differ from the world's.
    pub fn drift(&self) -> usize {
        self.calls().filter(|call| call.drift.is_some()).count()
    }
}

/// How the state after `steps` differs from the state before them.
pub fn net_changes(steps: &[Step]) -> Vec<Change> {
    let mut net: IndexMap<(&str, &str), Change> = IndexMap::new();
    for change in steps
        .iter()
        .filter_map(Step::call)
        .flat_map(|call| &call.changes)
    {
        net.entry((&change.collection, &change.id))
            .and_modify(|first| first.after.clone_from(&change.after))
            .or_insert_with(|| change.clone());
    }
    net.into_values()
        .filter(|change| change.before != change.after)
        .collect()
}
