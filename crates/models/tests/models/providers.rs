//! A two-round exchange with parallel calls, in each provider's own format.

use callsheet_core::model::{ModelSpec, Provider};
use callsheet_core::trace::Usage;
use serde_json::{Value, json};

use super::fake::*;

/// Checks what all providers have in common, and returns the second request's body.
async fn exchange(fake: &Fake, spec: ModelSpec, uri: &str, auth: (&str, &str)) -> Value {
    let (first, second) = two_rounds(&ModelSpec {
        temperature: Some(0.5),
        max_tokens: Some(99),
        ..spec
    })
    .await;
    let calls: Vec<_> = first
        .calls
        .iter()
        .map(|call| json!([call.name, call.args]))
        .collect();
    assert_eq!(
        calls,
        [
            json!(["web_search", {"q": "a"}]),
            json!(["web_search", {"q": "b"}])
        ]
    );
    assert_ne!(first.calls[0].id, first.calls[1].id);
    assert_eq!((first.text.as_str(), first.cut_off), ("Looking.", false));
    assert_eq!(
        first.usage,
        Some(Usage {
            input_tokens: 100,
            output_tokens: 30
        })
    );
    assert_eq!(
        (second.text.as_str(), second.cut_off, second.usage),
        ("Found a", true, None)
    );
    assert!(second.calls.is_empty());

    let received = fake.received();
    assert_eq!(received.len(), 2);
    for request in &received {
        assert_eq!(request.uri, uri);
        assert_eq!(request.headers[auth.0], format!("{}{KEY}", auth.1));
        assert_eq!(
            request
                .headers
                .values()
                .filter(|value| value.to_str().unwrap().contains(KEY))
                .count(),
            1
        );
    }
    received[1].body.clone()
}

#[tokio::test]
async fn openai_azure_and_ollama() {
    let bearer = ("authorization", "Bearer ");
    let dated = "/openai/deployments/big-max/chat/completions?api-version=2024-06-01";
    for (provider, version, uri, auth, limit) in [
        (
            Provider::OpenAi,
            None,
            "/chat/completions",
            bearer,
            "max_tokens",
        ),
        (
            Provider::Ollama,
            None,
            "/v1/chat/completions",
            bearer,
            "max_tokens",
        ),
        (
            Provider::Azure,
            None,
            "/openai/v1/chat/completions",
            ("api-key", ""),
            "max_completion_tokens",
        ),
        (
            Provider::Azure,
            Some("2024-06-01"),
            dated,
            ("api-key", ""),
            "max_tokens",
        ),
    ] {
        let message = json!({
            "role": "assistant", "content": "Looking.", "reasoning_content": "Two searches.",
            "reasoning_details": [{"type": "reasoning.encrypted", "data": "c2ln"}],
            "tool_calls": [
                {"id": "c1", "type": "function", "function": {"name": "web_search", "arguments": r#"{"q":"a"}"#}},
                {"id": "c2", "type": "function", "function": {"name": "web_search", "arguments": r#"{"q":"b"}"#}},
            ],
        });
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 30, "total_tokens": 130,
            "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens_details": {"reasoning_tokens": 20}});
        let fake = Fake::start([
            ok(json!({"choices": [{"message": message, "finish_reason": "tool_calls"}], "usage": usage})),
            completion(json!({"role": "assistant", "content": "Found a"}), "length"),
        ])
        .await;
        let mut spec = ModelSpec {
            api_version: version.map(Into::into),
            ..fake.spec(provider)
        };
        spec.extra.insert("seed".into(), 7.into());
        let expected = json!({
            "model": "big-max", "stream": false, "temperature": 0.5, limit: 99, "seed": 7,
            "tools": [{"type": "function",
                "function": {"name": "web_search", "description": "Search", "parameters": schema()}}],
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Find a and b"},
                message,
                {"role": "tool", "tool_call_id": "c1", "content": "found"},
                {"role": "tool", "tool_call_id": "c2", "content": "failed"},
            ],
        });
        assert_eq!(exchange(&fake, spec, uri, auth).await, expected);
    }
}

#[tokio::test]
async fn anthropic() {
    let content = json!([
        {"type": "thinking", "thinking": " Two searches.\n", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "aGlkZGVu"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "t1", "name": "web_search", "input": {"q": "a"}},
        {"type": "tool_use", "id": "t2", "name": "web_search", "input": {"q": "b"}},
    ]);
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30,
        "output_tokens": 30});
    let fake = Fake::start([
        ok(json!({"role": "assistant", "content": content, "stop_reason": "tool_use", "usage": usage})),
        ok(json!({"content": [{"type": "text", "text": "Found a"}], "stop_reason": "max_tokens"})),
    ])
    .await;
    let expected = json!({
        "model": "big-max", "stream": false, "temperature": 0.5, "max_tokens": 99, "system": "Be brief.",
        "tools": [{"name": "web_search", "description": "Search", "input_schema": schema()}],
        "messages": [
            {"role": "user", "content": "Find a and b"},
            {"role": "assistant", "content": content},
            {"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": "t1", "content": "found"},
                {"type": "tool_result", "tool_use_id": "t2", "content": "failed", "is_error": true},
            ]},
        ],
    });
    let spec = fake.spec(Provider::Anthropic);
    assert_eq!(
        exchange(&fake, spec, "/v1/messages", ("x-api-key", "")).await,
        expected
    );
    assert_eq!(
        fake.received()[0].headers["anthropic-version"],
        "2023-06-01"
    );
}

#[tokio::test]
async fn gemini() {
    let content = json!({"role": "model", "parts": [
        {"text": "Looking."},
        {"functionCall": {"name": "web_search", "args": {"q": "a"}}, "thoughtSignature": "c2ln"},
        {"functionCall": {"name": "web_search", "args": {"q": "b"}}},
    ]});
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 10,
        "thoughtsTokenCount": 20, "totalTokenCount": 130});
    let last = json!({"parts": [{"text": "Hmm.", "thought": true}, {"text": "Found a"}]});
    let fake = Fake::start([
        ok(json!({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage})),
        ok(json!({"candidates": [{"content": last, "finishReason": "MAX_TOKENS"}]})),
    ])
    .await;
    let mut spec = fake.spec(Provider::Gemini);
    spec.extra
        .insert("generationConfig".into(), json!({"topK": 3}));
    let result = |text: &str| json!({"functionResponse": {"name": "web_search", "response": {"name": "web_search", "content": text}}});
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "generationConfig": {"topK": 3, "temperature": 0.5, "maxOutputTokens": 99},
        "tools": [{"functionDeclarations":
            [{"name": "web_search", "description": "Search", "parametersJsonSchema": schema()}]}],
        "contents": [
            {"role": "user", "parts": [{"text": "Find a and b"}]},
            content,
            {"role": "user", "parts": [result("found"), result("failed")]},
        ],
    });
    let uri = "/v1beta/models/big-max:generateContent";
    assert_eq!(
        exchange(&fake, spec, uri, ("x-goog-api-key", "")).await,
        expected
    );
}

#[tokio::test]
async fn bedrock() {
    let message = json!({"role": "assistant", "content": [
        {"reasoningContent": {"reasoningText": {"text": "Two searches.", "signature": "c2ln"}}},
        {"text": "Looking."},
        {"toolUse": {"toolUseId": "t1", "name": "web_search", "input": {"q": "a"}}},
        {"toolUse": {"toolUseId": "t2", "name": "web_search", "input": {"q": "b"}}},
    ]});
    let usage = json!({"inputTokens": 40, "cacheReadInputTokens": 60, "outputTokens": 30, "totalTokens": 130});
    let fake = Fake::start([
        ok(json!({"output": {"message": message}, "stopReason": "tool_use", "usage": usage})),
        ok(json!({"output": {"message": {"content": [{"text": "Found a"}]}}, "stopReason": "max_tokens"})),
    ])
    .await;
    let expected = json!({
        "system": [{"text": "Be brief."}],
        "inferenceConfig": {"temperature": 0.5, "maxTokens": 99},
        "toolConfig": {"tools":
            [{"toolSpec": {"name": "web_search", "description": "Search", "inputSchema": {"json": schema()}}}]},
        "messages": [
            {"role": "user", "content": [{"text": "Find a and b"}]},
            message,
            {"role": "user", "content": [
                {"toolResult": {"toolUseId": "t1", "content": [{"text": "found"}]}},
                {"toolResult": {"toolUseId": "t2", "content": [{"text": "failed"}]}},
            ]},
        ],
    });
    let spec = fake.spec(Provider::Bedrock);
    assert_eq!(
        exchange(
            &fake,
            spec,
            "/model/big-max/converse",
            ("authorization", "Bearer ")
        )
        .await,
        expected
    );
}
