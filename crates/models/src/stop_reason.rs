//! Why a model stopped writing.
//!
//! One list serves every protocol, because gateways pass on their provider's word in another protocol's field.

use serde_json::Value;

#[derive(Debug, Clone)]
pub(crate) struct StopReason {
    /// The provider's word, in lower case. It is empty if there was none.
    pub word: String,
    pub ending: Ending,
}

/// What a stop reason means for the reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    /// The reply reached a limit on tokens.
    CutOff,
    /// The model wrote a tool call that the provider could not parse.
    MalformedCall,
    /// The provider failed partway, and may not the next time.
    ServerFailed,
    /// A content filter stopped the reply.
    Filtered,
    /// The provider will not answer this request.
    Refused,
}

impl StopReason {
    pub fn read(field: &Value) -> Self {
        let word = field.as_str().unwrap_or_default().to_lowercase();
        let ending = match word.as_str() {
            "length" | "model_length" | "max_tokens" | "model_context_window_exceeded" => {
                Ending::CutOff
            }
            "malformed_function_call"
            | "unexpected_tool_call"
            | "too_many_tool_calls"
            | "malformed_tool_use"
            | "malformed_model_output" => Ending::MalformedCall,
            "error" | "abort" | "insufficient_system_resource" | "malformed_response" => {
                Ending::ServerFailed
            }
            "content_filter"
            | "content_filtered"
            | "guardrail_intervened"
            | "refusal"
            | "safety"
            | "recitation"
            | "blocklist"
            | "prohibited_content"
            | "spii"
            | "language"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation"
            | "other" => Ending::Filtered,
            "missing_thought_signature" => Ending::Refused,
            _ => Ending::Finished,
        };
        Self { word, ending }
    }
}
