//! What a span did, by the attributes of OpenTelemetry GenAI, OpenInference, OpenLLMetry and Google's ADK.

use std::collections::BTreeMap;

use callsheet_core::chat::fields::{list, take, take_text};
use callsheet_core::model::ToolContract;
use callsheet_files::json::{normalised, unpacked};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{messages, tools};
use crate::conversation::{Conversation, Event, ObservedCall};

/// No message nests deeper than this.
const MAX_KEY_STEPS: usize = 12;

/// One span of a trace, whatever format it was exported in.
#[derive(Serialize, Deserialize)]
pub(crate) struct Span {
    pub id: Option<String>,
    pub parent: Option<String>,
    /// The library that made it.
    pub scope: Option<String>,
    /// Its start and its end, in nanoseconds since 1970.
    pub time: (u64, u64),
    pub activity: Activity,
}

/// What a span did.
#[derive(Serialize, Deserialize)]
pub(crate) struct Activity {
    pub kind: SpanKind,
    /// As much of the conversation as the span shows.
    pub seen: Box<Conversation>,
}

/// The name and the attributes of an event in a span.
type NamedEvent = (String, Map<String, Value>);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SpanKind {
    /// A request to a model.
    Model,
    /// A tool's run. Its one event is the call.
    Tool,
    /// An agent or a chain, which may know what the user said and was told.
    Other,
}

impl Activity {
    pub fn read(name: &str, attributes: Map<String, Value>, events: Vec<NamedEvent>) -> Self {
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
            "tool" | "execute_tool" => SpanKind::Tool,
            "" if name.starts_with("execute_tool ") => SpanKind::Tool,
            "" | "llm" | "chat" | "generate_content" | "text_completion" => SpanKind::Model,
            _ => SpanKind::Other,
        };
        match &*operation {
            _ if kind == SpanKind::Tool => read_tool(name, &mut attributes, &mut seen),
            "embedding" | "embeddings" | "retriever" | "retrieval" | "reranker" | "guardrail"
            | "evaluator" | "prompt" => {}
            _ => read_messages(&mut attributes, events, &mut seen, kind == SpanKind::Other),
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

/// Where the tracing libraries put the messages on one side of a request to a model.
struct MessageAttributes {
    lists: [&'static str; 3],
    /// An agent's span may hold only the plain text.
    plain: &'static str,
}

const INPUT: MessageAttributes = MessageAttributes {
    lists: [
        "gen_ai.input.messages",
        "llm.input_messages",
        "gen_ai.prompt",
    ],
    plain: "input.value",
};
const OUTPUT: MessageAttributes = MessageAttributes {
    lists: [
        "gen_ai.output.messages",
        "llm.output_messages",
        "gen_ai.completion",
    ],
    plain: "output.value",
};

impl MessageAttributes {
    /// Takes out the messages from the first place that has any.
    fn take(
        &self,
        attributes: &mut Value,
        from_events: Vec<Value>,
        from_adk: Value,
        is_agent: bool,
    ) -> Vec<Value> {
        let lists = self.lists.map(|name| list(gather(attributes, name)));
        for messages in lists.into_iter().chain([from_events, list(from_adk)]) {
            if !messages.is_empty() {
                return messages;
            }
        }
        match attributes.get(self.plain) {
            Some(text) if is_agent && unpacked(text.clone()).is_string() => vec![text.clone()],
            _ => Vec::new(),
        }
    }
}

/// The message that an event holds, either as one JSON text or field by field.
fn event_message(mut fields: Map<String, Value>) -> Value {
    match fields.shift_remove("gen_ai.event.content").map(unpacked) {
        Some(body @ Value::Object(_)) => body,
        _ => fields
            .into_iter()
            .map(|(key, field)| (key, unpacked_list(field)))
            .collect(),
    }
}

fn read_messages(
    attributes: &mut Value,
    events: Vec<NamedEvent>,
    seen: &mut Conversation,
    is_agent: bool,
) {
    let mut input = Vec::new();
    let mut output = Vec::new();
    for (name, fields) in events {
        let role = name
            .strip_prefix("gen_ai.")
            .and_then(|name| name.strip_suffix(".message"));
        if let Some(role) = role {
            let mut message = event_message(fields);
            message["role"] = role.into();
            input.push(message);
        } else if name == "gen_ai.choice" {
            output.push(event_message(fields));
        } else if let Some(attributes) = attributes.as_object_mut() {
            attributes.extend(fields);
        }
    }
    let mut request = unpacked(take(attributes, &["gcp.vertex.agent.llm_request"]));
    let mut response = unpacked(take(attributes, &["gcp.vertex.agent.llm_response"]));
    let input = INPUT.take(
        attributes,
        input,
        take(&mut request, &["contents"]),
        is_agent,
    );
    let output = OUTPUT.take(
        attributes,
        output,
        take(&mut response, &["content"]),
        is_agent,
    );
    let instructions = [
        unpacked(take(attributes, &["gen_ai.system_instructions"])),
        take(&mut request, &["/config/system_instruction"]),
    ];
    let instructions = instructions.map(|content| (json!({"content": content}), "system"));
    let input = input.into_iter().map(|message| (message, "user"));
    // Several outputs are candidates for one answer.
    let answer = output.into_iter().next().map(|first| (first, "assistant"));
    for (message, role) in instructions.into_iter().chain(input).chain(answer) {
        // One odd message is no reason to lose the other traces of its batch.
        seen.add_message(message, role).unwrap_or_default();
    }
    for name in [
        "gen_ai.tool.definitions",
        "llm.tools",
        "llm.request.functions",
    ] {
        seen.add_tools(tools::definitions(gather(attributes, name)));
    }
}

/// The list of objects that a field holds as JSON text, or else the field as it is.
fn unpacked_list(field: Value) -> Value {
    let parts = unpacked(field.clone());
    if parts[0].is_object() { parts } else { field }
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
            let mut place = &mut tree;
            for step in path.splitn(MAX_KEY_STEPS, '.') {
                if !place.is_object() {
                    *place = json!({});
                }
                place = &mut place[step];
            }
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
