//! Headers, and tokens from a command.

use callsheet_core::model::{ModelSpec, Provider};
use callsheet_models::{Model, ModelError};
use serde_json::json;

use super::fake::*;

fn with_headers(fake: &Fake, headers: &[(&str, &str)]) -> ModelSpec {
    ModelSpec {
        headers: headers
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect(),
        ..fake.spec(Provider::Anthropic)
    }
}

#[tokio::test]
async fn headers_take_variables_and_replace_callsheets_own() {
    let fake = Fake::start([status(
        400,
        json!({"error": {"message": format!("Bad {KEY}")}}),
    )])
    .await;
    let spec = with_headers(
        &fake,
        &[
            ("X-Gateway", "Key ${GATEWAY_KEY}"),
            ("Anthropic-Version", "2030-01-01"),
        ],
    );
    assert!(!hello(&spec).await.unwrap_err().to_string().contains(KEY));
    let headers = &fake.received()[0].headers;
    assert_eq!(headers["x-gateway"], format!("Key {KEY}"));
    assert_eq!(
        headers
            .get_all("anthropic-version")
            .iter()
            .collect::<Vec<_>>(),
        ["2030-01-01"]
    );
    assert_eq!(
        json!(spec),
        json!({"provider": "anthropic", "name": "big-max"})
    );
}

#[tokio::test]
async fn a_bad_header_is_named_without_its_value() {
    let fake = Fake::start([]).await;
    for (name, value, words) in [
        ("X-A", "secret ${UNSET}", "UNSET is not set"),
        ("X-A", "secret ${UNSET", "has no `}`"),
        ("X-A", "secret\nX-B: b", "line break"),
        ("X A: secret", "a", "not valid"),
    ] {
        let error = Model::with_env(&with_headers(&fake, &[(name, value)]), |_| None)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(words) && !error.contains("secret"),
            "{error}"
        );
    }
}

#[cfg(unix)]
fn with_command(fake: &Fake, script: &str) -> ModelSpec {
    ModelSpec {
        api_key_env: None,
        token_command: ["sh", "-c", script].map(String::from).into(),
        ..fake.spec(Provider::Azure)
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_token_is_kept_until_it_is_refused() {
    let expired = || status(401, json!({}));
    let fake = Fake::start([
        says("1"),
        says("2"),
        expired(),
        says("3"),
        expired(),
        expired(),
    ])
    .await;
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "cd '{}'; printf x >> runs; echo made-up-token-$(cat runs)",
        folder.path().display()
    );
    let model = model(&with_command(&fake, &script));
    let ask = || model.ask("", "Hello", None);
    let (one, two) = tokio::join!(ask(), ask());
    assert!(one.is_ok() && two.is_ok());
    assert_eq!(ask().await.unwrap().text, "3");
    let error = ask().await.unwrap_err();
    assert!(
        matches!(&error, ModelError::Permanent(words) if words.contains("`token_command`")),
        "{error:?}"
    );

    for (request, runs) in fake
        .received()
        .iter()
        .zip(["x", "x", "x", "xx", "xx", "xxx"])
    {
        assert_eq!(
            request.headers["authorization"],
            format!("Bearer made-up-token-{runs}")
        );
        assert!(!request.headers.contains_key("api-key"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_that_gives_no_token_stops_everything() {
    let fake = Fake::start([]).await;
    for (script, words) in [
        ("echo Please sign in >&2; exit 1", "Please sign in"),
        ("echo '{\"token\": \"secret\"}'", "nothing else"),
        ("true", "nothing else"),
    ] {
        let error = hello(&with_command(&fake, script)).await.unwrap_err();
        assert!(
            matches!(&error, ModelError::Permanent(said) if said.contains(words) && !said.contains("secret")),
            "{error:?}"
        );
    }
    assert!(fake.received().is_empty());
}
