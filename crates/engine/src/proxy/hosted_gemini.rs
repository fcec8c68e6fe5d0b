//! Finds the calls of the tools that Gemini ran itself. Some are parts of its reply, and others are only in metadata.

use std::collections::HashSet;

use callsheet_core::chat::arguments;
use serde_json::{Value, json};

use super::api::{items, text};
use super::hosted_tools::offered_name;
use super::listener::{HostedCall, HostedResult, HostedStep, OfferedTool};

const SEARCH: &str = "googleSearch";
const CODE: &str = "codeExecution";
const URLS: &str = "urlContext";

pub(super) fn read_candidate(offered: &[OfferedTool], candidate: &Value) -> Vec<HostedStep> {
    let call = |own_type: &str, id: &Value, args: Value| {
        HostedStep::Call(HostedCall {
            id: text(id).to_owned(),
            tool: offered_name(offered, own_type),
            mcp_tool: None,
            args,
        })
    };
    let result = |id: &Value, result: HostedResult| HostedStep::Result {
        id: text(id).to_owned(),
        result,
    };
    let mut steps = Vec::new();
    // A request can ask for these calls as parts. The metadata then only repeats them.
    let mut in_parts = HashSet::new();
    for part in items(&candidate["content"]["parts"]) {
        if let code @ Value::Object(_) = &part["executableCode"] {
            let args = json!({"language": code["language"], "code": code["code"]});
            steps.push(call(CODE, &code["id"], args));
        }
        if let ran @ Value::Object(_) = &part["codeExecutionResult"] {
            steps.push(result(&ran["id"], result_of_code(ran)));
        }
        if let Some(own_type) = type_of(&part["toolCall"]) {
            let asked = &part["toolCall"];
            in_parts.insert(own_type);
            steps.push(call(
                own_type,
                &asked["id"],
                arguments(asked["args"].clone()),
            ));
        }
        if let answer @ Value::Object(_) = &part["toolResponse"] {
            steps.push(result(
                &answer["id"],
                HostedResult::Part(answer["response"].clone()),
            ));
        }
    }
    for (own_type, args, shown) in calls_in_metadata(candidate) {
        if !in_parts.contains(own_type) {
            steps.push(call(own_type, &Value::Null, args));
            steps.push(result(&Value::Null, HostedResult::Part(shown)));
        }
    }
    steps
}

fn type_of(tool_call: &Value) -> Option<&'static str> {
    match text(&tool_call["toolType"]) {
        "GOOGLE_SEARCH_WEB" | "GOOGLE_SEARCH_IMAGE" => Some(SEARCH),
        "URL_CONTEXT" => Some(URLS),
        _ => None,
    }
}

fn result_of_code(ran: &Value) -> HostedResult {
    let output = text(&ran["output"]);
    match text(&ran["outcome"]) {
        "" | "OUTCOME_OK" => HostedResult::Whole(output.into()),
        outcome => HostedResult::Failed(format!("{outcome}: {output}")),
    }
}

/// The type, the arguments and the shown result of one call for each query and each page.
fn calls_in_metadata(candidate: &Value) -> Vec<(&'static str, Value, Value)> {
    let grounding = &candidate["groundingMetadata"];
    let mut calls = Vec::new();
    // A stream may repeat its metadata.
    let mut known = HashSet::new();
    for name in ["webSearchQueries", "imageSearchQueries"] {
        for query in items(&grounding[name]) {
            if known.insert((name, text(query))) {
                calls.push((SEARCH, json!({"query": query}), Value::Null));
            }
        }
    }
    let pages = items(&candidate["urlContextMetadata"]["urlMetadata"]);
    let mut sources = Vec::new();
    for chunk in items(&grounding["groundingChunks"]) {
        if chunk["web"].is_object() && known.insert(("web", text(&chunk["web"]["uri"]))) {
            sources.push(&chunk["web"]);
        }
    }
    // Sources that no fetched page explains came from a search, even if its query is not given.
    if calls.is_empty() && pages.is_empty() && !sources.is_empty() {
        calls.push((SEARCH, json!({}), Value::Null));
    }
    // Nothing says which query found which source.
    if let Some((_, _, shown)) = calls.last_mut() {
        *shown = json!({"sources": sources});
    }
    for page in pages {
        if known.insert((URLS, text(&page["retrievedUrl"]))) {
            calls.push((URLS, json!({"url": page["retrievedUrl"]}), page.clone()));
        }
    }
    calls
}
