//! Bad settings, and where keys may go.

use callsheet_core::model::ModelSpec;
use callsheet_core::model::Provider::*;
use callsheet_models::{Model, ModelError};
use serde_json::json;

use super::fake::*;

#[test]
fn bad_settings_are_named_before_any_request() {
    type Change = fn(&mut ModelSpec);
    let cases: [(Change, &str); _] = [
        (|_| (), "OPENAI_API_KEY is not set"),
        (
            |spec| spec.api_key_env = Some("BLANK".into()),
            "BLANK is not set",
        ),
        (
            |spec| spec.api_key_env = Some("sk-secret".into()),
            "not a key",
        ),
        (
            |spec| spec.api_key_env = Some("gsk_secret0123456789abcdefABCDEF".into()),
            "not a key",
        ),
        (|spec| spec.name.clear(), "`name`"),
        (
            |spec| spec.base_url = Some("localhost:8080?key=secret".into()),
            "`base_url`",
        ),
        (|spec| spec.provider = Azure, "`base_url`"),
        (|spec| spec.provider = Bedrock, "`region`"),
        (
            |spec| (spec.provider, spec.region) = (Bedrock, Some("example.com/".into())),
            "`region`",
        ),
        (
            |spec| spec.api_version = Some("2024-10-21".into()),
            "`api_version`",
        ),
        (
            |spec| spec.timeout_seconds = Some(f64::NAN),
            "`timeout_seconds`",
        ),
        (
            |spec| spec.requests_per_minute = Some(0),
            "`requests_per_minute`",
        ),
        (
            |spec| spec.extra = [("stream".into(), true.into())].into_iter().collect(),
            "`stream`",
        ),
    ];
    for (change, words) in cases {
        let mut spec = ModelSpec {
            name: "m".into(),
            ..Default::default()
        };
        change(&mut spec);
        let error =
            Model::with_env(&spec, |name| (name == "BLANK").then(|| " ".into())).unwrap_err();
        assert!(
            matches!(&error, ModelError::Permanent(m) if m.contains(words)),
            "{error:?}"
        );
        assert!(!error.to_string().contains("secret"));
    }
}

#[tokio::test]
async fn a_base_url_gets_no_key_unless_one_is_named() {
    for provider in [OpenAi, Azure, Anthropic, Gemini, Bedrock, Ollama] {
        let fake = Fake::start([status(401, json!({}))]).await;
        let error = hello(&ModelSpec {
            api_key_env: None,
            ..fake.spec(provider)
        })
        .await
        .unwrap_err();
        assert!(error.to_string().contains("`api_key_env`"), "{error}");
        let request = &fake.received()[0];
        let sent = format!("{} {:?} {}", request.uri, request.headers, request.body);
        assert!(
            !sent.contains(KEY) && !sent.contains("authorization"),
            "{sent}"
        );
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Fake::start([says("Hi")]).await;
    let fake = Fake::start([with_header(
        status(307, json!({})),
        "location",
        &elsewhere.url,
    )])
    .await;
    let error = hello(&fake.spec(Azure)).await.unwrap_err();
    assert!(
        matches!(&error, ModelError::Permanent(message) if message.contains("redirect")),
        "{error:?}"
    );
    assert!(elsewhere.received().is_empty());
}

/// A proxy is set through the environment, so another test is run under one, in a child process.
#[tokio::test]
async fn loopback_skips_the_proxy() {
    let proxy = Fake::start([]).await;
    let child = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "providers::anthropic"])
        .env_clear()
        .envs([("HTTP_PROXY", &proxy.url), ("ALL_PROXY", &proxy.url)])
        .output();
    assert!(
        String::from_utf8(child.await.unwrap().stdout)
            .unwrap()
            .contains("1 passed")
    );
    assert!(proxy.received().is_empty());
}
