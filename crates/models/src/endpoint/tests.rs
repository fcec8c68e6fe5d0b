//! Real hosts are only ever resolved here, never called.

use callsheet_core::model::Provider::{self, *};

use super::*;

fn resolve(provider: Provider, name: &str, base_url: Option<&str>) -> Resolved {
    let spec = ModelSpec {
        provider,
        name: name.into(),
        base_url: base_url.map(Into::into),
        ..Default::default()
    };
    let env = |name: &str| match name {
        "AWS_REGION" => Some("eu-west-1".to_owned()),
        _ if name.ends_with("_KEY") || name.contains("BEARER") => Some(" key\n".to_owned()),
        _ => None,
    };
    resolve_in(&spec, &env).unwrap()
}

/// The address of a model's first request, and the variable and value of its key.
struct Resolved {
    url: Url,
    key: Option<(String, String)>,
}

fn resolve_in(spec: &ModelSpec, env: Env) -> Result<Resolved, String> {
    let endpoint = Endpoint::resolve(spec, env)?;
    let path = endpoint.base_url.path();
    let dialect = Dialect {
        protocol: protocol::of(spec.provider),
        is_responses: protocol::starts_with_responses(spec, path, endpoint.is_own_host),
    };
    let url = endpoint.url(dialect, spec);
    let key = match endpoint.credential {
        Some(Credential::Key {
            variable, value, ..
        }) => Some((variable, value)),
        _ => None,
    };
    Ok(Resolved { url, key })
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
            "https://api.openai.com/v1/responses",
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
            .map(|(variable, value)| (variable.as_str(), value.as_str()));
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

/// Gives the address and the key's variable, as one text.
fn outcome(spec: &ModelSpec, variables: &[(&str, &str)]) -> String {
    let env = |name: &str| {
        let (_, value) = variables.iter().find(|(set, _)| *set == name)?;
        Some(value.to_string())
    };
    match resolve_in(spec, &env) {
        Ok(Resolved {
            url,
            key: Some((variable, _)),
        }) => format!("{url} with {variable}"),
        Ok(Resolved { url, key: None }) => url.to_string(),
        Err(message) => message,
    }
}

fn spec(provider: Provider, base_url: Option<&str>) -> ModelSpec {
    ModelSpec {
        provider,
        name: "m".into(),
        base_url: base_url.map(Into::into),
        ..Default::default()
    }
}

#[test]
fn each_sdks_variable_moves_the_requests_and_the_usual_key_with_them() {
    for (provider, variable, key, path) in [
        (
            OpenAi,
            "OPENAI_BASE_URL",
            "OPENAI_API_KEY",
            "chat/completions",
        ),
        (
            OpenAi,
            "OPENAI_API_BASE",
            "OPENAI_API_KEY",
            "chat/completions",
        ),
        (
            Anthropic,
            "ANTHROPIC_BASE_URL",
            "ANTHROPIC_API_KEY",
            "v1/messages",
        ),
        (
            Anthropic,
            "ANTHROPIC_BASE_URL",
            "ANTHROPIC_AUTH_TOKEN",
            "v1/messages",
        ),
        (
            Azure,
            "AZURE_OPENAI_ENDPOINT",
            "AZURE_OPENAI_AD_TOKEN",
            "openai/v1/chat/completions",
        ),
        (
            Gemini,
            "GOOGLE_GEMINI_BASE_URL",
            "GEMINI_API_KEY",
            "v1beta/models/m:generateContent",
        ),
        (
            Bedrock,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
            "AWS_BEARER_TOKEN_BEDROCK",
            "model/m/converse",
        ),
    ] {
        let gateway = (variable, "https://gateway.example");
        let url = format!("https://gateway.example/{path}");
        assert_eq!(outcome(&spec(provider, None), &[gateway]), url);
        assert_eq!(
            outcome(&spec(provider, None), &[gateway, (key, "key")]),
            format!("{url} with {key}")
        );
    }
}

#[test]
fn a_gateways_key_goes_to_no_other_server() {
    let variables = [
        ("OPENAI_BASE_URL", "https://gateway.example/v1"),
        ("OPENAI_API_KEY", "key"),
    ];
    let at = |base_url| outcome(&spec(OpenAi, Some(base_url)), &variables);
    assert!(at("https://api.openai.com/v1").contains("set `api_key_env`"));
    assert_eq!(
        at("https://other.example"),
        "https://other.example/chat/completions"
    );
    assert!(at("https://gateway.example/team").ends_with("with OPENAI_API_KEY"));
    let not_an_address = [
        ("OPENAI_BASE_URL", "gateway.example"),
        ("OPENAI_API_KEY", "key"),
    ];
    assert!(outcome(&spec(OpenAi, None), &not_an_address).starts_with("OPENAI_BASE_URL must be"));
    assert!(at_own_host(&not_an_address).contains("set `api_key_env`"));
}

fn at_own_host(variables: &[(&str, &str)]) -> String {
    outcome(&spec(OpenAi, Some("https://api.openai.com/v1")), variables)
}

#[test]
fn ollamas_variable_may_be_short() {
    for (value, base) in [
        ("gpu", "http://gpu:11434"),
        ("gpu:8000", "http://gpu:8000"),
        (":8000", "http://localhost:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://gpu", "https://gpu"),
    ] {
        let url = outcome(&spec(Ollama, None), &[("OLLAMA_HOST", value)]);
        assert_eq!(url, format!("{base}/v1/chat/completions"));
    }
}

#[test]
fn the_settings_choose_between_openais_apis() {
    use callsheet_core::model::Api;
    let path = |spec: &ModelSpec| {
        resolve_in(spec, &|name| name.ends_with("_KEY").then(|| "key".into()))
            .unwrap()
            .url
            .path()
            .to_owned()
    };
    let mut own = spec(OpenAi, None);
    own.extra.insert("reasoning_effort".into(), "low".into());
    assert_eq!(path(&own), "/v1/responses");
    own.extra.insert("seed".into(), 1.into());
    assert_eq!(path(&own), "/v1/chat/completions");
    assert_eq!(
        path(&spec(OpenAi, Some("https://example.com/v1/responses"))),
        "/v1/responses"
    );

    let mut azure = spec(
        Azure,
        Some("https://team.openai.azure.com/openai/deployments/m"),
    );
    azure.api = Some(Api::Responses);
    assert_eq!(path(&azure), "/openai/v1/responses");
    azure.api_version = Some("2025-04-01-preview".into());
    assert_eq!(path(&azure), "/openai/responses");
}
