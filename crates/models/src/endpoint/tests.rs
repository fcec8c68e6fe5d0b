//! Real hosts are only ever resolved here, never called.

use callsheet_core::model::Provider::{self, *};

use super::*;

fn resolve(provider: Provider, name: &str, base_url: Option<&str>) -> Endpoint {
    let spec = ModelSpec {
        provider,
        name: name.into(),
        base_url: base_url.map(Into::into),
        ..Default::default()
    };
    let env = |name: &str| {
        Some(
            if name == "AWS_REGION" {
                "eu-west-1"
            } else {
                " key\n"
            }
            .to_owned(),
        )
    };
    Endpoint::resolve(&spec, &env).unwrap()
}

#[test]
fn each_provider_has_its_own_address_and_variable() {
    let gemini = "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent";
    let bedrock =
        "https://bedrock-runtime.eu-west-1.amazonaws.com/model/arn:profile%2Fm:0/converse";
    for (provider, name, url, variable) in [
        (
            OpenAi,
            "m",
            "https://api.openai.com/v1/chat/completions",
            Some("OPENAI_API_KEY"),
        ),
        (
            Anthropic,
            "m",
            "https://api.anthropic.com/v1/messages",
            Some("ANTHROPIC_API_KEY"),
        ),
        (Gemini, "models/m", gemini, Some("GEMINI_API_KEY")),
        (
            Bedrock,
            "arn:profile/m:0",
            bedrock,
            Some("AWS_BEARER_TOKEN_BEDROCK"),
        ),
        (
            Ollama,
            "m",
            "http://localhost:11434/v1/chat/completions",
            None,
        ),
    ] {
        let endpoint = resolve(provider, name, None);
        assert_eq!(endpoint.url.as_str(), url);
        let key = endpoint
            .key
            .as_ref()
            .map(|key| (key.variable.as_str(), key.value.as_str()));
        assert_eq!(key, variable.map(|variable| (variable, "key")));
    }
}

#[test]
fn the_usual_key_goes_only_to_the_providers_own_host() {
    for (provider, base, gets_key) in [
        (Azure, "https://team.openai.azure.com", true),
        (Azure, "https://team.services.ai.azure.com/", true),
        (Azure, "http://team.openai.azure.com", false),
        (Azure, "https://team.openai.azure.com.example.com", false),
        (Azure, "https://team.cloudapp.azure.com", false),
        (OpenAi, "https://api.openai.com/v1", true),
        (OpenAi, "https://api.openai.com@example.com/v1", false),
        (OpenAi, "https://api.anthropic.com/v1", false),
        (
            Bedrock,
            "https://bedrock-runtime.us-gov-west-1.amazonaws.com",
            true,
        ),
        (
            Bedrock,
            "https://bedrock-runtime.s3-us-west-2.amazonaws.com",
            false,
        ),
    ] {
        assert_eq!(
            resolve(provider, "m", Some(base)).key.is_some(),
            gets_key,
            "{base}"
        );
    }
}

#[test]
fn a_base_url_may_be_written_in_any_usual_way() {
    for (provider, paths, expected) in [
        (
            OpenAi,
            ["/v1", "/v1/", "/v1/chat/completions"],
            "/v1/chat/completions",
        ),
        (Ollama, ["", "/api", "/v1/"], "/v1/chat/completions"),
        (
            Anthropic,
            ["/gw/", "/gw/v1", "/gw/v1/messages"],
            "/gw/v1/messages",
        ),
        (
            Azure,
            ["/", "/openai", "/openai/v1/"],
            "/openai/v1/chat/completions",
        ),
        (
            Gemini,
            ["", "/v1beta", "/v1beta/"],
            "/v1beta/models/m:generateContent",
        ),
    ] {
        for path in paths {
            let endpoint = resolve(
                provider,
                "m",
                Some(&format!("https://example.com{path}?team=a")),
            );
            assert_eq!(
                endpoint.url.as_str(),
                format!("https://example.com{expected}?team=a")
            );
        }
    }
}

#[test]
fn loopback_is_known_by_every_name() {
    let loopback = |host: &str| {
        network::is_loopback(
            Url::parse(&format!("http://{host}:80"))
                .unwrap()
                .host_str()
                .unwrap(),
        )
    };
    assert!(
        [
            "localhost",
            "LOCALHOST",
            "a.localhost",
            "127.0.0.2",
            "[::1]",
            "0.0.0.0"
        ]
        .into_iter()
        .all(loopback)
    );
    assert!(
        !["localhost.example.com", "192.0.2.1"]
            .into_iter()
            .any(loopback)
    );
}
