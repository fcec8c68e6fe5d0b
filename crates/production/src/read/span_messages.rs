//! The messages of a model's or an agent's span, under each tracing library's attributes.

use std::collections::BTreeMap;

use callsheet_core::chat::fields::{list, take};
use callsheet_core::chat::is_message;
use callsheet_files::json::whole;
use serde_json::{Map, Value, json};

use super::json::{is_broken, unpacked};
use super::tools;
use crate::conversation::Conversation;

/// No message nests deeper than this.
const MAX_KEY_STEPS: usize = 12;

/// The attributes that hold what a span was given, the most exact first.
const INPUT: &[&str] = &[
    "gen_ai.input.messages",
    "llm.input_messages",
    "gen_ai.prompt",
    "ai.prompt.messages",
    "ai.prompt",
    "gcp.vertex.agent.llm_request",
    "langfuse.observation.input",
];
const OUTPUT: &[&str] = &[
    "gen_ai.output.messages",
    "llm.output_messages",
    "gen_ai.completion",
    "gcp.vertex.agent.llm_response",
    "langfuse.observation.output",
];
const TOOLS: &[&str] = &[
    "gen_ai.tool.definitions",
    "llm.tools",
    "llm.request.functions",
    "ai.prompt.tools",
];
const FINISH_REASON: &[&str] = &[
    "gen_ai.response.finish_reasons",
    "llm.finish_reason",
    "ai.response.finishReason",
];

/// The name and the attributes of an event in a span.
pub(super) type NamedEvent = (String, Map<String, Value>);

/// Adds the messages of a request to a model. One odd message is noted as unread, and is no reason
/// to lose the other traces of its batch.
pub(super) fn read_model(attributes: &mut Value, events: Vec<NamedEvent>, seen: &mut Conversation) {
    let (mut input, mut output) = take_messages(attributes, events);
    // OpenInference has the whole bodies too. Its list of outputs lacks some of the Responses API's items.
    if input.is_null() {
        input = body(attributes, "input.value", "messages").unwrap_or_default();
    }
    if let Some(response) = body(attributes, "output.value", "output").filter(|_| !input.is_null())
    {
        output = response;
    } else if output.is_null() {
        output = body(attributes, "output.value", "choices").unwrap_or_default();
    }
    let settings = unpacked(attributes["llm.invocation_parameters"].clone());
    let asked_for = whole(&attributes["gen_ai.request.choice.count"]).or(whole(&settings["n"]));
    // Several outputs are the items of one answer, unless they are candidates for it.
    if let Value::Array(items) = &mut output {
        let is_choice =
            |item: &Value| item["finish_reason"].is_string() && item["parts"].is_array();
        if asked_for.is_some_and(|count| count > 1) || items.iter().all(is_choice) {
            items.truncate(1);
        }
    }
    let has_input = !input.is_null();
    add_exchange(attributes, input, output, seen);
    if has_input {
        seen.check_finish_reason(&take(attributes, FINISH_REASON));
    }
    if let Some(previous) = settings["previous_response_id"].as_str() {
        seen.previous_response = Some(previous.to_owned());
    }
}

/// The request or the response in an attribute, if it has a list under `key` that is not empty.
fn body(attributes: &Value, name: &str, key: &str) -> Option<Value> {
    let text = attributes[name]
        .as_str()
        .filter(|text| text.contains(&format!("\"{key}\"")))?;
    Some(unpacked(text.into())).filter(|body| body[key][0].is_object())
}

/// Adds what an agent or a chain was told and what it answered. These may be any values, and those
/// that are not messages are passed over.
pub(super) fn read_agent(attributes: &mut Value, events: Vec<NamedEvent>, seen: &mut Conversation) {
    let (mut input, mut output) = take_messages(attributes, events);
    for (side, name) in [(&mut input, "input.value"), (&mut output, "output.value")] {
        if side.is_null() {
            *side = unpacked(attributes[name].clone());
        }
        let is_list_of_others =
            side.is_array() && !is_message(&side[0]) && !side[0]["message"].is_object();
        if is_list_of_others || is_broken(side) {
            seen.context.push(side.take());
        }
    }
    // A graph returns its state, which has the whole conversation.
    if output["messages"].is_array() {
        input = output.take();
    }
    // Any other map is a structured reply.
    let is_wrapped = output["message"].is_object() || output["output"].is_string();
    if output.is_object() && !is_wrapped && !is_message(&output) && output["content"].is_null() {
        output = json!({"role": "assistant", "content": output.to_string()});
    }
    add_exchange(attributes, input, output, seen);
}

fn add_exchange(attributes: &mut Value, input: Value, output: Value, seen: &mut Conversation) {
    let instructions = take(attributes, &["gen_ai.system_instructions"]);
    seen.add_instructions(unpacked_list(instructions));
    seen.add_request(input).unwrap_or_default();
    seen.add_answer(output).unwrap_or_default();
    for name in TOOLS {
        seen.add_tools(tools::definitions(gather(attributes, name)));
    }
}

/// Takes out what the span was given and what it answered.
fn take_messages(attributes: &mut Value, events: Vec<NamedEvent>) -> (Value, Value) {
    let mut asked = Vec::new();
    let mut answer = None;
    for (name, fields) in events {
        let role = name
            .strip_prefix("gen_ai.")
            .and_then(|name| name.strip_suffix(".message"));
        if let Some(role) = role {
            let mut message = event_message(fields);
            message["role"] = role.into();
            asked.push(message);
        } else if name == "gen_ai.choice" {
            answer = answer.or(Some(event_message(fields)));
        } else if let Some(attributes) = attributes.as_object_mut() {
            attributes.extend(fields);
        }
    }
    let input = take_first(attributes, INPUT).or((!asked.is_empty()).then(|| asked.into()));
    let output = take_first(attributes, OUTPUT)
        .or(answer)
        .or_else(|| vercel_answer(attributes));
    (input.unwrap_or_default(), output.unwrap_or_default())
}

/// Takes out all of these attributes, and gives the first that holds anything.
fn take_first(attributes: &mut Value, names: &[&str]) -> Option<Value> {
    let mut first = None;
    for name in names {
        let value = gather(attributes, name);
        if first.is_none() {
            let value = unpacked(value);
            let is_empty = value.is_null() || value == json!([]) || value == json!({});
            first = (!is_empty).then_some(value);
        }
    }
    first
}

/// Vercel's SDK has an attribute for the text and one for the calls. It once called the response `result`.
fn vercel_answer(attributes: &mut Value) -> Option<Value> {
    let text = [
        "ai.response.text",
        "ai.response.object",
        "ai.result.text",
        "ai.result.object",
    ];
    let text = take(attributes, &text);
    let calls = unpacked(take(
        attributes,
        &["ai.response.toolCalls", "ai.result.toolCalls"],
    ));
    if text.is_null() && calls.is_null() {
        return None;
    }
    // The span around several steps has the last one's text, and the calls of those before it.
    let is_one_step = attributes["ai.operationId"]
        .as_str()
        .is_none_or(|id| id.contains(".do"));
    Some(if is_one_step {
        json!({"role": "assistant", "content": text, "tool_calls": list(calls)})
    } else {
        json!([{"role": "assistant", "tool_calls": calls}, {"role": "assistant", "content": text}])
    })
}

/// The message that an event holds, either as one JSON text or field by field.
fn event_message(mut fields: Map<String, Value>) -> Value {
    if let Some(body @ Value::Object(_)) = fields.shift_remove("gen_ai.event.content").map(unpacked)
    {
        return body;
    }
    // Strands has the content of an answer under `message`.
    if let Some(message) = fields.shift_remove("message") {
        let whole = unpacked(message.clone());
        if message.is_object() || is_message(&whole) {
            return whole;
        }
        fields.insert("content".into(), message);
    }
    fields
        .into_iter()
        .map(|(key, field)| (key, unpacked_list(field)))
        .collect()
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
