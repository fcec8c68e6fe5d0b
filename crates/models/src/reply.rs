//! What the model answered, whichever provider carried it.

use std::time::Duration;

use callsheet_core::model::Provider;
use callsheet_core::trace::Usage;
use genai::adapter::AdapterKind;
use genai::chat::{ChatResponse, ContentPart};
use serde_json::{Map, Value};

use super::failure::{Failure, Kind};
use super::{openai, request};

#[derive(Debug, Clone)]
pub struct Reply {
    /// What the model said, without its reasoning.
    pub text: String,
    pub calls: Vec<ToolRequest>,
    /// Cached and reasoning tokens included. `None` when the provider reported nothing.
    pub usage: Option<Usage>,
    /// Whether the reply hit the token limit.
    pub cut_off: bool,
    /// Of the attempt that answered, without waits.
    pub latency: Duration,
    /// The whole message, to hand back.
    pub(super) parts: Vec<ContentPart>,
}

/// A call that the model wants made.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolRequest {
    pub id: String,
    pub name: String,
    /// Arguments that are not JSON are kept as a string of what the model wrote.
    pub args: Value,
}

/// Where a protocol's response keeps what we read. Token counts are sums of the listed fields.
struct Layout {
    message: &'static str,
    stop_reason: &'static str,
    usage: &'static str,
    input: &'static [&'static str],
    output: &'static [&'static str],
}

fn layout(protocol: AdapterKind) -> Layout {
    match protocol {
        AdapterKind::Anthropic => Layout {
            message: "/content",
            stop_reason: "/stop_reason",
            usage: "usage",
            input: &[
                "input_tokens",
                "cache_read_input_tokens",
                "cache_creation_input_tokens",
            ],
            output: &["output_tokens"],
        },
        AdapterKind::Gemini => Layout {
            message: "/candidates/0",
            stop_reason: "/candidates/0/finishReason",
            usage: "usageMetadata",
            input: &["promptTokenCount", "toolUsePromptTokenCount"],
            output: &["candidatesTokenCount", "thoughtsTokenCount"],
        },
        AdapterKind::BedrockApi => Layout {
            message: "/output/message",
            stop_reason: "/stopReason",
            usage: "usage",
            input: &[
                "inputTokens",
                "cacheReadInputTokens",
                "cacheWriteInputTokens",
            ],
            output: &["outputTokens"],
        },
        _ => Layout {
            message: "/choices/0/message",
            stop_reason: "/choices/0/finish_reason",
            usage: "usage",
            input: &["prompt_tokens"],
            output: &["completion_tokens"],
        },
    }
}

const CUT_OFF: &[&str] = &[
    "length",
    "model_length",
    "max_tokens",
    "model_context_window_exceeded",
];
const MALFORMED: &[&str] = &[
    "malformed_function_call",
    "unexpected_tool_call",
    "too_many_tool_calls",
    "malformed_tool_use",
    "malformed_model_output",
];
const BROKE_OFF: &[&str] = &[
    "error",
    "abort",
    "insufficient_system_resource",
    "malformed_response",
];
const WITHHELD: &[&str] = &[
    "content_filter",
    "content_filtered",
    "guardrail_intervened",
    "refusal",
    "safety",
    "recitation",
    "blocklist",
    "prohibited_content",
    "spii",
    "language",
    "image_safety",
    "image_prohibited_content",
    "image_recitation",
    "other",
];

pub(super) fn read(
    provider: Provider,
    outcome: genai::Result<ChatResponse>,
    latency: Duration,
) -> Result<Reply, Failure> {
    let (body, parts) = match outcome {
        Ok(response) => (
            response.captured_raw_body.unwrap_or_default(),
            Some(response.content.into_parts()),
        ),
        Err(genai::Error::ChatResponseGeneration { response_body, .. }) => (*response_body, None),
        Err(error) => return Err(Failure::of_call(error)),
    };
    let protocol = request::protocol(provider);
    let layout = layout(protocol);
    let stop = body
        .pointer(layout.stop_reason)
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_lowercase();
    if MALFORMED.contains(&stop.as_str()) {
        return Err(Failure::new(Kind::Malformed, stop));
    }
    if stop == "missing_thought_signature" {
        return Err(Failure::new(Kind::Refused, stop));
    }
    let message = body
        .pointer(layout.message)
        .filter(|m| !m.is_null() && !BROKE_OFF.contains(&stop.as_str()));
    let parts = message.and_then(|m| {
        if protocol == AdapterKind::OpenAI {
            Some(openai::parts(m))
        } else {
            parts
        }
    });
    let mut parts = parts.ok_or_else(|| Failure::of_body_without_reply(&body))?;

    let (text, calls) = text_and_calls(&mut parts);
    if text.is_empty() && calls.is_empty() && WITHHELD.contains(&stop.as_str()) {
        return Err(Failure::new(Kind::Filtered, stop));
    }
    let (usage, cut_off) = (
        usage(&body[layout.usage], &layout),
        CUT_OFF.contains(&stop.as_str()),
    );
    Ok(Reply {
        text,
        calls,
        usage,
        cut_off,
        latency,
        parts,
    })
}

fn text_and_calls(parts: &mut [ContentPart]) -> (String, Vec<ToolRequest>) {
    let (mut text, mut calls) = (String::new(), Vec::new());
    for part in parts {
        match part {
            ContentPart::Text(piece) => text.push_str(piece),
            ContentPart::ToolCall(call) => {
                if call.fn_arguments.is_null() {
                    call.fn_arguments = Map::new().into();
                }
                let (id, name) = (call.call_id.clone(), call.fn_name.clone());
                calls.push(ToolRequest {
                    id,
                    name,
                    args: call.fn_arguments.clone(),
                });
            }
            _ => {}
        }
    }
    (without_thinking(text.trim()).to_owned(), calls)
}

/// Open models and Amazon Nova put their reasoning in tags at the start of the text.
fn without_thinking(text: &str) -> &str {
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>")] {
        if let Some(rest) = text.strip_prefix(open) {
            return rest
                .split_once(close)
                .map_or("", |(_, answer)| answer.trim_start());
        }
    }
    text
}

fn usage(counts: &Value, layout: &Layout) -> Option<Usage> {
    let sum = |fields: &[&str]| {
        fields
            .iter()
            .filter_map(|f| counts[*f].as_u64())
            .fold(0, u64::saturating_add)
    };
    let input_tokens = sum(layout.input);
    // Some compatible servers count reasoning only in the total.
    let output_tokens = sum(layout.output).max(sum(&["total_tokens"]).saturating_sub(input_tokens));
    Some(Usage {
        input_tokens,
        output_tokens,
    })
    .filter(|usage| usage.total() > 0)
}
