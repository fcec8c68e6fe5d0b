//! What a span did, by the attributes of OpenTelemetry GenAI, OpenInference, OpenLLMetry and Google's ADK.

use std::collections::BTreeMap;

use callsheet_core::model::ToolContract;
use callsheet_files::json::normalised;
use serde_json::{Map, Value, json};

use super::{list, messages, take, take_text, unpacked};
use crate::{Conversation, Event, ObservedCall};

/// No message nests deeper than this.
const MAX_KEY_STEPS: usize = 12;

pub(super) struct Span {
    pub id: Option<String>,
    pub parent: Option<String>,
    /// The library that made it.
    pub scope: Option<String>,
    pub time: (u64, u64),
    pub activity: Activity,
}

pub(super) struct Activity {
    pub kind: Kind,
    pub seen: Box<Conversation>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Model,
    /// Its one event is the call.
    Tool,
    /// An agent or a chain, which may know what the user said and was told.
    Other,
}

impl Activity {
    pub fn read(
        name: &str,
        attributes: Map<String, Value>,
        events: Vec<(String, Map<String, Value>)>,
    ) -> Self {
        let mut attributes = Value::Object(attributes);
        let mut seen = Box::new(Conversation {
            session: take_text(&mut attributes, &["gen_ai.conversation.id", "session.id"]),
            case: take_text(&mut attributes, &["callsheet.case"]),
            ..Conversation::default()
        });
        let operation = [
            "openinference.span.kind",
            "gen_ai.operation.name",
            "traceloop.span.kind",
        ];
        let operation = take_text(&mut attributes, &operation)
            .unwrap_or_default()
            .to_lowercase();
        let kind = match &*operation {
            "tool" | "execute_tool" => Kind::Tool,
            "" if name.starts_with("execute_tool ") => Kind::Tool,
            "" | "llm" | "chat" | "generate_content" | "text_completion" => Kind::Model,
            _ => Kind::Other,
        };
        match &*operation {
            _ if kind == Kind::Tool => read_tool(name, &mut attributes, &mut seen),
            "embedding" | "embeddings" | "retriever" | "retrieval" | "reranker" | "guardrail"
            | "evaluator" | "prompt" => {}
            _ => read_messages(&mut attributes, events, &mut seen, kind == Kind::Other),
        }
        if let Value::Object(rest) = &mut attributes {
            rest.retain(|key, value| !value.is_null() && !key.starts_with("gcp.vertex.agent.llm_"));
        }
        seen.context.push(attributes);
        Self { kind, seen }
    }
}

fn read_tool(span_name: &str, attributes: &mut Value, seen: &mut Conversation) {
    let tool = take_text(
        attributes,
        &["gen_ai.tool.name", "tool.name", "traceloop.entity.name"],
    )
    .unwrap_or_else(|| span_name.trim_start_matches("execute_tool ").to_owned());
    // The ADK adds a span that sums up calls made side by side.
    if tool.starts_with("(merged") {
        return;
    }
    read_decorated_call(attributes);
    let args = unpacked(take(
        attributes,
        &[
            "gen_ai.tool.call.arguments",
            "gcp.vertex.agent.tool_call_args",
            "input.value",
        ],
    ));
    let result = [
        "gen_ai.tool.call.result",
        "gcp.vertex.agent.tool_response",
        "output.value",
        "otel.status_description",
    ];
    seen.tools.push(ToolContract {
        name: tool.clone(),
        description: take_text(attributes, &["gen_ai.tool.description", "tool.description"])
            .unwrap_or_default(),
        // In OpenInference this is the tool's schema, not the call's arguments.
        parameters: unpacked(take(attributes, &["tool.parameters"])),
    });
    let args = match args {
        Value::Object(_) => Some(normalised(args)),
        unreadable => {
            seen.context.push(unreadable);
            None
        }
    };
    seen.events.push(Event::Call(ObservedCall {
        id: take_text(
            attributes,
            &["gen_ai.tool.call.id", "tool_call.id", "tool.id"],
        ),
        result: messages::tool_result(take(attributes, &result)),
        tool,
        args,
    }));
}

/// OpenLLMetry's decorators record a Python call, in which positional arguments have no names.
fn read_decorated_call(attributes: &mut Value) {
    let mut input = unpacked(attributes["traceloop.entity.input"].clone());
    let Some(positional) = input["args"].as_array() else {
        return;
    };
    if positional.is_empty() && attributes["input.value"].is_null() {
        attributes["input.value"] = take(&mut input, &["kwargs"]);
    }
    if attributes["output.value"].is_null() {
        let output = take_text(attributes, &["traceloop.entity.output"]);
        attributes["output.value"] = output
            .map(|text| serde_json::from_str(&text).unwrap_or(Value::String(text)))
            .into();
    }
}

fn read_messages(
    attributes: &mut Value,
    events: Vec<(String, Map<String, Value>)>,
    seen: &mut Conversation,
    is_agent: bool,
) {
    let (mut input, mut output) = (Vec::new(), Vec::new());
    for (name, mut fields) in events {
        let role = name
            .strip_prefix("gen_ai.")
            .and_then(|name| name.strip_suffix(".message"));
        let mut message = || match fields.shift_remove("gen_ai.event.content").map(unpacked) {
            Some(body @ Value::Object(_)) => body,
            _ => std::mem::take(&mut fields)
                .into_iter()
                .map(|(key, field)| (key, unpacked_list(field)))
                .collect(),
        };
        match (role, attributes.as_object_mut()) {
            (Some(role), _) => {
                let mut message = message();
                message["role"] = role.into();
                input.push(message);
            }
            _ if name == "gen_ai.choice" => output.push(message()),
            (_, Some(attributes)) => attributes.extend(fields),
            _ => {}
        }
    }
    let mut request = unpacked(take(attributes, &["gcp.vertex.agent.llm_request"]));
    let mut response = unpacked(take(attributes, &["gcp.vertex.agent.llm_response"]));
    let mut side = |names: [&str; 3], from_events: Vec<Value>, from_adk: Value, plain: &str| {
        let plain = attributes
            .get(plain)
            .filter(|text| is_agent && unpacked((*text).clone()).is_string())
            .cloned();
        let found = names.map(|name| list(gather(attributes, name))).into_iter();
        found
            .chain([from_events, list(from_adk)])
            .find(|messages| !messages.is_empty())
            .unwrap_or(Vec::from_iter(plain))
    };
    let input = side(
        [
            "gen_ai.input.messages",
            "llm.input_messages",
            "gen_ai.prompt",
        ],
        input,
        take(&mut request, &["contents"]),
        "input.value",
    );
    let output = side(
        [
            "gen_ai.output.messages",
            "llm.output_messages",
            "gen_ai.completion",
        ],
        output,
        take(&mut response, &["content"]),
        "output.value",
    );
    let instructions = [
        unpacked(take(attributes, &["gen_ai.system_instructions"])),
        take(&mut request, &["/config/system_instruction"]),
    ];
    let messages = instructions
        .into_iter()
        .map(|content| (json!({"content": content}), "system"));
    // Several outputs are candidates for one answer.
    let messages = messages.chain(input.into_iter().map(|message| (message, "user")));
    for (message, role) in messages.chain(
        output
            .into_iter()
            .take(1)
            .map(|message| (message, "assistant")),
    ) {
        // One odd message is no reason to lose the other traces of its batch.
        seen.add_message(message, role).unwrap_or_default();
    }
    for name in [
        "gen_ai.tool.definitions",
        "llm.tools",
        "llm.request.functions",
    ] {
        seen.add_tools(messages::definitions(gather(attributes, name)));
    }
}

fn unpacked_list(field: Value) -> Value {
    Some(unpacked(field.clone()))
        .filter(|parts| parts[0].is_object())
        .unwrap_or(field)
}

/// Takes out the attribute `name`, or the list that was flattened into `name.0.key`.
fn gather(attributes: &mut Value, name: &str) -> Value {
    let whole = take(attributes, &[name]);
    let mut tree = Value::Null;
    for (key, value) in attributes.as_object_mut().into_iter().flatten() {
        let Some(path) = key
            .strip_prefix(name)
            .and_then(|path| path.strip_prefix('.'))
        else {
            continue;
        };
        if path.starts_with(|c: char| c.is_ascii_digit()) {
            let place = path
                .splitn(MAX_KEY_STEPS, '.')
                .fold(&mut tree, |node, step| {
                    if !node.is_object() {
                        *node = json!({});
                    }
                    &mut node[step]
                });
            *place = value.take();
        }
    }
    if tree.is_null() {
        whole
    } else {
        with_lists(tree)
    }
}

/// Maps whose keys are all numbers become lists.
fn with_lists(value: Value) -> Value {
    let Value::Object(fields) = value else {
        return value;
    };
    let is_list = !fields.is_empty() && fields.keys().all(|key| key.parse::<u32>().is_ok());
    let fields = fields
        .into_iter()
        .map(|(key, field)| (key, with_lists(field)));
    if !is_list {
        return fields.collect();
    }
    let sorted: BTreeMap<Option<u32>, Value> = fields
        .map(|(key, field)| (key.parse().ok(), field))
        .collect();
    sorted.into_values().collect()
}
