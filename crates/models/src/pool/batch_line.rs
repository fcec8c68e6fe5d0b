//! One line of a Batch file, in each provider's own format: a request going out, or its result coming in.

use std::time::Duration;

use callsheet_core::model::{Api, Provider};
use callsheet_files::digest::Digest;
use callsheet_files::redact::hide_keys;
use serde_json::{Value, json};

use super::answer::Answer;
use super::request::Request;
use crate::conversation::{Conversation, SCHEMA_INSTRUCTION, with_schema_instruction};
use crate::failure::FailureKind;
use crate::network::error_message;
use crate::protocol::SCHEMA_NAME;
use crate::protocol::{self, ChatRequest, Dialect, responses};
use crate::reply::Response;

/// Anthropic's limit, which is the strictest.
const MAX_ID_LENGTH: usize = 64;

/// A line of a result file: the answer, or why there is none.
pub type BatchResult = Result<Answer, String>;

/// Returns the id that a request has in a Batch file. It is the request's own, if every provider takes that.
pub(super) fn id_in_file(id: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if (1..=MAX_ID_LENGTH).contains(&id.len()) && id.chars().all(is_allowed) {
        id.to_owned()
    } else {
        Digest::of_text(id)
    }
}

pub(super) fn request_line(request: &Request) -> Value {
    let id = id_in_file(&request.id);
    let is_responses = request.model.api == Some(Api::Responses);
    let body = request_body(request, is_responses);
    match request.model.provider {
        Provider::Anthropic => json!({"custom_id": id, "params": body}),
        Provider::Gemini => json!({"key": id, "request": body}),
        Provider::Bedrock => json!({"recordId": id, "modelInput": body}),
        Provider::OpenAi | Provider::Azure | Provider::Ollama => {
            let url = if is_responses {
                "/v1/responses"
            } else {
                "/v1/chat/completions"
            };
            json!({"custom_id": id, "method": "POST", "url": url, "body": body})
        }
    }
}

/// The body is that of a live call, without what is about the connection.
fn request_body(request: &Request, is_responses: bool) -> Value {
    let protocol = protocol::of(request.model.provider);
    let (system, schema) = if protocol.takes_schema() {
        (request.system.clone(), Some(&request.schema))
    } else {
        (
            with_schema_instruction(&request.system, &request.schema),
            None,
        )
    };
    // A file is passed around, so it must hold no key, even one that stood in the user's own documents.
    let conversation = Conversation::of_question(&system, &hide_keys(&request.prompt, &[]));
    let dialect = Dialect {
        protocol,
        is_responses,
    };
    let text = dialect.request_body(&ChatRequest {
        spec: &request.model,
        conversation: &conversation,
        schema,
        is_own_host: true,
    });
    let mut body = serde_json::from_str(&text).unwrap_or_default();
    if let Value::Object(fields) = &mut body {
        fields.retain(|name, value| name != "stream" && !value.is_null());
    }
    body
}

/// Whether this is a request in any provider's format. Some providers repeat the request in its result.
pub(super) fn is_request(line: &Value) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| line.get(name).is_some());
    has_any(&["url", "params", "request", "modelInput"])
        && !has_any(&["response", "result", "modelOutput", "error", "status"])
}

/// Whether this is a line that [`request_line`] wrote, and not a request of the user's own.
pub(super) fn is_own_request(line: &Value) -> bool {
    let body = &line["body"];
    let bedrock_system = line["modelInput"]["system"][0]["text"].as_str();
    let has_own_mark = body["response_format"]["json_schema"]["name"] == SCHEMA_NAME
        || body["text"]["format"]["name"] == SCHEMA_NAME
        || line["params"]["output_config"]["format"].is_object()
        || line["request"]["generationConfig"]["responseJsonSchema"].is_object()
        || bedrock_system.is_some_and(|text| text.contains(SCHEMA_INSTRUCTION));
    is_request(line) && has_own_mark
}

pub(super) fn id_of_result(line: &Value) -> Option<&str> {
    ["custom_id", "key", "recordId"]
        .iter()
        .find_map(|name| line[name].as_str())
}

/// Reads a result by its own shape, whichever provider the model is named under: a gateway may have
/// answered in OpenAI's format. As with a live call, only a whole reply is an answer.
pub(super) fn read_result(line: &Value) -> BatchResult {
    let (body, response) = response_in(line);
    let reply = response.into_reply(body, "", Duration::ZERO);
    let reply = match reply.and_then(|reply| reply.unless_filtered()) {
        Ok(reply) => reply,
        Err(failure) if failure.kind == FailureKind::Filtered => {
            return Err("a content filter withheld the reply".to_owned());
        }
        Err(failure) => return Err(stated_cause(line).unwrap_or(&failure.detail).to_owned()),
    };
    Ok(Answer {
        model: reply.model,
        text: reply.text,
        cut_off: reply.cut_off,
        usage: reply.usage,
        cached_tokens: reply.cached_tokens,
    })
}

fn response_in(line: &Value) -> (&Value, Response) {
    let openai_body = &line["response"]["body"];
    let (provider, body) = if line.get("result").is_some() {
        (Provider::Anthropic, &line["result"]["message"])
    } else if line.get("recordId").is_some() {
        (Provider::Bedrock, &line["modelOutput"])
    } else if line.get("key").is_some() {
        (Provider::Gemini, &line["response"])
    } else if openai_body.get("output").is_some() {
        return (openai_body, responses::read_response(openai_body));
    } else {
        (Provider::OpenAi, openai_body)
    };
    (body, protocol::of(provider).read_response(body))
}

/// Finds what the line itself says about why its request failed.
fn stated_cause(line: &Value) -> Option<&str> {
    let result = &line["result"];
    let anthropic_outcome = result["type"].as_str().filter(|kind| *kind != "succeeded");
    [line, &line["status"], &result["error"]]
        .into_iter()
        .find_map(|part| error_message(part).filter(|message| !message.is_empty()))
        .or(line["error"]["errorMessage"].as_str())
        .or(anthropic_outcome)
}
