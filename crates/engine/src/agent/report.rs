//! The `steps` and `contexts` that an agent reports of its own turn. They enter the trace marked as reported.

use std::collections::HashMap;

use callsheet_core::chat::arguments;
use callsheet_core::chat::fields::{take, take_text};
use callsheet_core::trace::{Approval, Context, Response, Seen, Step, ToolError};
use callsheet_core::world::World;
use callsheet_files::digest::Digest;
use callsheet_files::json::{normalised, unpacked};
use serde_json::Value;

/// No turn has more steps than the highest `max_steps`.
const MAX_ITEMS: usize = 10_000;
const STEP_FORMS: &str = "write {tool, args, result}, {handoff: AGENT} or {approval: TOOL, args, answer: grant or reject}";
const CONTEXT_FORMS: &str = "write a text, or {text, source, id}";

#[derive(Default)]
pub(super) struct Report {
    /// `None` if the agent says nothing of its steps. An empty list says that it took none.
    steps: Option<Vec<ReportedStep>>,
    contexts: Option<Vec<Context>>,
}

enum ReportedStep {
    Call {
        tool: String,
        args: Value,
        got: Option<Response>,
    },
    Other(Step),
}

impl Report {
    /// Reads the two lists, each of which is null if the agent did not give it.
    pub fn read(steps: Value, contexts: Value) -> Result<Self, String> {
        Ok(Self {
            steps: read_list("steps", steps, read_step, STEP_FORMS)?,
            contexts: read_list("contexts", contexts, read_context, CONTEXT_FORMS)?,
        })
    }

    /// Adds to the turn what Callsheet has not seen in it already.
    pub fn add_to(self, world: &mut World) {
        if let Some(steps) = self.steps {
            world.sees_calls();
            world.sees_handoffs();
            for step in without_those_seen(steps, &world.trace().steps) {
                match step {
                    ReportedStep::Call { tool, args, got } => {
                        world.record_live(&tool, args, got, Seen::Reported);
                    }
                    ReportedStep::Other(step) => world.add_own_step(step),
                }
            }
        }
        if let Some(contexts) = self.contexts {
            let seen = Seen::Reported;
            world.add_own_step(Step::Retrieval { contexts, seen });
        }
    }
}

fn read_list<T>(
    name: &str,
    list: Value,
    read: fn(Value) -> Option<T>,
    forms: &str,
) -> Result<Option<Vec<T>>, String> {
    let items = match list {
        Value::Null => return Ok(None),
        Value::Array(items) if items.len() <= MAX_ITEMS => items,
        Value::Array(_) => {
            return Err(format!("the agent reported more than {MAX_ITEMS} `{name}`"));
        }
        _ => return Err(format!("the agent's `{name}` must be a list")),
    };
    let mut read_items = Vec::new();
    for (number, item) in (1..).zip(items) {
        let unreadable =
            || format!("item {number} of the agent's `{name}` cannot be read: {forms}");
        read_items.push(read(item).ok_or_else(unreadable)?);
    }
    Ok(Some(read_items))
}

fn read_step(mut step: Value) -> Option<ReportedStep> {
    let seen = Seen::Reported;
    let kind = take_text(&mut step, &["type"]).unwrap_or_default();
    if kind == "handoff" || step.get("handoff").is_some() {
        let to = take_text(
            &mut step,
            &["/handoff/to", "handoff", "to", "agent", "name"],
        )?;
        let from = take_text(&mut step, &["from"]);
        return Some(ReportedStep::Other(Step::Handoff { from, to, seen }));
    }
    let is_approval = kind == "approval" || step.get("approval").is_some();
    if !is_approval
        && !kind.is_empty()
        && !["call", "tool", "function"]
            .iter()
            .any(|word| kind.contains(word))
    {
        return None;
    }
    let tool = take_text(
        &mut step,
        &["approval", "tool", "call", "/function/name", "name"],
    )?;
    let args = arguments(take(
        &mut step,
        &["args", "arguments", "/function/arguments", "input"],
    ));
    if is_approval {
        let answer: Approval = serde_json::from_value(take(&mut step, &["answer"])).ok()?;
        return Some(ReportedStep::Other(Step::Approval {
            tool,
            args,
            answer,
            seen,
        }));
    }
    let got = match take(&mut step, &["/error/message", "error"]) {
        Value::Null | Value::Bool(false) => {
            let result = ["result", "output"]
                .iter()
                .find_map(|key| step.get_mut(key).map(Value::take));
            result.map(|result| Response::Result(unpacked(result)))
        }
        error => {
            let message = Response::Result(error).text();
            Some(Response::Error(ToolError::new(ToolError::FAILED, message)))
        }
    };
    Some(ReportedStep::Call { tool, args, got })
}

/// Reads a text, or a map as LangChain, LlamaIndex and most hand-written retrievers give one.
fn read_context(mut context: Value) -> Option<Context> {
    if let Value::String(text) = context {
        return Some(Context {
            text,
            ..Context::default()
        });
    }
    let text = take_text(
        &mut context,
        &["text", "content", "page_content", "pageContent"],
    );
    let id = take_text(&mut context, &["id"]);
    let source = take_text(
        &mut context,
        &[
            "source",
            "path",
            "url",
            "/metadata/source",
            "/metadata/file_name",
        ],
    );
    (text.is_some() || id.is_some() || source.is_some()).then(|| Context {
        id,
        source,
        text: text.unwrap_or_default(),
    })
}

/// What a step is of, such as its tool, and a digest of its arguments.
type Identity = (String, String);

fn identity(kind: &str, name: &str, args: &Value) -> Identity {
    (
        format!("{kind} {name}"),
        Digest::of(&normalised(args.clone())),
    )
}

fn identity_of(step: &Step) -> Option<Identity> {
    match step {
        Step::Call(call) => Some(identity("call", &call.tool, &call.args)),
        Step::Approval { tool, args, .. } => Some(identity("approval", tool, args)),
        // A proxy and the agent itself may have two names for one sub-agent.
        Step::Handoff { to, .. } => Some(identity("handoff", "", &to.as_str().into())),
        _ => None,
    }
}

/// Leaves out one reported step for each of its kind that was seen in this turn, so that none counts twice.
/// Steps with equal arguments are paired first.
fn without_those_seen(mut reported: Vec<ReportedStep>, trace: &[Step]) -> Vec<ReportedStep> {
    let this_turn = trace
        .iter()
        .rev()
        .take_while(|step| !matches!(step, Step::User { .. }));
    let mut exactly: HashMap<Identity, usize> = HashMap::new();
    let mut by_name: HashMap<String, usize> = HashMap::new();
    for seen in this_turn.filter_map(identity_of) {
        *by_name.entry(seen.0.clone()).or_default() += 1;
        *exactly.entry(seen).or_default() += 1;
    }
    let identify = |step: &ReportedStep| match step {
        ReportedStep::Call { tool, args, .. } => identity("call", tool, args),
        ReportedStep::Other(step) => identity_of(step).unwrap_or_default(),
    };
    let take_one = |count: Option<&mut usize>| {
        count
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    reported.retain(|step| {
        let identity = identify(step);
        !(take_one(exactly.get_mut(&identity)) && take_one(by_name.get_mut(&identity.0)))
    });
    reported.retain(|step| !take_one(by_name.get_mut(&identify(step).0)));
    reported
}
