//! Tools that the provider runs: their calls are traced, or else their absence proves nothing.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::formats::{events, respond};
use super::{Provider, run};
use crate::support::Project;

const RESPONSES: (&str, &str) = ("OPENAI_BASE_URL", "/responses");
const CHAT: (&str, &str) = ("OPENAI_BASE_URL", "/chat/completions");
const ANTHROPIC: (&str, &str) = ("ANTHROPIC_BASE_URL", "/v1/messages");
const GEMINI: (&str, &str) = ("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/m:generateContent");

fn step((variable, path): (&str, &str), mut body: Value) -> Value {
    body["model"] = "m".into();
    json!({"variable": variable, "path": path, "body": body.to_string(), "goes_on": true})
}

/// Answers with these bodies in turn, again and again. `429` stands for a rate limit.
fn provider(bodies: &[String]) -> Provider {
    let bodies = bodies.to_vec();
    Provider::start(move |number| match bodies[number % bodies.len()].as_str() {
        "429" => StatusCode::TOO_MANY_REQUESTS.into_response(),
        body => respond(body, body.starts_with("data:")),
    })
}

/// Runs a case for each of three checks on the first of the live `tools`. Gives their statuses and one trial.
fn verdicts(tools: &[&str], plan: &[Value], bodies: &[String]) -> (Value, Value) {
    let tool = tools[0];
    let cases = json!([
        {"id": "A", "input": "One", "forbidden_tools": [tool]},
        {"id": "B", "input": "Two", "max_calls": 0},
        {"id": "C", "input": "Three", "required_tools": [tool]},
    ]);
    let tools: Vec<Value> = tools
        .iter()
        .map(|name| json!({"name": name, "live": true}))
        .collect();
    let project = Project::new(&[
        ("tools.yaml", &json!(tools).to_string()),
        ("cases/all.yaml", &cases.to_string()),
        ("agent.yaml", "command: [python3, agent.py]"),
        ("agent.py", include_str!("agent.py")),
        ("plan.json", &json!(plan).to_string()),
    ]);
    let provider = provider(bodies);
    let variable = plan[0]["variable"].as_str().unwrap();
    run(&project, &[(variable, &provider.url)], &[]);
    let trials = project.trials("run");
    let status = |trial: &Value| match trial["undecided"][0] {
        Value::Null => trial["status"].clone(),
        _ => "undecided".into(),
    };
    let statuses = trials.iter().map(status).collect();
    (statuses, trials[0].clone())
}

/// Checks the verdicts, and each call's tool, arguments, response and whether that is only a part.
fn assert_traced(tools: &[&str], plan: &[Value], bodies: &[String], expected: &Value) {
    let (statuses, trial) = verdicts(tools, plan, bodies);
    assert_eq!(statuses, json!(["failed", "failed", "passed"]), "{trial}");
    assert!(trial["untraced_tools"].is_null(), "{trial}");
    let mut calls = Vec::new();
    for step in trial["trace"].as_array().unwrap() {
        if step["tool"].is_string() {
            let response = &step["response"];
            let got = response
                .get("result")
                .unwrap_or(&response["error"]["message"]);
            calls.push(json!([
                step["tool"],
                step["args"],
                got,
                step["result_unseen"] == true
            ]));
        }
    }
    assert_eq!(json!(calls), *expected);
}

fn response_with(output: &Value) -> Value {
    json!({"id": "r1", "status": "completed", "output": output})
}

fn search_item() -> Value {
    let action = json!({"type": "search", "query": "q", "sources": [{"url": "u"}]});
    json!({"type": "web_search_call", "id": "w", "status": "completed", "action": action})
}

fn traced_search(name: &str) -> Value {
    json!([name, {"type": "search", "query": "q"}, {"sources": [{"url": "u"}]}, true])
}

#[test]
fn hosted_calls_in_responses_are_traced() {
    let offered = json!({"tools": [
        {"type": "web_search_preview"}, {"type": "file_search"}, {"type": "code_interpreter"},
        {"type": "mcp", "server_label": "wiki"},
    ]});
    let output = json!([
        search_item(),
        {"type": "file_search_call", "id": "f", "status": "completed", "queries": ["q"], "results": [{"text": "t"}]},
        {"type": "code_interpreter_call", "id": "c", "status": "completed", "code": "1", "outputs": null},
        {"type": "mcp_list_tools", "id": "l", "server_label": "wiki", "tools": []},
        {"type": "mcp_call", "id": "m", "server_label": "wiki", "name": "read", "arguments": "{\"p\":1}", "output": "page"},
        {"type": "mcp_call", "id": "n", "server_label": "wiki", "name": "erase", "arguments": "{}", "error": "no"},
    ]);
    let mut stream = Vec::new();
    for (index, item) in output.as_array().unwrap().iter().enumerate() {
        stream.push(
            json!({"type": "response.output_item.done", "output_index": index, "item": item}),
        );
    }
    stream.push(json!({"type": "response.completed", "response": response_with(&output)}));
    let expected = json!([
        traced_search("web_search_preview"),
        ["file_search", {"queries": ["q"]}, [{"text": "t"}], false],
        ["code_interpreter", {"code": "1"}, null, true],
        ["wiki", {"name": "read", "arguments": {"p": 1}}, "page", false],
        ["erase", {}, "no", false],
    ]);
    let tools = [
        "web_search_preview",
        "file_search",
        "code_interpreter",
        "wiki",
        "erase",
    ];
    let plan = [step(RESPONSES, offered)];
    for body in [response_with(&output).to_string(), events(&stream)] {
        assert_traced(&tools, &plan, &[body], &expected);
    }
}

#[test]
fn a_background_response_is_traced_once_and_only_if_it_is_fetched() {
    let start = step(
        RESPONSES,
        json!({"tools": [{"type": "web_search"}], "background": true}),
    );
    let fetch = json!({"variable": RESPONSES.0, "path": "/responses/r1"});
    let queued = json!({"id": "r1", "status": "queued", "output": []}).to_string();
    let done = response_with(&json!([search_item()])).to_string();
    let plan = [start, fetch.clone(), fetch];
    let bodies = [queued, done.clone(), done];
    assert_traced(
        &["web_search"],
        &plan,
        &bodies,
        &json!([traced_search("web_search")]),
    );
    let (statuses, trial) = verdicts(&["web_search"], &plan[..1], &bodies[..1]);
    assert_eq!(statuses, json!(vec!["undecided"; 3]), "{trial}");
}

#[test]
fn anthropics_server_tools_are_traced_even_across_a_pause() {
    let offered = json!({
        "tools": [
            {"type": "web_search_20250305", "name": "web_search"},
            {"type": "code_execution_20250825", "name": "code_execution"},
            {"type": "mcp_toolset", "mcp_server_name": "wiki"},
        ],
        "mcp_servers": [{"type": "url", "name": "wiki"}],
    });
    let first = json!([
        {"type": "server_tool_use", "id": "a", "name": "web_search", "input": {"query": "q"}},
        {"type": "web_search_tool_result", "tool_use_id": "a", "content": [{"url": "u", "encrypted_content": "x"}]},
        {"type": "server_tool_use", "id": "b", "name": "bash_code_execution", "input": {"command": "ls"}},
    ]);
    let second = json!([
        {"type": "bash_code_execution_tool_result", "tool_use_id": "b",
         "content": {"type": "bash_code_execution_tool_result_error", "error_code": "unavailable"}},
        {"type": "mcp_tool_use", "id": "c", "name": "read", "server_name": "wiki", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "c", "is_error": false, "content": [{"type": "text", "text": "page"}]},
        {"type": "text", "text": "Found."},
    ]);
    let whole =
        |content: &Value| json!({"content": content, "stop_reason": "pause_turn"}).to_string();
    let streamed = |content: &Value| {
        let mut stream = vec![json!({"type": "message_start", "message": {"content": []}})];
        for (index, mut block) in content.as_array().unwrap().iter().cloned().enumerate() {
            let input = block
                .get_mut("input")
                .map(|input| std::mem::replace(input, json!({})));
            stream.push(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            );
            if let Some(input) = input {
                let delta = json!({"type": "input_json_delta", "partial_json": input.to_string()});
                stream.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            }
        }
        stream.push(json!({"type": "message_delta", "delta": {"stop_reason": "pause_turn"}}));
        events(&stream)
    };
    let expected = json!([
        ["web_search", {"query": "q"}, [{"url": "u"}], true],
        ["code_execution", {"command": "ls"}, "unavailable", false],
        ["wiki", {"name": "read", "arguments": {}}, "page", false],
    ]);
    let plan = vec![step(ANTHROPIC, offered); 2];
    for bodies in [
        [&first, &second].map(whole),
        [&first, &second].map(streamed),
    ] {
        assert_traced(
            &["web_search", "code_execution", "wiki"],
            &plan,
            &bodies,
            &expected,
        );
    }
}

#[test]
fn geminis_search_and_code_are_traced() {
    let plan = [step(
        GEMINI,
        json!({"tools": [{"google_search": {}}, {"codeExecution": {}}]}),
    )];
    let content = json!({"parts": [
        {"executableCode": {"language": "PYTHON", "code": "print(2)"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "two"}},
        {"text": "Two."},
    ]});
    let grounding = json!({"webSearchQueries": ["q"], "groundingChunks": [{"web": {"uri": "u"}}]});
    let whole = json!({"candidates": [{"content": content, "groundingMetadata": grounding, "finishReason": "STOP"}]});
    let stream = events(&[
        json!({"candidates": [{"content": content, "groundingMetadata": {"webSearchQueries": ["q"]}}]}),
        json!({"candidates": [{"groundingMetadata": grounding}]}),
        json!({"candidates": [{"groundingMetadata": {}, "finishReason": "STOP"}]}),
    ]);
    let expected = json!([
        ["codeExecution", {"language": "PYTHON", "code": "print(2)"}, "two", false],
        ["google_search", {"query": "q"}, {"sources": [{"uri": "u"}]}, true],
    ]);
    for body in [whole.to_string(), stream] {
        assert_traced(
            &["google_search", "codeExecution"],
            &plan,
            &[body],
            &expected,
        );
    }
}

#[test]
fn a_hosted_tool_that_was_not_called_passes_even_after_a_rate_limit() {
    let plan = vec![step(RESPONSES, json!({"tools": [{"type": "web_search"}]})); 2];
    let message = json!([{"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}]);
    let bodies = ["429".to_owned(), response_with(&message).to_string()];
    let (statuses, trial) = verdicts(&["web_search"], &plan, &bodies);
    assert_eq!(statuses, json!(["passed", "passed", "failed"]), "{trial}");
}

#[test]
fn calls_that_cannot_be_read_leave_checks_undecided() {
    let message = json!([{"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}]);
    let answer = response_with(&message).to_string();
    let chat = json!({"choices": [{"message": {"content": "Hi"}}]}).to_string();
    let broken = events(&[json!({"type": "response.created", "response": {"output": []}})]);
    let offer = |kind: &str| step(RESPONSES, json!({"tools": [{"type": kind}]}));
    for (tool, plan, bodies) in [
        ("x_search", vec![offer("x_search")], vec![answer.clone()]),
        (
            "web_search",
            vec![step(CHAT, json!({"web_search_options": {}}))],
            vec![chat],
        ),
        (
            "web_search",
            vec![offer("web_search"); 2],
            vec![broken, answer],
        ),
    ] {
        let (statuses, trial) = verdicts(&[tool], &plan, &bodies);
        assert_eq!(statuses, json!(vec!["undecided"; 3]), "{trial}");
        assert_eq!(trial["untraced_tools"], json!([tool]));
        assert!(
            trial.to_string().contains("could not read its calls"),
            "{trial}"
        );
    }
}
