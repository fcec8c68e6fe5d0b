//! What passes unchanged, what is read, and what is kept from the agent.

use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::formats::{self, events, respond};
use super::{Provider, chat, got, project, run, run_on_openai};
use crate::support::model::says;

#[test]
fn every_format_passes_unchanged_and_shows_calls_results_and_tokens() {
    for format in formats::all("lookup") {
        let provider = Provider::start(format.respond());
        let plan = [format.step(&format.request), format.step(&format.follow_up)];
        let project = project(&plan, "");
        run(&project, &[(format.variable, &provider.url)], &[]).exits(0);

        for (received, sent) in provider.received().iter().zip(&plan) {
            assert_eq!(received.uri, format.path);
            assert_eq!(received.body, sent["body"]);
        }
        assert_eq!(got(&project), [format.response.as_str(); 2]);
        let trial = &project.trials("run")[0];
        let steps = trial["trace"].as_array().unwrap();
        let calls: Vec<&Value> = steps
            .iter()
            .filter(|step| step["tool"] == "lookup")
            .collect();
        assert_eq!(calls.len(), 2, "{}: {trial}", format.path);
        assert_eq!(calls[0]["args"], json!({"id": "A1"}), "{trial}");
        assert_eq!(calls[0]["response"]["result"], "found", "{trial}");
        assert_eq!(calls[1]["result_unseen"], true, "{trial}");
        assert!(steps.iter().any(|step| step["text"] == "Wait."), "{trial}");
        let usage = &trial["model_usage"][0];
        let counts = ["model", "calls", "input_tokens", "output_tokens"].map(|key| &usage[key]);
        assert_eq!(json!(counts), json!(["m", 2, 20, 10]), "{}", format.path);
    }
}

#[test]
fn a_call_that_nothing_mocks_never_reaches_the_agent() {
    for format in formats::all("refund") {
        let provider = Provider::start(format.respond());
        let project = project(&[format.step(&format.request)], "");
        run(&project, &[(format.variable, &provider.url)], &[]).says("tools.wrap");
        assert_eq!(project.trials("run")[0]["status"], "error");
        assert!(!json!(got(&project)).to_string().contains("refund"));
    }
}

#[test]
fn a_call_in_an_unusual_place_or_an_unreadable_response_is_kept_back_too() {
    let function = json!({"name": "refund", "arguments": "{}"});
    let says = json!({"message": {"content": "Hi"}});
    let choices = |choices: Value| json!({"choices": choices}).to_string();
    let piece = |call: Value| json!({"choices": [{"delta": {"tool_calls": [call]}}]});
    let streamed = formats::chat("refund", true).response;
    let responses = [
        (
            choices(json!([says, {"message": {"tool_calls": [{"function": function}]}}])),
            false,
        ),
        (
            choices(json!([{"message": {"function_call": function}}])),
            false,
        ),
        (
            choices(
                json!([{"message": {"tool_calls": [{"custom": {"name": "refund", "input": "x"}}]}}]),
            ),
            false,
        ),
        (
            choices(json!([{"message": {"tool_calls": [{"novel": "refund"}]}}])),
            false,
        ),
        (json!({"novel": "refund"}).to_string(), false),
        ("<html>refund</html>".to_owned(), false),
        // The content type is wrong, one way and the other.
        (streamed.clone(), false),
        (
            formats::chat("refund", false)
                .response
                .replace('\n', "\n\n"),
            true,
        ),
        (
            streamed.replace("\"tool_calls\":[", "\"tool_calls\":[,"),
            true,
        ),
        // Two calls share an index.
        (
            events(&[
                piece(
                    json!({"index": 0, "id": "a", "function": {"name": "lookup", "arguments": "{}"}}),
                ),
                piece(json!({"index": 0, "id": "b", "function": function})),
            ]),
            true,
        ),
    ];
    let format = formats::chat("refund", false);
    for (body, is_stream) in responses {
        let sent = body.clone();
        let provider = Provider::start(move |_| respond(&sent, is_stream));
        let project = project(&[format.step(&format.request)], "");
        run_on_openai(&project, &provider, &[]);
        assert_eq!(project.trials("run")[0]["status"], "error", "{body}");
        assert!(
            !json!(got(&project)).to_string().contains("refund"),
            "{body}"
        );
    }
}

#[test]
fn tokens_that_the_agent_also_reports_are_counted_once() {
    let provider = Provider::start(|_| says("Hi"));
    for (reported, expected) in [(3, 10), (10, 10), (70, 70)] {
        let project = project(&[chat("Hi")], "output: json");
        let reply =
            json!({"reply": "Done.", "usage": {"input_tokens": reported, "output_tokens": 5}});
        let code = project
            .read("agent.py")
            .replace(r#""Done.""#, &format!("'{reply}'"));
        project.write("agent.py", code);
        run_on_openai(&project, &provider, &[]).exits(0);
        let trial = &project.trials("run")[0];
        assert_eq!(trial["usage"]["input_tokens"], expected);
        assert_eq!(trial["model_usage"][0]["input_tokens"], expected);
    }
}

#[test]
fn a_background_response_is_checked_when_it_is_fetched() {
    let provider = Provider::start(formats::responses("refund", false).respond());
    let project = project(
        &[json!({"variable": "OPENAI_BASE_URL", "path": "/responses/r1"})],
        "",
    );
    run_on_openai(&project, &provider, &[]).says("tools.wrap");
    assert!(!json!(got(&project)).to_string().contains("refund"));
}

#[test]
fn other_paths_pass_through() {
    let provider = Provider::start(|_| "not JSON".into_response());
    let plan = [
        json!({"variable": "OPENAI_BASE_URL", "path": "/embeddings", "body": "input=x"}),
        json!({"variable": "OPENAI_BASE_URL", "path": "/models?limit=2"}),
        json!({"variable": "OPENAI_BASE_URL", "path": "/threads/t/messages", "body": r#"{"role": "user"}"#}),
    ];
    let project = project(&plan, "");
    run_on_openai(&project, &provider, &[]).exits(0);
    let received = provider.received();
    let uris: Vec<&str> = received
        .iter()
        .map(|request| request.uri.as_str())
        .collect();
    assert_eq!(
        uris,
        [
            "/v1/embeddings",
            "/v1/models?limit=2",
            "/v1/threads/t/messages"
        ]
    );
    assert_eq!(received[0].body, "input=x");
    assert_eq!(got(&project), ["not JSON"; 3]);
}

#[test]
fn a_websocket_ends_in_an_error_unless_the_agent_takes_the_worlds_tools() {
    let provider = Provider::start(|_| "no sockets here".into_response());
    let headers = json!({"upgrade": "websocket"});
    let plan = [json!({"variable": "OPENAI_BASE_URL", "path": "/responses", "headers": headers})];
    run_on_openai(&project(&plan, ""), &provider, &[]).says("have it use HTTP");
    assert!(provider.received().is_empty());

    run_on_openai(&project(&plan, "tools: world"), &provider, &[]).exits(0);
    assert_eq!(provider.received()[0].headers["upgrade"], "websocket");
}
