//! `import` on the rarer spellings that the tracing specifications allow.

use serde_json::{Value, json};

use crate::support::traffic::{jaeger, lines, otlp, span};
use crate::support::{Project, json_lines};

fn draft(export: Value) -> Value {
    let project = Project::new(&[("log.jsonl", &lines([export]))]);
    project
        .run(&["import", "log.jsonl", "--out", "d.jsonl"])
        .exits(0);
    json_lines(&project.path("d.jsonl")).remove(0)
}

fn suite_file(export: Value, name: &str) -> String {
    let project = Project::new(&[("log.jsonl", &lines([export]))]);
    project
        .run(&["import", "log.jsonl", "--as", "suite", "--out", "s"])
        .exits(0);
    project.read(&format!("s/{name}"))
}

fn agent() -> Value {
    span(
        "ab",
        "a1",
        "",
        2,
        json!({"openinference.span.kind": "AGENT", "input.value": "Pay it"}),
    )
}

fn tool(name: &str, id: &str, parent: &str, start: u64) -> Value {
    span(
        "ab",
        id,
        parent,
        start,
        json!({"openinference.span.kind": "TOOL", "tool.name": name}),
    )
}

#[test]
fn ids_are_hex_in_either_case() {
    let mut inner = tool("pay", "C3", "B2", 40);
    inner["traceId"] = json!("AB");
    let spans = [
        agent(),
        tool("pay", "b2", "a1", 20),
        inner,
        tool("mail", "D4", "A1", 60),
    ];
    let mut export = otlp(&spans);
    export["resourceSpans"][0]["scopeSpans"][0]["spans"][3]["traceId"] = json!("AB");
    assert_eq!(
        draft(export)["expected_calls"],
        json!([{"tool": "pay"}, {"tool": "mail"}])
    );
}

#[test]
fn jaeger_spans_keep_their_order_and_their_parents() {
    let spans = [
        agent(),
        tool("mail", "d", "a1", 60),
        tool("pay", "b", "a1", 20),
        tool("pay", "c", "b", 40),
    ];
    let mut export = jaeger(&spans);
    let spans = &mut export["data"][0]["spans"];
    (spans[2]["startTime"], spans[3]["startTime"]) = (json!(20.0), json!(40));
    spans[1]["startTime"] = json!("60");
    let link = json!({"refType": "FOLLOWS_FROM", "spanID": "f"});
    spans[3]["references"]
        .as_array_mut()
        .unwrap()
        .insert(0, link);
    assert_eq!(
        draft(export)["expected_calls"],
        json!([{"tool": "pay"}, {"tool": "mail"}])
    );
}

#[test]
fn a_rendered_prompt_is_not_what_the_user_said() {
    let prompt = span(
        "ab",
        "f",
        "",
        1,
        json!({"openinference.span.kind": "PROMPT", "input.value": "Be {x}"}),
    );
    assert_eq!(draft(otlp(&[prompt, agent()]))["input"], "Pay it");
}

#[test]
fn open_inference_may_give_a_function_call_and_a_bare_schema() {
    let attributes = json!({
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Pay it",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.function_call_name": "pay",
        "llm.output_messages.0.message.function_call_arguments_json": r#"{"sum": 3}"#,
        "llm.tools.0.tool.name": "pay",
        "llm.tools.0.tool.description": "Settles a bill",
        "llm.tools.0.tool.json_schema": r#"{"type": "object", "properties": {"sum": {}, "currency": {}}}"#,
    });
    let export = otlp(&[span("ab", "a1", "", 1, attributes)]);
    assert_eq!(
        draft(export.clone())["expected_calls"],
        json!([{"tool": "pay", "args": {"sum": 3}}])
    );
    let tools = suite_file(export, "tools.yaml");
    assert!(
        tools.contains("Settles a bill") && tools.contains("currency"),
        "{tools}"
    );
}

#[test]
fn open_llmetry_records_a_python_call() {
    let export = |args: Value| {
        let attributes = json!({
            "traceloop.span.kind": "tool",
            "traceloop.entity.name": "pay",
            "traceloop.entity.input": json!({"args": args, "kwargs": {"sum": 3}}).to_string(),
            "traceloop.entity.output": r#""settled""#,
        });
        otlp(&[agent(), span("ab", "b2", "a1", 3, attributes)])
    };
    assert_eq!(
        draft(export(json!([])))["expected_calls"],
        json!([{"tool": "pay", "args": {"sum": 3}}])
    );
    assert_eq!(
        draft(export(json!(["B1"])))["expected_calls"],
        json!([{"tool": "pay"}])
    );
    assert!(suite_file(export(json!([])), "cases/production.yaml").contains("result: settled"));
}
