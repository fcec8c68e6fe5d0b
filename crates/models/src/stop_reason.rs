//! Why a model stopped writing.
//!
//! One list serves every protocol, because gateways pass on their provider's word in another protocol's field.

use serde_json::Value;

const TOOL_CALL_WORDS: [&str; 4] = ["tool_calls", "tool_call", "tool_use", "function_call"];

/// A provider's word for why its model stopped, and what that means.
#[derive(Debug, Clone)]
pub struct StopReason {
    /// The provider's word, in lower case. It is empty if there was none.
    pub word: String,
    pub ending: Ending,
}

/// What a stop reason means for the reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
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
    /// The provider has limited or disabled the account.
    AccountBlocked,
    /// The word is not one that means a whole reply, nor one whose cause is known.
    Unknown,
}

impl StopReason {
    /// Whether the model stopped so that its caller can run a tool.
    pub fn asks_for_tool(&self) -> bool {
        TOOL_CALL_WORDS.contains(&self.word.as_str())
    }

    pub fn read(field: &Value) -> Self {
        let word = match field {
            Value::Null => String::new(),
            Value::String(word) => word.to_lowercase(),
            other => other.to_string(),
        };
        let ending = match word.as_str() {
            // Many compatible servers give no reason at all.
            "" | "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete"
            | "completed" => Ending::Finished,
            word if TOOL_CALL_WORDS.contains(&word) => Ending::Finished,
            "length"
            | "model_length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_context_window_exceeded" => Ending::CutOff,
            "malformed_function_call"
            | "unexpected_tool_call"
            | "too_many_tool_calls"
            | "malformed_tool_use"
            | "malformed_model_output" => Ending::MalformedCall,
            "error"
            | "failed"
            | "abort"
            | "insufficient_system_resource"
            | "malformed_response"
            | "server_timeout" => Ending::ServerFailed,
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
            | "escalation"
            | "model_armor"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation" => Ending::Filtered,
            "missing_thought_signature" | "schema_enforcement_failed" => Ending::Refused,
            "pup_limited_disabled" => Ending::AccountBlocked,
            _ => Ending::Unknown,
        };
        Self { word, ending }
    }
}
