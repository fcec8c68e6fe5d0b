//! What is retried, what is not, and what the user is told.

use std::mem::discriminant;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::response::{Html, IntoResponse};
use callsheet_core::model::ModelSpec;
use callsheet_core::model::Provider::*;
use callsheet_models::ModelError::{self, *};
use serde_json::{Value, json};

use super::fake::*;

fn error(message: &str, code: &str) -> Value {
    json!({"error": {"message": message, "code": code}})
}

fn gemini_limit(quota: &str) -> Value {
    json!({"error": {"code": 429, "message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED",
        "details": [{"violations": [{"quotaId": quota}]}, {"retryDelay": "0.01s"}]}})
}

#[tokio::test]
async fn failures_that_a_retry_cannot_mend_are_sent_once() {
    type Variant = fn(String) -> ModelError;
    let amazon = |message: &str| json!({"message": message});
    let finish = |reason: &str| json!({"candidates": [{"finishReason": reason}]});
    let cases: [(_, _, _, Variant, _); _] = [
        (
            OpenAi,
            401,
            error("Incorrect API key provided", "invalid_api_key"),
            Permanent,
            "TEST_KEY",
        ),
        (
            OpenAi,
            429,
            error("You exceeded your quota", "insufficient_quota"),
            Permanent,
            "quota",
        ),
        (
            OpenAi,
            404,
            error("No such model", "model_not_found"),
            Permanent,
            "no model big-max",
        ),
        (
            OpenAi,
            400,
            error("'temperature' does not support 0", "unsupported_value"),
            Permanent,
            "temperature",
        ),
        (
            OpenAi,
            200,
            json!({"error": {"code": 402, "message": "No credits"}}),
            Permanent,
            "No credits",
        ),
        (
            Anthropic,
            400,
            error("Your credit balance is too low", ""),
            Permanent,
            "quota",
        ),
        (
            Gemini,
            400,
            error("API key not valid.", ""),
            Permanent,
            "TEST_KEY",
        ),
        (
            Gemini,
            429,
            gemini_limit("GenerateRequestsPerDayPerProjectPerModel"),
            Permanent,
            "quota",
        ),
        (
            Bedrock,
            400,
            amazon("The provided model identifier is invalid."),
            Permanent,
            "no model",
        ),
        (
            Bedrock,
            403,
            json!({"Message": "No access to the model"}),
            Permanent,
            "No access",
        ),
        (
            OpenAi,
            400,
            error("Too long", "context_length_exceeded"),
            ContextFull,
            "too long",
        ),
        (
            OpenAi,
            400,
            error("request exceeds the available context size", ""),
            ContextFull,
            "too long",
        ),
        (
            Anthropic,
            400,
            error("prompt is too long: 9 tokens > 8 maximum", ""),
            ContextFull,
            "too long",
        ),
        (
            Gemini,
            400,
            error("The count exceeds the maximum number of tokens", ""),
            ContextFull,
            "too long",
        ),
        (
            Bedrock,
            400,
            amazon("Input is too long for requested model."),
            ContextFull,
            "too long",
        ),
        (
            OpenAi,
            400,
            error("Failed to call a function", "tool_use_failed"),
            Malformed,
            "tool call",
        ),
        (
            OpenAi,
            500,
            error("Failed to parse input at pos 3: insufficient_quota", ""),
            Malformed,
            "tool call",
        ),
        (
            Ollama,
            500,
            json!({"error": "error parsing tool call: raw='{'"}),
            Malformed,
            "tool call",
        ),
        (
            Gemini,
            200,
            finish("MALFORMED_FUNCTION_CALL"),
            Malformed,
            "tool call",
        ),
        (
            Bedrock,
            424,
            amazon("Model produced invalid sequence as part of ToolUse."),
            Malformed,
            "tool call",
        ),
        (
            Bedrock,
            200,
            json!({"stopReason": "malformed_tool_use"}),
            Malformed,
            "tool call",
        ),
        (
            Azure,
            400,
            error("The prompt was filtered", "content_filter"),
            Filtered,
            "content filter",
        ),
        (
            Gemini,
            200,
            json!({"promptFeedback": {"blockReason": "SAFETY"}}),
            Filtered,
            "content filter",
        ),
        (Gemini, 200, finish("SAFETY"), Filtered, "content filter"),
        (
            Gemini,
            200,
            finish("PUP_LIMITED_DISABLED"),
            Permanent,
            "pup_limited_disabled",
        ),
        (
            Gemini,
            429,
            error("Your prepayment credits are depleted.", ""),
            Permanent,
            "quota",
        ),
        (
            Anthropic,
            429,
            error("Over the limit", "enforced_spend_limit_reached"),
            Permanent,
            "quota",
        ),
        (
            Anthropic,
            400,
            error(
                "You have reached your specified workspace API usage limits.",
                "",
            ),
            Permanent,
            "quota",
        ),
        (Gemini, 200, finish("LANGUAGE"), Filtered, "content filter"),
        (
            Gemini,
            200,
            finish("MISSING_THOUGHT_SIGNATURE"),
            Outage,
            "thought_signature",
        ),
        (
            Gemini,
            200,
            finish("TOO_MANY_TOOL_CALLS"),
            Malformed,
            "too_many_tool_calls",
        ),
        (
            OpenAi,
            400,
            error("Function call is missing a thought_signature", ""),
            Permanent,
            "signature",
        ),
        (
            OpenAi,
            429,
            error("Request too large for big-max", "rate_limit_exceeded"),
            Outage,
            "too large",
        ),
        (
            OpenAi,
            400,
            error("Invalid schema for function", ""),
            Permanent,
            "Invalid schema",
        ),
    ];
    for (provider, code, body, variant, words) in cases {
        let fake = Fake::start([status(code, body.clone()), status(code, body.clone())]).await;
        let error = hello(&fake.spec(provider)).await.unwrap_err();
        assert_eq!(
            discriminant(&error),
            discriminant(&variant(String::new())),
            "{body}: {error:?}"
        );
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(fake.received().len(), 1, "{body}");
    }
}

#[tokio::test]
async fn passing_failures_are_retried() {
    let cases = [
        status(500, json!({})),
        status(500, error("Context size has been exceeded.", "")),
        status(529, error("Overloaded", "")),
        status(
            429,
            json!({"message": "Too many tokens, please wait before trying again."}),
        ),
        status(
            429,
            gemini_limit("GenerateRequestsPerMinutePerProjectPerModel"),
        ),
        status(
            424,
            json!({"message": "The system encountered an unexpected error during processing."}),
        ),
        ok(json!({"choices": []})),
        completion(json!({"content": "Half a"}), "error"),
        completion(json!({"content": "Half a"}), "MALFORMED_RESPONSE"),
        Html("<p>Gateway</p>").into_response(),
    ];
    futures::future::join_all(cases.map(|failure| async {
        let fake = Fake::start([failure, says("Hi")]).await;
        assert_eq!(hello(&fake.spec(OpenAi)).await.unwrap().text, "Hi");
    }))
    .await;
}

#[tokio::test]
async fn retry_after_is_waited_out_and_left_out_of_the_latency() {
    let fake = Fake::start([
        with_header(status(429, json!({})), "retry-after", "2"),
        says("Hi"),
    ])
    .await;
    let started = Instant::now();
    let reply = hello(&fake.spec(OpenAi)).await.unwrap();
    let (received, wait) = (fake.received(), Duration::from_secs(2));
    assert!(received[1].at - received[0].at >= wait);
    assert!(reply.latency + wait <= started.elapsed());
}

#[tokio::test]
async fn retries_and_waits_are_bounded() {
    for (wait, requests, words) in [("0", 2, "Busy"), ("3600", 1, "3600 s")] {
        let busy = || with_header(status(503, error("Busy", "")), "retry-after", wait);
        let fake = Fake::start([busy(), busy(), says("Hi")]).await;
        let error = hello(&fake.spec(OpenAi)).await.unwrap_err();
        assert!(
            matches!(&error, Outage(message) if message.contains(words)),
            "{error:?}"
        );
        assert_eq!(fake.received().len(), requests);
    }
}

#[tokio::test]
async fn a_hung_server_times_out() {
    let fake = Fake::start([]).await;
    let error = hello(&ModelSpec {
        timeout_seconds: Some(0.2),
        ..fake.spec(OpenAi)
    })
    .await
    .unwrap_err();
    assert!(
        matches!(&error, Outage(message) if message.contains("timeout_seconds")),
        "{error:?}"
    );
}

#[tokio::test]
async fn a_closed_port_is_unreachable_and_named_without_secrets() {
    // Bound but not listening, so that the port stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let base_url = Some(format!("http://me:secret1@{address}/v1?token=secret2"));
    let spec = ModelSpec {
        name: "m".into(),
        base_url,
        max_retries: Some(1),
        ..Default::default()
    };
    let Err(Unreachable(message)) = hello(&spec).await else {
        panic!("expected Unreachable")
    };
    assert!(
        message.contains(&address) && !message.contains("secret"),
        "{message}"
    );
}

#[tokio::test]
async fn a_server_cannot_put_secrets_the_request_or_escapes_in_a_message() {
    for (code, said) in [
        (
            400,
            format!("Bad\n\x1b[2J {KEY} at /?token=secret2: [{{'input': 'Hello'}}]"),
        ),
        (400, "é".repeat(5000)),
        (401, "Incorrect API key provided: test-***5678".into()),
    ] {
        let fake = Fake::start([status(code, error(&said, ""))]).await;
        let spec = ModelSpec {
            base_url: Some(format!("{}?token=secret2", fake.url)),
            ..fake.spec(OpenAi)
        };
        let message = hello(&spec).await.unwrap_err().to_string();
        assert!(
            !["5678", "secret2", "Hello", "\x1b", "\n"]
                .iter()
                .any(|s| message.contains(s)),
            "{message}"
        );
        assert!(message.chars().count() < 400);
    }
}

#[tokio::test]
async fn the_rate_limit_is_shared_by_all_tasks() {
    let fake = Fake::start((0..4).map(|_| says("Hi"))).await;
    let model = Arc::new(model(&ModelSpec {
        requests_per_minute: Some(600),
        ..fake.spec(OpenAi)
    }));
    let started = Instant::now();
    let tasks = [(); 4].map(|()| {
        let model = model.clone();
        tokio::spawn(async move { model.ask("", "Hello", None).await })
    });
    for task in tasks {
        task.await.unwrap().unwrap();
    }
    assert!(fake.received()[3].at - started >= Duration::from_millis(300));
}

#[tokio::test]
async fn a_reply_may_have_four_megabytes_of_text_and_arguments() {
    let longest = "a".repeat(4 << 20);
    let call = json!({"function": {"name": "f", "arguments": json!({"q": longest}).to_string()}});
    let fake = Fake::start([
        says(&longest),
        says(&format!("{longest}a")),
        completion(json!({"tool_calls": [call]}), "tool_calls"),
    ])
    .await;
    let spec = fake.spec(OpenAi);
    assert_eq!(hello(&spec).await.unwrap().text.len(), longest.len());
    for _ in 0..2 {
        let error = hello(&spec).await.unwrap_err();
        assert!(
            matches!(&error, TooLarge(message) if message.contains("more than 4 MB")),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn a_body_that_never_ends_is_given_up() {
    let endless = |code: u16| {
        let chunks = futures::stream::repeat_with(|| std::io::Result::Ok(vec![b' '; 1 << 16]));
        status(code, Value::Null).map(|_| axum::body::Body::from_stream(chunks))
    };
    let fake = Fake::start([endless(200), endless(401)]).await;
    let error = hello(&fake.spec(OpenAi)).await.unwrap_err();
    assert!(
        matches!(&error, TooLarge(message) if message.contains("more than 16 MB")),
        "{error:?}"
    );
    let error = hello(&fake.spec(OpenAi)).await.unwrap_err();
    assert!(
        matches!(&error, Permanent(message) if message.contains("HTTP 401")),
        "{error:?}"
    );
}
