//! Untidy replies, and questions that ask for JSON.

use callsheet_core::model::{Provider, ToolContract};
use callsheet_models::{CachedTokens, Conversation};
use serde_json::{Value, json};

use super::fake::*;

#[tokio::test]
async fn a_malformed_call_is_kept_beside_the_others_and_handed_back_as_json() {
    let call = |id: &str, name: &str, args: &str| json!({"id": id, "function": {"name": name, "arguments": args}});
    let calls = [
        call("c1", "web_search", r#"{"q": "a"}"#),
        call("c1", "web_search", ""),
        call("", "web search!", "[1]"),
        call("c4", "web_search", r#"{"q": ""#),
    ];
    let fake = Fake::start([
        completion(json!({"content": null, "tool_calls": calls}), "length"),
        says("Sorry"),
    ])
    .await;
    let (first, _) = two_rounds(&fake.spec(Provider::OpenAi)).await;
    let args: Vec<_> = first.calls.iter().map(|call| call.args.clone()).collect();
    assert_eq!(
        args,
        [
            json!({"q": "a"}),
            json!({}),
            json!([1]),
            json!(r#"{"q": ""#)
        ]
    );
    assert_eq!(first.calls[2].name, "web search!");
    assert!(first.cut_off);

    let messages = &fake.received()[1].body["messages"];
    let mut ids = std::collections::HashSet::from([""]);
    for n in 0..4 {
        let call = &messages[2]["tool_calls"][n];
        let args: Value =
            serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
        assert!(args.is_object(), "{args}");
        assert!(ids.insert(call["id"].as_str().unwrap()));
        assert_eq!(messages[3 + n]["tool_call_id"], call["id"]);
    }
    assert_eq!(
        messages[2]["tool_calls"][2]["function"]["name"],
        "web_search_"
    );
}

#[tokio::test]
async fn text_is_as_the_model_wrote_it_and_includes_a_refusal() {
    let chunks = json!([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Yes"}]);
    for (message, text) in [
        (
            json!({"content": null, "refusal": "I can't help with that."}),
            "I can't help with that.",
        ),
        (
            json!({"content": "\n<think>No?</think>\nYes"}),
            "\n<think>No?</think>\nYes",
        ),
        (json!({"content": "Use a <think> tag"}), "Use a <think> tag"),
        (json!({"content": chunks, "tool_calls": null}), "Yes"),
    ] {
        let fake = Fake::start([completion(message, "stop")]).await;
        assert_eq!(
            hello(&fake.spec(Provider::OpenAi)).await.unwrap().text,
            text
        );
    }
}

#[tokio::test]
async fn gemini_may_spend_every_token_on_thinking() {
    let fake = Fake::start([ok(json!({
        "candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}],
        "usageMetadata": {"promptTokenCount": 5, "thoughtsTokenCount": 99},
    }))])
    .await;
    let reply = hello(&fake.spec(Provider::Gemini)).await.unwrap();
    assert_eq!(
        (
            reply.text.as_str(),
            reply.cut_off,
            reply.usage.unwrap().output_tokens
        ),
        ("", true, 99)
    );
}

#[tokio::test]
async fn history_is_sent_with_no_empty_message() {
    let silence = || ok(json!({"content": [], "stop_reason": "end_turn"}));
    let fake = Fake::start([silence(), silence()]).await;
    let (model, mut conversation) = (model(&fake.spec(Provider::Anthropic)), conversation());
    conversation.push_assistant("Which a?");
    conversation.push_user("Any");
    conversation.push_reply(&model.chat(&conversation).await.unwrap());
    conversation.push_user("Well?");
    model.chat(&conversation).await.unwrap();
    let messages = &fake.received()[1].body["messages"];
    assert_eq!(
        messages[1],
        json!({"role": "assistant", "content": "Which a?"})
    );
    assert_eq!(
        messages[3],
        json!({"role": "assistant", "content": "(no reply)"})
    );
}

#[tokio::test]
async fn a_schema_goes_where_each_provider_takes_it() {
    let anthropic = ok(json!({"content": [{"type": "text", "text": "{}"}]}));
    let gemini = ok(json!({"candidates": [{"content": {"parts": [{"text": "{}"}]}}]}));
    let bedrock = ok(json!({"output": {"message": {"content": [{"text": "{}"}]}}}));
    for (provider, response, place) in [
        (
            Provider::OpenAi,
            says("{}"),
            "/response_format/json_schema/schema",
        ),
        (
            Provider::Ollama,
            says("{}"),
            "/response_format/json_schema/schema",
        ),
        (
            Provider::Anthropic,
            anthropic,
            "/output_config/format/schema",
        ),
        (
            Provider::Gemini,
            gemini,
            "/generationConfig/responseJsonSchema",
        ),
        (Provider::Bedrock, bedrock, "/system/0/text"),
    ] {
        let fake = Fake::start([response]).await;
        let reply = model(&fake.spec(provider))
            .ask("Judge.", "Well?", Some(&schema()))
            .await
            .unwrap();
        assert_eq!(reply.text, "{}");
        let body = &fake.received()[0].body;
        assert!(
            body.pointer(place)
                .unwrap()
                .to_string()
                .contains("required"),
            "{body}"
        );
        assert!(
            body.get("tools").is_none() && body.get("toolConfig").is_none(),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_refused_schema_moves_into_the_prompt() {
    let refusal = status(
        400,
        json!({"error": {"message": "This response_format type is unavailable"}}),
    );
    let fake = Fake::start([refusal, says("{}")]).await;
    model(&fake.spec(Provider::OpenAi))
        .ask("Judge.", "Well?", Some(&schema()))
        .await
        .unwrap();
    let body = &fake.received()[1].body;
    assert!(body.get("response_format").is_none());
    let system = body["messages"][0]["content"].as_str().unwrap();
    assert!(system.starts_with("Judge.") && system.ends_with(&schema().to_string()));
}

#[tokio::test]
async fn a_schema_joins_the_users_output_config() {
    let fake = Fake::start([ok(json!({"content": [{"type": "text", "text": "{}"}]}))]).await;
    let mut spec = fake.spec(Provider::Anthropic);
    spec.extra
        .insert("output_config".into(), json!({"effort": "low"}));
    model(&spec)
        .ask("Judge.", "Well?", Some(&schema()))
        .await
        .unwrap();
    assert_eq!(
        fake.received()[0].body["output_config"],
        json!({"effort": "low", "format": {"type": "json_schema", "schema": schema()}})
    );
}

#[tokio::test]
async fn a_tool_name_that_providers_refuse_is_changed_on_the_wire_alone() {
    let (long, cut) = ("x".repeat(70), "x".repeat(64));
    let (own, sent) = (
        ["a.get", "b.get", "b_get", &long],
        ["a_get", "t2_b_get", "b_get", &cut],
    );
    let calls = sent.map(|name| json!({"id": name, "function": {"name": name, "arguments": "{}"}}));
    let fake = Fake::start([
        completion(json!({"tool_calls": calls}), "tool_calls"),
        says("Done"),
    ])
    .await;
    let tools = own.map(|name| ToolContract {
        name: name.into(),
        description: String::new(),
        parameters: schema(),
    });
    let (model, mut conversation) = (
        model(&fake.spec(Provider::OpenAi)),
        Conversation::new(None, &tools),
    );
    conversation.push_user("Go");
    let reply = model.chat(&conversation).await.unwrap();
    assert_eq!(
        reply
            .calls
            .iter()
            .map(|call| &call.name)
            .collect::<Vec<_>>(),
        own
    );
    conversation.push_reply(&reply);
    model.chat(&conversation).await.unwrap();
    let body = &fake.received()[1].body;
    for list in [&body["tools"], &body["messages"][1]["tool_calls"]] {
        assert_eq!(
            [0, 1, 2, 3].map(|n| list[n]["function"]["name"].as_str().unwrap()),
            sent
        );
    }
}

#[tokio::test]
async fn a_reply_names_its_model_and_counts_cached_tokens() {
    let openai = |usage: Value| json!({"model": "m-1", "choices": [{"message": {"content": "Hi"}}], "usage": usage});
    let details = json!({"cached_tokens": 60, "cache_write_tokens": 30});
    let anthropic = json!({"model": "m-1", "content": [], "stop_reason": "end_turn",
        "usage": {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}});
    let gemini = json!({"modelVersion": "m-1", "candidates": [{"finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 60}});
    let bedrock = json!({"output": {"message": {}}, "stopReason": "end_turn",
        "usage": {"inputTokens": 10, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30}});
    for (provider, body, name, written) in [
        (
            Provider::OpenAi,
            openai(json!({"prompt_tokens": 100, "prompt_tokens_details": details})),
            "m-1",
            30,
        ),
        (
            Provider::OpenAi,
            openai(json!({"prompt_tokens": 100, "prompt_cache_hit_tokens": 60})),
            "m-1",
            0,
        ),
        (Provider::Anthropic, anthropic, "m-1", 30),
        (Provider::Gemini, gemini, "m-1", 0),
        (Provider::Bedrock, bedrock, "big-max", 30),
    ] {
        let fake = Fake::start([ok(body)]).await;
        let reply = hello(&fake.spec(provider)).await.unwrap();
        assert_eq!(reply.model, name);
        assert_eq!(reply.usage.unwrap().input_tokens, 100);
        assert_eq!(reply.cached_tokens, CachedTokens { read: 60, written });
    }
}

#[tokio::test]
async fn bedrock_gets_a_token_limit_that_suits_the_family() {
    for (name, limit) in [
        ("eu.anthropic.claude-sonnet-4-5-v1:0", 64_000),
        ("anthropic.claude-3-5-haiku-v1:0", 8192),
        ("us.amazon.nova-pro-v1:0", 5000),
        ("meta.llama3-70b", 4096),
        ("global.anthropic.claude-opus-5-6", 64_000),
        (
            "arn:aws:bedrock:us-east-1:1:application-inference-profile/x",
            16_384,
        ),
    ] {
        let fake = Fake::start([ok(
            json!({"output": {"message": {}}, "stopReason": "end_turn"}),
        )])
        .await;
        let mut spec = fake.spec(Provider::Bedrock);
        spec.name = name.into();
        hello(&spec).await.unwrap();
        assert_eq!(
            fake.received()[0].body["inferenceConfig"]["maxTokens"],
            limit
        );
    }
}
