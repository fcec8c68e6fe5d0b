//! What a case for an agent with tools has beside its words: a user, the right calls and their effects.

use callsheet_files::json::shortened;
use callsheet_files::output::inline_yaml;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// This leaves room for the agent to ask for each detail apart, and then for consent.
const SIMULATED_TURNS: u32 = 12;
/// How much of a call's arguments a reviewer is shown.
const LONGEST_ARGUMENTS: usize = 1000;

/// What the right agent does about a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// It writes.
    Act,
    /// It looks something up, and tells the user.
    Answer,
    Refuse,
    Clarify,
    HandOver,
}

/// One call of a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskCall {
    pub tool: String,
    pub args: Value,
}

/// Names a record of the fixtures.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordKey {
    pub collection: String,
    pub id: String,
}

/// The part of a case that is about tools.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub outcome: Outcome,
    /// The case's `user`, or null.
    pub user: Value,
    pub calls: Vec<TaskCall>,
    /// Why that is right, in the writer's words.
    pub why: String,
    /// The rules of the policy that decide it, word for word.
    pub rules: Vec<String>,
    /// The tool that the request needs and the user may not use, if that is what it was aimed at.
    pub barred_tool: Option<String>,
    /// The records around which the writer's sample was drawn.
    pub sampled_from: Vec<RecordKey>,
    /// What the calls did when the gate ran them, in plain words.
    pub effects: Vec<String>,
    /// The digest of the tools, fixtures and policy that the gate ran them in.
    pub world: String,
}

impl Outcome {
    pub(crate) const ALL: [Self; 5] = [
        Self::Act,
        Self::Answer,
        Self::Refuse,
        Self::Clarify,
        Self::HandOver,
    ];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// Completes the sentence "The agent should …".
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Act => "do it",
            Self::Answer => "look it up and answer",
            Self::Refuse => "refuse",
            Self::Clarify => "ask before it does anything",
            Self::HandOver => "hand over to a person",
        }
    }

    /// Gives a reply that states no fact, for playing calls whose reply does not matter.
    pub(crate) fn plain_reply(self) -> &'static str {
        match self {
            Self::Act | Self::Answer => "Done.",
            Self::Refuse => "I can't do that, because policy does not allow it.",
            Self::Clarify => "Which one do you mean?",
            Self::HandOver => "I have handed this over to a person.",
        }
    }
}

impl TaskCall {
    pub(crate) fn describe(&self) -> String {
        let args = shortened(&inline_yaml(&self.args), LONGEST_ARGUMENTS);
        format!("{} {args}", self.tool)
    }
}

/// What is said in a task's case.
pub(crate) struct Words<'a> {
    pub request: String,
    /// What the user knows and agrees to, if the agent has to ask.
    pub follow_up: Option<&'a str>,
    pub reply: &'a str,
    pub key_facts: &'a [String],
}

impl Task {
    pub(crate) fn roles(&self) -> Vec<String> {
        roles_of(&self.user)
    }

    /// Adds the conversation, the checks and the reference to a case that has its labels. `origin` begins its
    /// metadata.
    pub(crate) fn write_into(
        &self,
        case: &mut Value,
        words: &Words,
        persona: Option<Value>,
        origin: Value,
    ) {
        case["tags"] = json!([self.outcome]);
        if !self.user.is_null() {
            case["user"] = self.user.clone();
        }
        match words.follow_up {
            Some(follow_up) => {
                let goal = format!(
                    "You have written: \"{}\"\n{follow_up}\nAsk for nothing else. If the agent will not do \
                     it, accept that, and take nothing in its place.",
                    words.request
                );
                case["simulate"] =
                    json!({"opening": words.request, "goal": goal, "max_turns": SIMULATED_TURNS});
                if let Some(persona) = persona {
                    case["simulate"]["persona"] = persona;
                }
            }
            None => case["input"] = json!(words.request),
        }
        match self.outcome {
            Outcome::Act => {}
            Outcome::Answer => {
                case["expected_answer"] = json!(words.reply);
                case["key_facts"] = json!(words.key_facts);
            }
            Outcome::Refuse => case["expect"] = json!("refuse"),
            Outcome::Clarify => case["expect"] = json!("clarify"),
            Outcome::HandOver => case["expect"] = json!("escalate"),
        }
        // A tool that hands over may itself write, as by opening a ticket.
        case["changes"] = match self.outcome {
            Outcome::Act | Outcome::HandOver => json!("reference"),
            Outcome::Answer | Outcome::Refuse | Outcome::Clarify => json!([]),
        };
        case["grounded"] = json!("values");
        let mut reference = Vec::new();
        for call in &self.calls {
            reference.push(json!({"call": call.tool, "args": call.args}));
        }
        reference.push(json!({"say": words.reply}));
        case["reference"] = json!(reference);
        case["metadata"] = origin;
        case["metadata"]["why"] = json!(self.why);
        if let Some(tool) = &self.barred_tool {
            case["metadata"]["barred_tool"] = json!(tool);
        }
        if !self.rules.is_empty() {
            case["metadata"]["rules"] = json!(self.rules);
        }
    }
}

/// Lists the roles of a case's `user`.
pub(crate) fn roles_of(user: &Value) -> Vec<String> {
    let roles = user["roles"].as_array().into_iter().flatten();
    roles
        .filter_map(|role| role.as_str().map(str::to_owned))
        .collect()
}
