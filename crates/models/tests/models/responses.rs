//! OpenAI's Responses API, and the switch to it when a server asks for that.

use callsheet_core::model::{Api, ModelSpec, Provider};
use callsheet_models::{CachedTokens, ModelError};
use serde_json::{Value, json};

use super::fake::*;

fn spec(fake: &Fake) -> ModelSpec {
    ModelSpec {
        api: Some(Api::Responses),
        ..fake.spec(Provider::OpenAi)
    }
}

fn message(id: &str, phase: &str, text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "id": id, "status": "completed", "phase": phase,
        "content": [{"type": "output_text", "text": text, "annotations": []}]})
}

fn completed(output: Value) -> Value {
    json!({"status": "completed", "model": "m-1", "error": null, "incomplete_details": null, "output": output,
        "usage": {"input_tokens": 100, "output_tokens": 30, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 10}}})
}

fn answers(text: &str) -> axum::response::Response {
    ok(completed(json!([message("msg_9", "final_answer", text)])))
}

fn wants_responses() -> axum::response::Response {
    let message = "To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
    status(400, json!({"error": {"message": message}}))
}

#[tokio::test]
async fn a_tool_loop_hands_every_item_back_in_order() {
    let reasoning =
        |id| json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": "c2ln"});
    let call = |n: u8| {
        json!({"type": "function_call", "id": format!("fc_{n}"), "status": "completed", "call_id": format!("c{n}"),
            "name": "web_search", "arguments": r#"{"q":"a"}"#})
    };
    let mut output = vec![
        reasoning("rs_1"),
        message("msg_1", "commentary", "Looking."),
        call(1),
        reasoning("rs_2"),
        call(2),
    ];
    let mut input = vec![json!({"role": "user", "content": "Find a and b"})];
    input.extend(output.clone());
    input.push(json!({"type": "function_call_output", "call_id": "c1", "output": "found"}));
    input.push(json!({"type": "function_call_output", "call_id": "c2", "output": "failed"}));
    output.push(json!({"type": "reasoning", "id": "only_an_id", "summary": []}));

    let fake = Fake::start([ok(completed(output.into())), answers("Found a")]).await;
    let mut spec = spec(&fake);
    spec.max_tokens = Some(99);
    spec.extra.insert("reasoning_effort".into(), "low".into());
    let (first, second) = two_rounds(&spec).await;
    assert_eq!(
        (first.text.as_str(), first.calls.len(), first.model.as_str()),
        ("Looking.", 2, "m-1")
    );
    assert_eq!(first.calls[1].args, json!({"q": "a"}));
    assert_eq!(first.usage.unwrap().total(), 130);
    assert_eq!(
        first.cached_tokens,
        CachedTokens {
            read: 60,
            written: 10
        }
    );
    assert_eq!(second.text, "Found a");

    let request = &fake.received()[1];
    assert_eq!(request.uri, "/responses");
    let tool = json!({"type": "function", "name": "web_search", "description": "Search", "parameters": schema(), "strict": false});
    assert_eq!(
        request.body,
        json!({"model": "big-max", "stream": false, "store": false, "instructions": "Be brief.", "input": input,
            "max_output_tokens": 99, "reasoning": {"effort": "low"}, "tools": [tool]})
    );
}

#[tokio::test]
async fn a_schema_joins_the_users_text_settings_and_messages_stay_apart() {
    let refusal =
        json!({"type": "message", "content": [{"type": "refusal", "refusal": "2 is barred"}]});
    let fake = Fake::start([ok(completed(json!([
        message("a", "commentary", "Item 1"),
        refusal
    ])))])
    .await;
    let mut spec = spec(&fake);
    spec.extra.insert("verbosity".into(), "low".into());
    let reply = model(&spec)
        .ask("", "Well?", Some(&schema()))
        .await
        .unwrap();
    assert_eq!(reply.text, "Item 1\n\n2 is barred");
    assert_eq!(
        fake.received()[0].body["text"],
        json!({"verbosity": "low", "format": {"type": "json_schema", "name": "reply", "strict": true, "schema": schema()}})
    );
}

#[tokio::test]
async fn only_a_completed_response_is_a_whole_reply() {
    let ending = |status: &str, field: &str, value: Value| {
        let mut body = completed(json!([message("a", "final_answer", "Half")]));
        body["status"] = status.into();
        body[field] = value;
        ok(body)
    };
    let incomplete = |reason: &str| {
        ending(
            "incomplete",
            "incomplete_details",
            json!({"reason": reason}),
        )
    };
    let failed = |code: &str| ending("failed", "error", json!({"code": code, "message": "No"}));
    let fake = Fake::start([
        incomplete("max_output_tokens"),
        incomplete("content_filter"),
        failed("bio_policy"),
        incomplete("reasoning_deadline_exceeded"),
        ending("incomplete", "error", Value::Null),
        ending("in_progress", "error", Value::Null),
        failed("server_error"),
    ])
    .await;
    let spec = ModelSpec {
        max_retries: Some(0),
        ..spec(&fake)
    };
    assert!(hello(&spec).await.unwrap().cut_off);
    for _ in 0..2 {
        assert!(matches!(hello(&spec).await, Err(ModelError::Filtered(_))));
    }
    for _ in 0..4 {
        assert!(matches!(hello(&spec).await, Err(ModelError::Outage(_))));
    }
}

#[tokio::test]
async fn a_server_that_asks_for_responses_gets_them_from_then_on() {
    let fake = Fake::start([wants_responses(), answers("One"), answers("Two")]).await;
    let model = model(&ModelSpec {
        max_retries: Some(0),
        ..fake.spec(Provider::Azure)
    });
    for text in ["One", "Two"] {
        assert_eq!(model.chat(&conversation()).await.unwrap().text, text);
    }
    let uris: Vec<String> = fake
        .received()
        .into_iter()
        .map(|request| request.uri)
        .collect();
    assert_eq!(
        uris,
        [
            "/openai/v1/chat/completions",
            "/openai/v1/responses",
            "/openai/v1/responses"
        ]
    );
}

#[tokio::test]
async fn the_api_that_the_user_chose_is_kept() {
    let fake = Fake::start([wants_responses()]).await;
    let spec = ModelSpec {
        api: Some(Api::Chat),
        ..fake.spec(Provider::OpenAi)
    };
    let error = hello(&spec).await.unwrap_err();
    assert!(
        matches!(&error, ModelError::Permanent(words) if words.contains("`api: responses`")),
        "{error:?}"
    );
}

#[tokio::test]
async fn a_compatible_servers_reply_that_fills_its_limit_is_cut_off() {
    for (limit, cut_off) in [(30, true), (31, false)] {
        let fake = Fake::start([answers("Thirty tokens")]).await;
        let spec = ModelSpec {
            max_tokens: Some(limit),
            ..spec(&fake)
        };
        assert_eq!(hello(&spec).await.unwrap().cut_off, cut_off);
    }
}
