//! The marks that ask a provider to cache the start of a request.

use callsheet_core::model::{ModelSpec, Provider};
use serde_json::{Value, json};

use crate::fake::{Fake, model, status};

/// The first message as it is sent, with marks after "one " and "two ", and two that would leave a blank.
async fn sent(provider: Provider, name: &str) -> Value {
    let fake = Fake::start([status(401, json!({}))]).await;
    let spec = ModelSpec {
        name: name.to_owned(),
        ..fake.spec(provider)
    };
    let asked = model(&spec)
        .ask_and_cache("", "one two three", &[0, 4, 8, 13], None)
        .await;
    assert!(asked.is_err());
    fake.received()[0].body["messages"][0]["content"].clone()
}

#[tokio::test]
async fn each_provider_gets_its_own_marks_or_none() {
    let mark = json!({"type": "ephemeral"});
    assert_eq!(
        sent(Provider::Anthropic, "claude").await,
        json!([
            {"type": "text", "text": "one ", "cache_control": mark},
            {"type": "text", "text": "two ", "cache_control": mark},
            {"type": "text", "text": "three"},
        ])
    );
    let point = json!({"cachePoint": {"type": "default"}});
    assert_eq!(
        sent(Provider::Bedrock, "us.anthropic.claude-sonnet-4-6").await,
        json!([{"text": "one "}, point, {"text": "two "}, point, {"text": "three"}])
    );
    assert_eq!(
        sent(Provider::Bedrock, "meta.llama3-70b-instruct-v1:0").await,
        json!([{"text": "one two three"}])
    );
    assert_eq!(sent(Provider::OpenAi, "gpt").await, "one two three");
}
