use std::time::Duration;

use serde_json::json;

use super::service::{Service, json_response, response, stream};
use super::{SAYS_OK, cases, project, trials};
use crate::support::Ran;

#[test]
fn a_crash_is_a_failure_an_outage_is_an_error_and_nothing_is_sent_twice() {
    let chunk = "data: {\"choices\": [{\"delta\": {\"content\": \"ok\"}}]}\n\n";
    let choice = |reason| {
        json_response(json!({"choices": [{"message": {"content": "ok"}, "finish_reason": reason}]}))
    };
    let table = [
        (
            response(500, "application/json", r#"{"detail": "KeyError"}"#),
            "failed",
            "HTTP 500: KeyError",
        ),
        (String::new(), "failed", "dropped the connection"),
        (
            "HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\nok".into(),
            "failed",
            "dropped the connection",
        ),
        (
            response(200, "application/json", r#"{"choices": ["#),
            "failed",
            "not valid JSON",
        ),
        (
            stream(&format!("{chunk}event: error\ndata: boom\n\n")),
            "failed",
            "reported an error: boom",
        ),
        (stream(chunk), "failed", "stream ended before"),
        (
            response(200, "text/plain", &"x".repeat((4 << 20) + 1)),
            "failed",
            "more than 4 MB",
        ),
        (
            stream(&"\n".repeat((32 << 20) + 1)),
            "failed",
            "more than 32 MB",
        ),
        (choice("length"), "failed", "token limit"),
        (choice("MAX_TOKENS"), "failed", "token limit"),
        (
            choice("malformed_function_call"),
            "failed",
            "malformed tool call",
        ),
        (
            choice("paused"),
            "error",
            "`paused`, which Callsheet does not know",
        ),
        (choice("abort"), "error", "did not finish its reply"),
        (choice("tool_use"), "error", "as a `model` agent"),
        (choice("tool_calls"), "error", "as a `model` agent"),
        (
            response(429, "text/plain", "Slow down"),
            "error",
            "lower --concurrency",
        ),
        (
            response(200, "text/html", "<!DOCTYPE html> ok"),
            "error",
            "a web page",
        ),
        (
            json_response(json!({"answer": "ok"})),
            "error",
            "its keys are answer",
        ),
        (
            json_response(json!({"reply": null})),
            "error",
            "there is no reply",
        ),
        (
            "HTTP/1.1 307 X\r\nLocation: /there\r\n\r\n".into(),
            "error",
            "redirects are not followed",
        ),
    ];
    let responses = table.clone();
    let service = Service::start(move |request| {
        responses[request.json()["messages"][0]["content"]
            .as_str()
            .unwrap()
            .parse::<usize>()
            .unwrap()]
        .0
        .clone()
    });
    let inputs: Vec<String> = (0..table.len()).map(|row| row.to_string()).collect();
    let cases = cases(&inputs.iter().map(String::as_str).collect::<Vec<_>>());
    let trials = trials(
        &project(
            &cases,
            &format!("http: {{url: '{}', preset: openai_chat}}", service.url),
        ),
        1,
    );
    assert_eq!(
        (trials.len(), service.requests().len()),
        (table.len(), table.len())
    );
    for (trial, (_, status, message)) in trials.iter().zip(table) {
        assert!(
            trial["status"] == status && trial.to_string().contains(message),
            "{message}: {trial}"
        );
    }
}

#[test]
fn a_hang_is_a_failure_and_a_service_that_is_down_is_an_error() {
    let service = Service::start(|_| {
        std::thread::sleep(Duration::from_secs(60));
        String::new()
    });
    let agent = |url: &str| format!("http: {{url: '{url}'}}\ntimeout_seconds: 0.5");
    assert_eq!(
        trials(&project(SAYS_OK, &agent(&service.url)), 1)[0]["breakdown"]["kind"],
        "hung"
    );

    // The port is ours, but nothing listens on it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let down = project(
        SAYS_OK,
        &agent(&format!("http://{}", socket.local_addr().unwrap())),
    );
    down.run(&["run", "."])
        .exits(3)
        .says("cannot reach the agent at 127.0.0.1:");
}

#[test]
fn keys_reach_the_service_and_nothing_else() {
    let service = Service::start(|request| {
        let echo = request.head.replace("\r\n", " ");
        response(
            request.json()["message"].as_str().unwrap().parse().unwrap(),
            "text/plain",
            &echo,
        )
    });
    let headers = "{Authorization: 'Bearer ${BOT}', X-Api-Key: s3cret-literal}";
    let agent = format!(
        "http: {{url: '{}/?key=s3cret-query', headers: {headers}}}",
        service.url
    );
    let project = project(&cases(&["200", "500", "400", "401"]), &agent);
    let ran = Ran::of(
        project
            .command(&["run", ".", "--out", "run", "--concurrency", "1"])
            .env("BOT", "s3cret-env"),
    );
    assert!(
        service.requests()[3]
            .head
            .contains("authorization: Bearer s3cret-env\r\n")
    );
    let all = [
        ran.stdout,
        ran.stderr,
        project.read("run/trials.jsonl"),
        project.read("run/run.json"),
    ]
    .concat();
    assert!(all.contains("[hidden]") && !all.contains("s3cret"), "{all}");
}

#[test]
fn mistakes_in_the_file_are_named_and_no_line_is_quoted() {
    for (settings, message) in [
        ("url: localhost/s3cret", "a full http or https address"),
        (
            "url: 'http://{{ user.id }}.localhost/s3cret'",
            "not in its host",
        ),
        (
            "url: 'http://localhost/s3cret', header: x",
            "unknown key `header`",
        ),
        (
            "url: 'http://localhost', headers: 'Key: s3cret'",
            "must be a map",
        ),
        (
            "url: 'http://localhost', headers: {Key: '${CALLSHEET_UNSET}'}",
            "CALLSHEET_UNSET is not set",
        ),
        (
            "url: 'http://localhost', headers: {Key: s3cret",
            "agent.yaml",
        ),
        (
            "url: 'http://localhost', body: {q: '{{ mesage }}'}",
            "`message`",
        ),
        (
            "url: 'http://localhost', body: {q: {{ message }}}",
            "agent.yaml:1",
        ),
        (
            "url: 'http://localhost', body: {q: hello}",
            "never told what the user says",
        ),
        (
            "url: 'http://localhost', reply: '$.a['",
            "must be a JSONPath",
        ),
    ] {
        let ran = project(SAYS_OK, &format!("http: {{{settings}}}"))
            .run(&["run", ".", "--json"])
            .exits(2)
            .says(message);
        assert!(!format!("{ran:?}").contains("s3cret"), "{ran:?}");
    }
}

#[test]
fn a_case_that_cannot_be_told_to_the_service_is_an_error() {
    let service = Service::start(|_| json_response(json!("ok")));
    let cases = "
- {id: A, history: [{role: user, content: Old}], input: Hi, user: {id: U1}, reply: {contains: [ok]}}
- {id: B, input: Hi, user: {id: '..'}, reply: {contains: [ok]}}
- {id: C, turns: [One, Two], user: {id: U1}, reply: {contains: [ok]}}";
    let agent = "http: {url: 'URL/u/{{ user.id }}/chat', body: {q: '{{ message }}'}, conversation_id: $.id}";
    let project = project(cases, &agent.replace("URL", &service.url));
    project
        .run(&["run", "."])
        .exits(3)
        .says("has `history`")
        .says("cannot be put in")
        .says("path of `conversation_id`");
    assert_eq!(service.requests().len(), 1);
}

#[test]
fn a_comparison_advises_a_resume_only_for_errors_that_a_resume_tries_again() {
    let advice = [
        (json_response(json!({"reply": null})), "make a new run"),
        (response(429, "text/plain", "Slow down"), "with --resume"),
    ];
    for (answer, advice) in advice {
        let service = Service::start(move |_| answer.clone());
        let project = project(SAYS_OK, "command: [echo, ok]");
        project.run(&["run", ".", "--out", "base"]).exits(0);
        project.write("agent.yaml", format!("http: {{url: '{}'}}", service.url));
        let ran = project.run(&["run", ".", "--baseline", "base", "--json"]);
        let remedy = ran.exits(3).json()["comparison"]["remedy"]["message"].to_string();
        assert!(remedy.contains(advice), "{remedy}");
    }
}
