//! Messages and tool definitions, as OpenAI, Anthropic, Gemini, OpenTelemetry and OpenInference spell them.

use callsheet_core::model::ToolContract;
use callsheet_files::json::normalised;
use callsheet_text::without_reasoning;
use serde_json::Value;

use super::{list, take, take_list, take_text, unpacked};
use crate::{Conversation, Event, ObservedCall};

const CALL_ID: &[&str] = &["tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"];

pub(super) fn is_message(value: &Value) -> bool {
    value["role"].is_string()
        && ["content", "parts", "tool_calls"]
            .iter()
            .any(|key| value.get(key).is_some())
}

impl Conversation {
    /// `role` is that of a message which names none.
    pub(super) fn add_message(&mut self, message: Value, role: &str) -> Result<(), &'static str> {
        let mut message = match message {
            Value::String(text) => Value::from_iter([("content", text)]),
            Value::Object(_) if message["message"].is_object() => {
                take(&mut { message }, &["message"])
            }
            Value::Object(_) => message,
            _ => return Err("a message must be an object with a `role`"),
        };
        // OpenAI's Responses API has calls and results beside the messages.
        if message["role"].is_null()
            && message["type"]
                .as_str()
                .is_some_and(|kind| kind != "message")
        {
            let mut calls = Vec::new();
            self.add_part(message, &mut Vec::new(), &mut calls);
            self.events.extend(calls.into_iter().map(Event::Call));
            return Ok(());
        }
        let role = take_text(&mut message, &["role"])
            .map_or(role.to_owned(), |role| role.trim().to_lowercase());
        let content = take(&mut message, &["content", "parts", "contents", "refusal"]);
        let is_result = |part: &Value| {
            part["type"] == "tool_call_response" || part.get("function_response").is_some()
        };
        if matches!(&*role, "tool" | "function")
            && !content
                .as_array()
                .is_some_and(|parts| parts.iter().any(is_result))
        {
            self.add_result(take_text(&mut message, CALL_ID), content);
            return Ok(());
        }

        let (mut texts, mut calls) = (Vec::new(), Vec::new());
        match content {
            Value::Array(parts) => parts
                .into_iter()
                .for_each(|part| self.add_part(part, &mut texts, &mut calls)),
            part => self.add_part(part, &mut texts, &mut calls),
        }
        calls.extend(
            take_list(&mut message, &["tool_calls", "toolCalls", "function_call"])
                .into_iter()
                .filter_map(call),
        );
        // OpenInference's spelling of `function_call`.
        let legacy = [
            ("name", "function_call_name"),
            ("arguments", "function_call_arguments_json"),
        ];
        calls.extend(call(Value::from_iter(
            legacy.map(|(key, name)| (key, take(&mut message, &[name]))),
        )));
        let text = texts.join("\n");
        let said = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        match &*role {
            "system" | "developer" => self.instructions = self.instructions.take().or(said(&text)),
            "user" | "human" => {
                self.events.extend(said(&text).map(Event::User));
                self.context.extend(
                    take_text(&mut message, &["name"])
                        .map(|name| Value::from_iter([("user_name", name)])),
                );
            }
            "assistant" | "model" | "ai" | "agent" => {
                let kind = if calls.is_empty() {
                    Event::Reply
                } else {
                    Event::Aside
                };
                self.events
                    .extend(said(&without_reasoning(&text)).map(kind));
                self.events.extend(calls.into_iter().map(Event::Call));
            }
            "tool" | "function" => {}
            _ => {
                return Err(
                    "a message's `role` must be system, developer, user, assistant or tool",
                );
            }
        }
        Ok(())
    }

    /// Images, audio, files and reasoning are left out.
    fn add_part(
        &mut self,
        mut part: Value,
        texts: &mut Vec<String>,
        calls: &mut Vec<ObservedCall>,
    ) {
        if let Value::String(text) = part {
            return texts.push(text);
        }
        if let inner @ Value::Object(_) = take(&mut part, &["message_content"]) {
            part = inner;
        }
        calls.extend(call(take(&mut part, &["function_call", "functionCall"])));
        if let mut response @ Value::Object(_) =
            take(&mut part, &["function_response", "functionResponse"])
        {
            self.add_result(
                take_text(&mut response, CALL_ID),
                take(&mut response, &["response"]),
            );
        }
        match take_text(&mut part, &["type"]).as_deref() {
            Some("tool_call" | "tool_use" | "function_call") => calls.extend(call(part)),
            Some("tool_call_response" | "tool_result" | "function_call_output") => {
                let result = take(&mut part, &["response", "result", "content", "output"]);
                self.add_result(take_text(&mut part, CALL_ID), result);
            }
            None | Some("text" | "input_text" | "output_text" | "refusal")
                if part["thought"] != true =>
            {
                texts.extend(take_text(&mut part, &["text", "content", "refusal"]))
            }
            _ => {}
        }
    }

    /// A result belongs to the latest unanswered call with its id; with no id, to the first of those waiting.
    fn add_result(&mut self, id: Option<String>, result: Value) {
        let result = tool_result(result);
        let turn = self
            .events
            .iter_mut()
            .rev()
            .take_while(|event| !event.is_reply());
        let mut waiting = turn.filter_map(|event| match event {
            Event::Call(call) if call.result.is_none() => Some(call),
            _ => None,
        });
        let call = match id {
            Some(_) => waiting.find(|call| call.id == id || call.id.is_none()),
            None => waiting.last(),
        };
        match call {
            Some(call) => call.result = result,
            None => self.events.push(Event::Call(ObservedCall {
                id,
                result,
                ..Default::default()
            })),
        }
    }
}

fn call(mut call: Value) -> Option<ObservedCall> {
    if call["tool_call"].is_object() {
        call = take(&mut call, &["tool_call"]);
    }
    let args = match take(
        &mut call,
        &["/function/arguments", "arguments", "args", "input"],
    ) {
        Value::Null => None,
        written => Some(normalised(callsheet_core::transcript::arguments(written))),
    };
    let tool = take_text(&mut call, &["/function/name", "name"])?;
    Some(ObservedCall {
        id: take_text(&mut call, CALL_ID),
        tool,
        args,
        result: None,
    })
}

pub(super) fn tool_result(result: Value) -> Option<Value> {
    let is_text = |part: &Value| part["type"] == "text" && part["text"].is_string();
    match result {
        Value::Null => None,
        Value::Array(parts) if !parts.is_empty() && parts.iter().all(is_text) => {
            let texts: Vec<&str> = parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect();
            Some(unpacked(texts.join("\n").into()))
        }
        result => Some(unpacked(normalised(result))),
    }
}

pub(super) fn definitions(tools: Value) -> Vec<ToolContract> {
    let definition = |mut tool: Value| {
        // OpenInference's own attributes come before what the provider's definition says.
        let name = take_text(&mut tool, &["/tool/name"]);
        let description = take_text(&mut tool, &["/tool/description"]);
        if let schema @ (Value::Object(_) | Value::String(_)) =
            take(&mut tool, &["/tool/json_schema"])
        {
            tool = schema;
        }
        tool = unpacked(tool);
        if tool["type"] == "object" {
            tool = Value::from_iter([("parameters", tool)]);
        }
        Some(ToolContract {
            name: name.or_else(|| take_text(&mut tool, &["/function/name", "name"]))?,
            description: description
                .or_else(|| take_text(&mut tool, &["/function/description", "description"]))
                .unwrap_or_default(),
            parameters: unpacked(take(
                &mut tool,
                &["/function/parameters", "parameters", "input_schema"],
            )),
        })
    };
    list(tools).into_iter().filter_map(definition).collect()
}
