//! Stop reasons, and the limits on tokens that Callsheet has to choose.

use callsheet_core::model::{ModelSpec, Provider};
use callsheet_models::ModelError;
use serde_json::{Value, json};

use super::fake::*;

const PROVIDERS: [Provider; 4] = [
    Provider::OpenAi,
    Provider::Anthropic,
    Provider::Gemini,
    Provider::Bedrock,
];

pub fn response(provider: Provider, text: &str, reason: Value) -> Value {
    match provider {
        Provider::Anthropic => {
            json!({"content": [{"type": "text", "text": text}], "stop_reason": reason})
        }
        Provider::Gemini => {
            json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]})
        }
        Provider::Bedrock => {
            json!({"output": {"message": {"content": [{"text": text}]}}, "stopReason": reason})
        }
        _ => json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]}),
    }
}

#[tokio::test]
async fn an_unknown_stop_reason_is_no_reply_in_any_protocol() {
    for provider in PROVIDERS {
        for reason in [
            json!("a_new_reason"),
            json!("pause_turn"),
            json!("OTHER"),
            json!("CONTINUATION"),
            json!(7),
        ] {
            let fake = Fake::start([ok(response(provider, "Half a", reason.clone()))]).await;
            let error = hello(&fake.spec(provider)).await.unwrap_err();
            let word = reason.to_string().replace('"', "").to_lowercase();
            assert!(
                matches!(&error, ModelError::Outage(words) if words.contains(&word)),
                "{error:?}"
            );
        }
    }
}

#[tokio::test]
async fn silence_with_no_stop_reason_is_no_reply() {
    for provider in PROVIDERS {
        let fake = Fake::start([ok(response(provider, "", Value::Null))]).await;
        let spec = ModelSpec {
            max_retries: Some(0),
            ..fake.spec(provider)
        };
        assert!(matches!(hello(&spec).await, Err(ModelError::Outage(_))));
    }
}

#[tokio::test]
async fn a_filtered_reply_answers_no_question_and_makes_no_call() {
    let call = json!({"id": "c", "function": {"name": "web_search", "arguments": "{}"}});
    let filtered = || {
        completion(
            json!({"content": "Half", "tool_calls": [call]}),
            "content_filter",
        )
    };
    let fake = Fake::start([filtered(), filtered()]).await;
    let spec = fake.spec(Provider::OpenAi);
    assert!(matches!(hello(&spec).await, Err(ModelError::Filtered(_))));
    let reply = model(&spec).chat(&conversation()).await.unwrap();
    assert_eq!((reply.text.as_str(), reply.calls.len()), ("Half", 0));
    assert_eq!(reply.filtered_by.as_deref(), Some("content_filter"));
}

#[tokio::test]
async fn a_chosen_limit_comes_down_to_the_models_own() {
    for (provider, words, place) in [
        (
            Provider::Bedrock,
            "The maximum tokens you requested exceeds the model limit of 2048. Try again.",
            "/inferenceConfig/maxTokens",
        ),
        (
            Provider::Anthropic,
            "max_tokens: 16384 > 2048, which is the maximum allowed number of output tokens",
            "/max_tokens",
        ),
    ] {
        let too_high = || status(400, json!({"message": words}));
        let cut_off = || ok(response(provider, "Half", json!("max_tokens")));
        let fake = Fake::start([too_high(), cut_off(), cut_off(), too_high()]).await;
        let model = model(&fake.spec(provider));
        for _ in 0..2 {
            // The model's own limit is one that the agent would meet anywhere.
            let reply = model.chat(&conversation()).await.unwrap();
            assert_eq!((reply.cut_off, reply.cut_off_at_default), (true, None));
        }
        let limits: Vec<Value> = fake
            .received()
            .iter()
            .map(|request| request.body.pointer(place).unwrap().clone())
            .collect();
        assert_eq!(limits, [16_384, 2048, 2048]);

        let users_own = ModelSpec {
            max_tokens: Some(9000),
            ..fake.spec(provider)
        };
        assert!(matches!(
            hello(&users_own).await,
            Err(ModelError::Permanent(_))
        ));
    }
}

#[tokio::test]
async fn bedrock_takes_extra_fields_beside_its_own() {
    let fake = Fake::start([ok(response(Provider::Bedrock, "Half", json!("max_tokens")))]).await;
    let mut spec = fake.spec(Provider::Bedrock);
    spec.temperature = Some(1.0);
    spec.extra
        .insert("inferenceConfig".into(), json!({"maxTokens": 50}));
    assert_eq!(hello(&spec).await.unwrap().cut_off_at_default, None);
    assert_eq!(
        fake.received()[0].body["inferenceConfig"],
        json!({"maxTokens": 50, "temperature": 1.0})
    );
}
