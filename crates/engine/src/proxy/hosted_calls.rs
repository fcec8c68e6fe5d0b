//! Finds the calls of the tools that the provider ran, and their results, in a whole response.

use callsheet_core::chat::arguments;
use callsheet_models::observed::Wire;
use serde_json::{Map, Value, json};

use super::api::{copy_fields, items, text};
use super::hosted_gemini::read_candidate;
use super::hosted_tools::offered_name;
use super::listener::{HostedCall, HostedResult, HostedStep, OfferedTool};
use super::response::count_calls;

pub(super) fn hosted_steps(wire: Wire, offered: &[OfferedTool], body: &Value) -> Vec<HostedStep> {
    let mut steps = Vec::new();
    match wire {
        Wire::Chat => {}
        Wire::Responses => {
            for item in items(&body["output"])
                .iter()
                .filter(|item| is_hosted_item(item))
            {
                let call = call_in_item(offered, item);
                let id = call.id.clone();
                steps.push(HostedStep::Call(call));
                steps.extend(result_in_item(item).map(|result| HostedStep::Result { id, result }));
            }
        }
        Wire::Anthropic => {
            for block in items(&body["content"]) {
                steps.extend(step_in_block(offered, block));
            }
        }
        Wire::Gemini => {
            for candidate in items(&body["candidates"]) {
                steps.extend(read_candidate(offered, candidate));
            }
        }
    }
    steps
}

/// Whether an item of the Responses API is a call that the agent is not asked to answer.
pub(super) fn is_hosted_item(item: &Value) -> bool {
    text(&item["type"]).ends_with("_call") && count_calls(item) == 0
}

fn call_in_item(offered: &[OfferedTool], item: &Value) -> HostedCall {
    let own_type = text(&item["type"]).trim_end_matches("_call");
    let mut call = HostedCall {
        id: text(&item["id"]).to_owned(),
        tool: offered_name(offered, own_type),
        mcp_tool: None,
        args: fields(item, &["queries", "code", "revised_prompt"]),
    };
    if own_type == "web_search" {
        call.args = fields(
            &item["action"],
            &["type", "query", "queries", "url", "pattern"],
        );
    } else if !item["arguments"].is_null() {
        call.args = arguments(item["arguments"].clone());
    }
    if own_type == "mcp" {
        call.tool = text(&item["server_label"]).to_owned();
        call.mcp_tool = Some(text(&item["name"]).to_owned());
    }
    call
}

/// Returns `None` if the call did not end.
fn result_in_item(item: &Value) -> Option<HostedResult> {
    match (&item["error"], text(&item["status"])) {
        (Value::Null, "" | "completed") => {}
        (Value::Null, "failed") => return Some(HostedResult::Failed("the call failed".into())),
        (Value::Null, _) => return None,
        (error, _) => return Some(failure(error)),
    }
    let result = match text(&item["type"]) {
        "web_search_call" => {
            let found = json!({"sources": item["action"]["sources"], "results": item["results"]});
            return Some(HostedResult::Part(fields(&found, &["sources", "results"])));
        }
        "file_search_call" => &item["results"],
        "code_interpreter_call" => &item["outputs"],
        "mcp_call" => &item["output"],
        _ => &Value::Null,
    };
    // Most results are left out unless the request has them in `include`.
    Some(match result {
        Value::Null => HostedResult::Part(Value::Null),
        result => HostedResult::Whole(result.clone()),
    })
}

/// Reads a block of Anthropic's.
fn step_in_block(offered: &[OfferedTool], block: &Value) -> Option<HostedStep> {
    let name = text(&block["name"]);
    let (tool, mcp_tool) = match text(&block["type"]) {
        "mcp_tool_use" => (
            text(&block["server_name"]).to_owned(),
            Some(name.to_owned()),
        ),
        // One offered tool gives both `bash_code_execution` and `text_editor_code_execution`.
        "server_tool_use" if name.ends_with("code_execution") => {
            (offered_name(offered, "code_execution"), None)
        }
        "server_tool_use" => (offered_name(offered, name), None),
        kind if kind.ends_with("_tool_result") => {
            return Some(HostedStep::Result {
                id: text(&block["tool_use_id"]).to_owned(),
                result: result_in_block(block),
            });
        }
        _ => return None,
    };
    Some(HostedStep::Call(HostedCall {
        id: text(&block["id"]).to_owned(),
        tool,
        mcp_tool,
        args: arguments(block["input"].clone()),
    }))
}

fn result_in_block(block: &Value) -> HostedResult {
    let mut content = block["content"].clone();
    let parts = items(&content);
    if !parts.is_empty() && parts.iter().all(|part| part["type"] == "text") {
        let texts: Vec<&str> = parts.iter().map(|part| text(&part["text"])).collect();
        content = texts.join("\n").into();
    }
    if block["is_error"] == true {
        return failure(&content);
    }
    if text(&content["type"]).ends_with("_error") {
        return failure(&content["error_code"]);
    }
    if remove_encoded(&mut content) {
        return HostedResult::Part(content);
    }
    HostedResult::Whole(content)
}

/// Removes what the model could read and a check cannot, and says whether there was any.
fn remove_encoded(value: &mut Value) -> bool {
    let mut found = false;
    match value {
        Value::Array(list) => {
            for item in list {
                found |= remove_encoded(item);
            }
        }
        Value::Object(map) => {
            let count = map.len();
            map.retain(|key, inner| !key.starts_with("encrypted_") && inner["type"] != "base64");
            found = map.len() < count;
            for inner in map.values_mut() {
                found |= remove_encoded(inner);
            }
        }
        _ => {}
    }
    found
}

fn failure(cause: &Value) -> HostedResult {
    HostedResult::Failed(
        cause
            .as_str()
            .map_or_else(|| cause.to_string(), str::to_owned),
    )
}

/// A map of those of these fields that are not null.
fn fields(from: &Value, names: &[&str]) -> Value {
    let mut map = Map::new();
    copy_fields(from, names, &mut map);
    map.into()
}
