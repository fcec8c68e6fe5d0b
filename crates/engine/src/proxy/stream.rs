//! Joins the events of a streamed response into the body that it would have had without streaming.

use std::collections::{BTreeMap, BTreeSet};

use callsheet_core::chat::arguments;
use callsheet_models::observed::Wire;
use serde_json::{Map, Value, json};

use super::api::{copy_fields, items, text};
use super::hosted_calls::is_hosted_item;
use super::response::count_calls;

/// A streamed response as one body.
pub(super) struct Joined {
    pub body: Value,
    /// Whether the stream said that the reply is complete.
    pub is_complete: bool,
}

/// Whether the agent may have an event before the whole response is read. It must be of a known kind,
/// and neither be a part of a call nor end the reply.
pub(super) fn is_harmless(wire: Wire, event: &Value) -> bool {
    let goes_on = |choices: &Value, ending: &str| {
        let is_text = |choice: &Value| {
            let messages = [&choice["delta"], &choice["message"], &choice["content"]];
            text(&choice[ending]).is_empty() && messages.map(count_calls) == [0; 3]
        };
        choices.is_array() && items(choices).iter().all(is_text)
    };
    let kind = text(&event["type"]);
    match wire {
        Wire::Chat => goes_on(&event["choices"], "finish_reason"),
        Wire::Gemini => goes_on(&event["candidates"], "finishReason"),
        Wire::Anthropic => match kind {
            "message_start" => count_calls(&event["message"]) == 0,
            "content_block_start" => count_calls(&event["content_block"]) == 0,
            _ => matches!(kind, "content_block_delta" | "content_block_stop" | "ping"),
        },
        Wire::Responses => match kind.strip_prefix("response.").unwrap_or_default() {
            "created" | "queued" | "in_progress" => items(&event["response"]["output"]).is_empty(),
            "output_item.added" | "output_item.done" => count_calls(&event["item"]) == 0,
            other => ["output_text.", "content_part.", "reasoning", "refusal."]
                .iter()
                .any(|start| other.starts_with(start)),
        },
    }
}

/// Returns `None` if no event is in this API's format.
pub(super) fn join(wire: Wire, events: &[Value]) -> Option<Joined> {
    match wire {
        Wire::Chat => join_chat(events),
        Wire::Responses => join_responses(events),
        Wire::Anthropic => join_anthropic(events),
        Wire::Gemini => join_gemini(events),
    }
}

/// One choice of a chat completion, so far.
#[derive(Default)]
struct ChatChoice {
    content: String,
    calls: Vec<ChatCall>,
    /// Where in `calls` the next piece with each `index` belongs.
    positions: BTreeMap<Option<u64>, usize>,
    finish_reason: Value,
}

#[derive(Default)]
struct ChatCall {
    id: String,
    name: String,
    arguments: String,
}

fn join_chat(events: &[Value]) -> Option<Joined> {
    events.iter().find(|event| event["choices"].is_array())?;
    let mut body = Map::new();
    let mut choices: BTreeMap<u64, ChatChoice> = BTreeMap::new();
    for event in events {
        copy_fields(event, &["model", "usage", "service_tier"], &mut body);
        for piece in items(&event["choices"]) {
            let index = piece["index"].as_u64().unwrap_or(0);
            choices.entry(index).or_default().add(piece);
        }
    }
    let is_complete = choices
        .values()
        .any(|choice| !choice.finish_reason.is_null());
    let choices = choices.into_values().map(ChatChoice::into_json).collect();
    body.insert("choices".into(), choices);
    let body = body.into();
    Some(Joined { body, is_complete })
}

impl ChatChoice {
    fn add(&mut self, piece: &Value) {
        let delta = piece.get("delta").unwrap_or(&piece["message"]);
        self.content.push_str(text(&delta["content"]));
        if !text(&piece["finish_reason"]).is_empty() {
            self.finish_reason = piece["finish_reason"].clone();
        }
        for call in items(&delta["tool_calls"]) {
            let function = call.get("function").unwrap_or(&call["custom"]);
            self.add_to_call(call["index"].as_u64(), text(&call["id"]), function);
        }
        if !delta["function_call"].is_null() {
            self.add_to_call(None, "", &delta["function_call"]);
        }
        // A call in any other place has no name here, and so makes the response unreadable.
        let is_misplaced = !delta["tool_calls"].is_null() && !delta["tool_calls"].is_array();
        if is_misplaced {
            self.calls.push(ChatCall::default());
        }
    }

    fn add_to_call(&mut self, index: Option<u64>, id: &str, function: &Value) {
        let name = text(&function["name"]);
        // Some servers give every call the same index, or none, and tell them apart only by id.
        let continued = self.positions.get(&index).copied().filter(|position| {
            let call = &self.calls[*position];
            name.is_empty() || id.is_empty() || call.id.is_empty() || call.id == id
        });
        let position = continued.unwrap_or_else(|| {
            self.calls.push(ChatCall::default());
            self.calls.len() - 1
        });
        self.positions.insert(index, position);
        let call = &mut self.calls[position];
        if call.id.is_empty() {
            call.id = id.to_owned();
        }
        // Others repeat the name in every piece.
        if call.name != name {
            call.name.push_str(name);
        }
        match function.get("arguments").unwrap_or(&function["input"]) {
            Value::Null => {}
            Value::String(piece) => call.arguments.push_str(piece),
            parsed => call.arguments = parsed.to_string(),
        }
    }

    fn into_json(self) -> Value {
        let mut calls = Vec::new();
        for call in self.calls {
            let function = json!({"name": call.name, "arguments": call.arguments});
            calls.push(json!({"id": call.id, "function": function}));
        }
        let message = json!({"role": "assistant", "content": self.content, "tool_calls": calls});
        json!({"message": message, "finish_reason": self.finish_reason})
    }
}

fn join_responses(events: &[Value]) -> Option<Joined> {
    let mut known = events.iter();
    known.find(|event| text(&event["type"]).starts_with("response."))?;
    let mut body = json!({});
    let mut is_complete = false;
    let mut streamed = BTreeMap::new();
    for event in events {
        if event["response"].is_object() {
            body = event["response"].clone();
        }
        let item = &event["item"];
        if item.is_object() {
            let place = (event["output_index"].as_u64(), text(&item["call_id"]));
            streamed.insert(place, item);
        }
        is_complete |= matches!(
            text(&event["type"]),
            "response.completed" | "response.incomplete" | "response.failed" | "response.done"
        );
    }
    // Some SDKs act on the items as they come, and others on the last event's list, so both count.
    let mut output = items(&body["output"]).to_vec();
    let listed = output.len();
    let listed_ids: BTreeSet<String> = output.iter().map(|item| item["id"].to_string()).collect();
    for item in streamed.into_values() {
        let is_same = |other: &Value| {
            ["call_id", "name"]
                .iter()
                .all(|key| other[key] == item[key])
        };
        let is_unlisted_hosted_call =
            is_hosted_item(item) && !listed_ids.contains(&item["id"].to_string());
        if listed == 0
            || is_unlisted_hosted_call
            || count_calls(item) > 0 && !output[..listed].iter().any(is_same)
        {
            output.push(item.clone());
        }
    }
    body["output"] = output.into();
    Some(Joined { body, is_complete })
}

fn join_anthropic(events: &[Value]) -> Option<Joined> {
    let start = events
        .iter()
        .find(|event| event["type"] == "message_start")?;
    let mut body = start["message"].as_object()?.clone();
    let usage = start["message"]["usage"].as_object();
    let mut usage = usage.cloned().unwrap_or_default();
    let mut content = items(&start["message"]["content"]).to_vec();
    // The text or JSON that has come for each block, and the block's place in `content`.
    let mut pieces: BTreeMap<Option<u64>, (usize, String)> = BTreeMap::new();
    let mut is_complete = false;
    for event in events {
        let (index, delta) = (event["index"].as_u64(), &event["delta"]);
        match text(&event["type"]) {
            "content_block_start" if event["content_block"].is_object() => {
                pieces.insert(index, (content.len(), String::new()));
                content.push(event["content_block"].clone());
            }
            "content_block_delta" => {
                let (_, written) = pieces.get_mut(&index)?;
                written.push_str(text(&delta["text"]));
                written.push_str(text(&delta["partial_json"]));
            }
            "message_delta" => {
                copy_fields(delta, &["stop_reason"], &mut body);
                for (name, count) in event["usage"].as_object().into_iter().flatten() {
                    if !count.is_null() {
                        usage.insert(name.clone(), count.clone());
                    }
                }
                is_complete = true;
            }
            "message_stop" => is_complete = true,
            _ => {}
        }
    }
    for (position, written) in pieces.into_values() {
        let block = &mut content[position];
        if block["type"] == "text" {
            block["text"] = format!("{}{written}", text(&block["text"])).into();
        } else if !written.is_empty() {
            block["input"] = arguments(written.into());
        }
    }
    body.insert("content".into(), content.into());
    body.insert("usage".into(), usage.into());
    let body = body.into();
    Some(Joined { body, is_complete })
}

fn join_gemini(events: &[Value]) -> Option<Joined> {
    let mut body = Map::new();
    let mut candidates: BTreeMap<u64, (Map<String, Value>, Vec<Value>)> = BTreeMap::new();
    let mut is_complete = false;
    for event in events {
        let fields = ["modelVersion", "usageMetadata", "promptFeedback"];
        copy_fields(event, &fields, &mut body);
        is_complete |= !event["promptFeedback"]["blockReason"].is_null();
        for piece in items(&event["candidates"]) {
            let index = piece["index"].as_u64().unwrap_or(0);
            let (candidate, parts) = candidates.entry(index).or_default();
            copy_fields(piece, &["finishReason"], candidate);
            for name in ["groundingMetadata", "urlContextMetadata"] {
                extend_lists(&piece[name], candidate.entry(name).or_insert(Value::Null));
            }
            parts.extend_from_slice(items(&piece["content"]["parts"]));
            is_complete |= !piece["finishReason"].is_null();
        }
    }
    if candidates.is_empty() && !is_complete {
        return None;
    }
    let mut joined = Vec::new();
    for (mut candidate, parts) in candidates.into_values() {
        candidate.insert("content".into(), json!({"role": "model", "parts": parts}));
        joined.push(candidate);
    }
    body.insert("candidates".into(), json!(joined));
    let body = body.into();
    Some(Joined { body, is_complete })
}

/// Adds each list in the map `from` to the one of the same name in `to`.
fn extend_lists(from: &Value, to: &mut Value) {
    for (name, list) in from.as_object().into_iter().flatten() {
        match &mut to[name] {
            Value::Array(known) => known.extend_from_slice(items(list)),
            other => *other = list.clone(),
        }
    }
}
