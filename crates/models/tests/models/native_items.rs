//! Thinking blocks and signatures go back to their provider unchanged, and in their places.

use callsheet_core::model::Provider;
use serde_json::{Value, json};

use super::fake::*;

/// Returns the body of the request that follows this response.
async fn next_request(provider: Provider, response: Value) -> Value {
    let fake = Fake::start([ok(response.clone()), ok(response)]).await;
    two_rounds(&fake.spec(provider)).await;
    fake.received()[1].body.clone()
}

#[tokio::test]
async fn anthropic_gets_interleaved_thinking_back_in_order() {
    let content = json!([
        {"type": "thinking", "thinking": "", "signature": "first"},
        {"type": "text", "text": "One moment."},
        {"type": "redacted_thinking", "data": "hidden"},
        {"type": "a_future_block", "anything": [1]},
        {"type": "thinking", "thinking": "Search.", "signature": "second"},
        {"type": "tool_use", "id": "t1", "name": "web_search", "input": {"q": "a"}},
    ]);
    let request = next_request(Provider::Anthropic, json!({"content": content})).await;
    assert_eq!(request["messages"][1]["content"], content);
}

#[tokio::test]
async fn gemini_gets_each_signature_back_on_its_own_part() {
    let parts = json!([
        {"text": "Hmm.", "thought": true, "thoughtSignature": "first"},
        {"text": "One moment.", "thoughtSignature": "second"},
        {"functionCall": {"id": "c1", "name": "web_search", "args": {"q": "a"}}, "thoughtSignature": "third"},
        {"text": "", "thoughtSignature": "fourth"},
    ]);
    let request = next_request(
        Provider::Gemini,
        json!({"candidates": [{"content": {"parts": parts}}]}),
    )
    .await;
    assert_eq!(request["contents"][1]["parts"], parts);
    assert_eq!(
        request["contents"][2]["parts"][0]["functionResponse"]["id"],
        "c1"
    );
}

#[tokio::test]
async fn bedrock_gets_back_only_the_reasoning_that_is_signed_or_encrypted() {
    let mut content = vec![
        json!({"text": "One moment."}),
        json!({"reasoningContent": {"redactedContent": "hidden"}}),
        json!({"reasoningContent": {"reasoningText": {"text": "Search.", "signature": "first"}}}),
        json!({"toolUse": {"toolUseId": "t1", "name": "web_search", "input": {"q": "a"}}}),
    ];
    let expected = Value::from(content.clone());
    content.push(json!({"reasoningContent": {"reasoningText": {"text": "Unsigned."}}}));
    let request = next_request(
        Provider::Bedrock,
        json!({"output": {"message": {"content": content}}}),
    )
    .await;
    assert_eq!(request["messages"][1]["content"], expected);
}

#[tokio::test]
async fn a_compatible_server_gets_its_reasoning_and_signatures_back() {
    let message = json!({"role": "assistant", "content": "", "reasoning": "Search.", "tool_calls": [{
        "type": "function", "id": "c1", "function": {"name": "web_search", "arguments": "{}"},
        "extra_content": {"google": {"thought_signature": "first"}},
    }]});
    let request = next_request(Provider::OpenAi, json!({"choices": [{"message": message}]})).await;
    assert_eq!(request["messages"][2], message);
}
