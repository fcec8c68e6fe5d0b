//! Which variables are redirected, and where keys go.

use axum::response::IntoResponse;
use serde_json::json;

use super::{KEY, Provider, agents_variable, chat, project, run, run_on_openai};
use crate::support::Project;
use crate::support::model::says;

#[test]
fn the_agent_has_a_stand_in_and_the_provider_gets_the_key() {
    let provider = Provider::start(|_| says("Hi"));
    #[rustfmt::skip]
    let ways = [
        ("OPENAI_API_BASE", "OPENAI_API_KEY", "authorization"),
        ("ANTHROPIC_API_URL", "ANTHROPIC_API_KEY", "x-api-key"),
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "authorization"),
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY", "x-goog-api-key"),
        ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "api-key"),
    ];
    for (variable, key, header) in ways {
        let headers = json!({header: format!("Bearer ${key}")});
        let step =
            json!({"variable": variable, "path": format!("/x?key=${key}"), "headers": headers});
        let project = project(&[step], "");
        run(&project, &[(variable, &provider.url), (key, KEY)], &[]).exits(0);
        let received = provider.received().pop().unwrap();
        assert_eq!(received.headers[header], format!("Bearer {KEY}"));
        assert_eq!(received.uri, format!("/x?key={KEY}"));
        assert!(!project.read("env.log").contains(KEY), "{key}");
    }
}

#[test]
fn a_key_goes_to_no_other_provider() {
    let (openai, anthropic) = (
        Provider::start(|_| says("Hi")),
        Provider::start(|_| says("Hi")),
    );
    let project = project(
        &[
            json!({"variable": "ANTHROPIC_BASE_URL", "path": "/$OPENAI_API_KEY?key=$OPENAI_API_KEY"}),
        ],
        "",
    );
    let env = [
        ("OPENAI_BASE_URL", openai.url.as_str()),
        ("OPENAI_API_KEY", KEY),
        ("ANTHROPIC_BASE_URL", anthropic.url.as_str()),
    ];
    run(&project, &env, &[]).exits(0);
    assert!(!anthropic.received()[0].uri.contains(KEY));
}

#[test]
fn the_provider_may_be_named_by_the_file_a_dotenv_another_variable_or_the_code() {
    let provider = Provider::start(|_| says("Hi"));
    let url = format!("{}/v1", provider.url);
    let plan = [chat("Hi")];

    let by_file = project(
        &plan,
        &format!("env: {{OPENAI_BASE_URL: '{url}', OPENAI_API_KEY: {KEY}}}"),
    );
    run(&by_file, &[], &[]).exits(0);

    let by_dotenv = project(&plan, "");
    by_dotenv.write(
        ".env",
        format!("OPENAI_BASE_URL={url}\nOPENAI_API_KEY={KEY}\n"),
    );
    run(&by_dotenv, &[], &[]).exits(0);

    let by_old_name = project(&plan, "");
    run(
        &by_old_name,
        &[("OPENAI_API_BASE", &url), ("OPENAI_API_KEY", KEY)],
        &[],
    )
    .exits(0);

    let by_code = project(&plan, "");
    by_code.write(
        "app/core/settings.py",
        format!("URL = os.getenv('OPENAI_BASE_URL', '{url}')"),
    );
    by_code.write(
        "tests/a.py",
        "os.environ.setdefault('OPENAI_BASE_URL', 'http://127.0.0.1:1')",
    );
    run(&by_code, &[("OPENAI_API_KEY", KEY)], &[]).exits(0);

    let mut own_step = chat("Hi");
    own_step["variable"] = "LLM_URL".into();
    let by_own_name = project(&[own_step], "model_proxy: {variables: [LLM_URL]}");
    run(
        &by_own_name,
        &[("LLM_URL", &url), ("OPENAI_API_KEY", KEY)],
        &[],
    )
    .exits(0);

    let received = provider.received();
    assert_eq!(received.len(), 5);
    for request in received {
        assert_eq!(request.uri, "/v1/chat/completions");
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    }
}

#[test]
fn what_the_proxy_cannot_stand_in_for_is_left_alone() {
    let project = project(&[], "");
    let env = [
        ("GOOGLE_API_KEY", KEY),
        ("AZURE_OPENAI_API_KEY", KEY),
        ("AWS_BEARER_TOKEN_BEDROCK", KEY),
        ("GOOGLE_GENAI_USE_VERTEXAI", "true"),
        ("GEMINI_API_KEY", KEY),
        ("GOOGLE_VERTEX_BASE_URL", "http://127.0.0.1/vertex"),
        ("BASE_URL", "http://127.0.0.1/shop"),
    ];
    run(&project, &env, &[]).exits(0);
    for (name, value) in env {
        assert_eq!(agents_variable(&project, name), value);
    }
    // Azure's clients would refuse these, or take them for their own.
    assert!(agents_variable(&project, "OPENAI_BASE_URL").is_null());
    assert!(agents_variable(&project, "OPENAI_API_BASE").is_null());
}

#[test]
fn an_agent_keeps_its_key_if_its_file_says_so_or_it_only_ever_took_the_worlds_tools() {
    let provider = Provider::start(|_| says("Hi"));
    for (settings, code) in [
        ("model_proxy: {enabled: false}", ""),
        ("model_proxy: {real_keys: [OPENAI_API_KEY]}", ""),
        ("tool_server: {host: localhost}", ""),
        ("tools: world", ""),
        ("", "TOOLS = 'tools_url'"),
    ] {
        let project = project(&[], settings);
        project.write("agent.py", project.read("agent.py") + code);
        run_on_openai(&project, &provider, &[]).exits(0);
        assert_eq!(
            agents_variable(&project, "OPENAI_API_KEY"),
            KEY,
            "{settings}{code}"
        );
    }
}

#[test]
fn only_the_agents_own_address_leads_anywhere() {
    let provider = Provider::start(|_| says("Hi"));
    let project = project(&[], "");
    let code = "
import os, urllib.error, urllib.request
url = os.environ['OPENAI_BASE_URL']
secret = url.split('/')[3]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for url, headers, status in [(url.replace(secret, 'f' * 32), {}, 404), (url, {'Origin': 'null'}, 403)]:
    try:
        direct.open(urllib.request.Request(url + '/models', headers=headers))
    except urllib.error.HTTPError as error:
        assert error.code == status
print('Done.')
";
    project.write("agent.py", code);
    run_on_openai(&project, &provider, &[]).exits(0);
    assert!(provider.received().is_empty());
}

/// The way out of the machine is a server of the test's own, so nothing can leave.
#[test]
fn only_a_providers_own_key_goes_to_an_address_that_nothing_named() {
    for (key, is_sent) in [
        ("sk-gateway-0123456789", false),
        ("sk-proj-made-up-0123456789", true),
    ] {
        let way_out = Provider::start(|_| axum::http::StatusCode::FORBIDDEN.into_response());
        let project = project(&[chat("Hi")], "");
        let env = [
            ("OPENAI_API_KEY", key),
            ("HTTPS_PROXY", way_out.url.as_str()),
            ("https_proxy", way_out.url.as_str()),
            ("NO_PROXY", ""),
            ("no_proxy", ""),
        ];
        let ran = run(&project, &env, &[]).exits(3);
        assert_eq!(
            ran.stdout.contains("Set OPENAI_BASE_URL"),
            !is_sent,
            "{ran:?}"
        );
        assert_eq!(way_out.received().is_empty(), !is_sent);
    }
}

#[test]
fn an_sdk_with_no_key_stops_the_run_and_any_other_crash_fails() {
    for (last_words, code) in [
        (
            "OpenAIError: Missing credentials. Please pass an `api_key`",
            3,
        ),
        ("TypeError: Could not resolve authentication method.", 3),
        ("ValueError: No API key was provided.", 3),
        ("ValueError: the user has missing credentials", 1),
    ] {
        let script = format!("import sys; sys.exit({last_words:?})");
        let agent = json!({"command": ["python3", "-c", script]}).to_string();
        let case = "{id: A, input: Hi, reply: {contains: [ok]}}";
        let project = Project::new(&[("agent.yaml", &agent), ("cases/a.yaml", case)]);
        project.run(&["run", "."]).exits(code).says(last_words);
    }
}
