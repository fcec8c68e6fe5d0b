//! What each kind of agent is told of earlier tool calls, and of an `input` that is a map.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

const TOOLS: &str =
    "[{name: order_get, parameters: {type: object, properties: {id: {}}}, returns: {}}]";
const CASE: &str = "
id: A
history:
  - {role: user, content: Where is O-1?}
  - {tool: order_get, args: {id: O-1}, result: {status: Lost}}
  - {role: assistant, content: It is lost.}
input: Thanks
forbidden_tools: [order_get]
";
const MAP_CASE: &str = "{id: A, input: {city: Oslo, days: 3}, reply: {matches: [.]}}";

fn project(agent: &str, case: &str) -> Project {
    Project::new(&[
        ("agent.yaml", agent),
        ("tools.yaml", TOOLS),
        ("cases/a.yaml", case),
    ])
}

/// Runs the suite, which must pass, and reads its only reply as JSON.
fn reply(project: &Project) -> Value {
    project.run(&["run", ".", "--out", "run"]).exits(0);
    let trial = project.trials("run").remove(0);
    let last = trial["trace"].as_array().unwrap().last().unwrap();
    serde_json::from_str(last["text"].as_str().unwrap()).unwrap()
}

fn chat_messages() -> Value {
    let function = json!({"name": "order_get", "arguments": r#"{"id":"O-1"}"#});
    json!([
        {"role": "user", "content": "Where is O-1?"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "past00001", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "past00001", "content": r#"{"status":"Lost"}"#},
        {"role": "assistant", "content": "It is lost."},
        {"role": "user", "content": "Thanks"},
    ])
}

#[test]
fn an_external_agent_gets_earlier_calls_in_its_format() {
    let told = |format: &str| {
        let agent = format!("{{command: [cat], tools: world, history_format: {format}}}");
        reply(&project(&agent, CASE))["messages"].take()
    };
    assert_eq!(told("null"), chat_messages());
    assert_eq!(
        told("responses").as_array().unwrap()[1..3],
        [
            json!({"type": "function_call", "call_id": "past00001", "name": "order_get", "arguments": r#"{"id":"O-1"}"#}),
            json!({"type": "function_call_output", "call_id": "past00001", "output": r#"{"status":"Lost"}"#}),
        ]
    );
    assert_eq!(
        told("text")[1],
        json!({"role": "assistant", "content": r#"[I called order_get with {"id":"O-1"}, and got: {"status":"Lost"}]"#})
    );
}

#[test]
fn a_model_gets_earlier_calls_in_its_own_protocol() {
    for (settings, call, result) in [
        (
            "provider: openai",
            "/messages/1/tool_calls/0/function/name",
            "/messages/2/content",
        ),
        (
            "provider: openai, api: responses",
            "/input/1/name",
            "/input/2/output",
        ),
        (
            "provider: anthropic",
            "/messages/1/content/0/name",
            "/messages/2/content/0/content",
        ),
        (
            "provider: gemini",
            "/contents/1/parts/0/functionCall/name",
            "/contents/2/parts/0/functionResponse/response/content",
        ),
        (
            "provider: bedrock",
            "/messages/1/content/0/toolUse/name",
            "/messages/2/content/0/toolResult/content/0/text",
        ),
    ] {
        let model = ScriptedModel::start(|_| StatusCode::BAD_REQUEST.into_response());
        let agent = format!("model: {{{settings}, name: m, base_url: '{}'}}", model.url);
        project(&agent, CASE).run(&["run", ".", "--out", "run"]);
        let request = model.requests().remove(0);
        assert_eq!(
            request.pointer(call),
            Some(&json!("order_get")),
            "{request}"
        );
        assert_eq!(
            request.pointer(result),
            Some(&json!(r#"{"status":"Lost"}"#)),
            "{request}"
        );
    }
}

#[test]
fn a_transcript_may_repeat_the_history_with_or_without_its_calls() {
    let whole = chat_messages().as_array().unwrap().clone();
    let texts = vec![whole[0].clone(), whole[3].clone(), whole[4].clone()];
    let calls_again = vec![whole[4].clone(), whole[1].clone(), whole[2].clone()];
    for (mut messages, code) in [(whole, 0), (texts, 0), (calls_again, 1)] {
        messages.push(json!({"role": "assistant", "content": "Bye"}));
        let project = project("{transcripts: t.jsonl, results: recorded}", CASE);
        project.write(
            "t.jsonl",
            json!({"case": "A", "messages": messages}).to_string(),
        );
        project.run(&["run", ".", "--out", "run"]).exits(code);
        project
            .run(&["show", "run", "A"])
            .says("I called order_get");
        let steps = project.trials("run")[0]["trace"].take();
        assert_eq!(steps[3]["text"], "Thanks");
    }
}

#[test]
fn an_input_that_is_a_map_reaches_a_program_as_one() {
    let input = json!({"city": "Oslo", "days": 3});
    let told = reply(&project("{command: [cat], tools: world}", MAP_CASE));
    assert_eq!(told["message"], input);
    assert_eq!(
        told["messages"],
        json!([{"role": "user", "content": input.to_string()}])
    );

    let service = ScriptedModel::start(|request| says(&request.to_string()));
    for (body, expected) in [
        ("'{{ message }}'", input.clone()),
        ("{place: '{{ message.city }}'}", json!({"place": "Oslo"})),
    ] {
        let agent = format!(
            "{{tools: world, http: {{url: '{}', body: {body}, reply: '$.choices[0].message.content'}}}}",
            service.url
        );
        assert_eq!(reply(&project(&agent, MAP_CASE)), expected);
    }
}
