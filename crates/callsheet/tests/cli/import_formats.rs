//! `import`: the turns, calls, results and replies of each format, and what it does not understand.

use serde_json::{Value, json};

use crate::support::traffic::{call, chat, lines, otlp, span};
use crate::support::{Project, json_lines, shared};
use crate::watch::{judge, once, watched_project};

const PARCEL: [&str; 4] = [
    "user: Where is my parcel?",
    r#"call: track {"code":7}"#,
    r#"tool: {"at":"depot"}"#,
    "assistant: At the depot.",
];

/// A project with the log imported as the suite `s`, which is checked to replay its own recordings.
fn imported(log: &str) -> Project {
    let project = Project::new(&[("log", log)]);
    let import = [
        "import",
        "log",
        "--as",
        "suite",
        "--out",
        "s",
        "--no-sanitise",
    ];
    let ran = project.run(&import).exits(0);
    assert!(!format!("{ran:?}").contains("Left out"), "{ran:?}\n{log}");
    project
        .run(&["run", "s", "--agent", "s/recorded.yaml"])
        .exits(0);
    project
}

/// The steps of the one conversation that was imported.
fn steps(project: &Project) -> Vec<String> {
    let transcripts = json_lines(&project.path("s/recorded.jsonl"));
    assert_eq!(transcripts.len(), 1, "{transcripts:?}");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let step = |message: &Value| match &message["tool_calls"][0]["function"] {
        Value::Null => format!("{}: {}", text(&message["role"]), text(&message["content"])),
        call => format!("call: {} {}", text(&call["name"]), text(&call["arguments"])),
    };
    transcripts[0]["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(step)
        .collect()
}

fn user() -> Value {
    json!({"role": "user", "content": "Where is my parcel?"})
}

fn result() -> Value {
    json!({"role": "tool", "tool_call_id": "c", "content": "{\"at\": \"depot\"}"})
}

fn reply() -> Value {
    json!({"role": "assistant", "content": "At the depot."})
}

fn track() -> Value {
    call("c", "track", json!({"code": 7}))
}

/// A model's span that was given these instructions and messages.
fn model(id: &str, start: u64, system: &str, asked: Value, answer: Value) -> Value {
    let attributes = json!({"gen_ai.operation.name": "chat", "gen_ai.system_instructions": system,
        "gen_ai.input.messages": asked.to_string(), "gen_ai.output.messages": json!([answer]).to_string()});
    span("t", id, "", start, attributes)
}

#[test]
fn chat_logs_of_every_provider_give_the_same_steps_and_instructions() {
    let (code, depot) = (json!({"code": 7}), json!({"at": "depot"}));
    let system = json!([{"type": "text", "text": "Be brief."}]);
    let said = |text: &str| json!([{"type": "text", "text": text}]);
    let bedrock = json!({"system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}], "messages": [
        {"role": "user", "content": [{"guardContent": {"text": {"text": "Where is my parcel?"}}}]},
        {"role": "assistant", "content": [{"reasoningContent": {}}, {"toolUse": {"toolUseId": "c", "name": "track", "input": code}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c", "content": [{"json": depot}]}}]}]});
    let converse = json!({"output": {"message": {"role": "assistant", "content": [{"text": "At the depot."}]}}});
    let vercel = |call: Value, result: Value| json!({"system": "Be brief.", "messages": [user(), {"role": "assistant", "content": [call]}, {"role": "tool", "content": [result]}, reply()]});
    let for_screen = |part: Value| json!({"system": "Be brief.", "messages": [user(), {"role": "assistant", "parts": [{"type": "step-start"}, part, said("At the depot.")[0]]}]});
    let logs = [
        json!({"request": bedrock, "response": converse}),
        json!({"input": {"inputBodyJson": bedrock}, "output": {"outputBodyJson": converse}}),
        vercel(
            json!({"type": "tool-call", "toolCallId": "c", "toolName": "track", "args": code}),
            json!({"type": "tool-result", "toolCallId": "c", "toolName": "track", "result": depot}),
        ),
        vercel(
            json!({"type": "tool-call", "toolCallId": "c", "toolName": "track", "input": code}),
            json!({"type": "tool-result", "toolCallId": "c", "toolName": "track", "output": {"type": "json", "value": depot}}),
        ),
        for_screen(
            json!({"type": "tool-track", "toolCallId": "c", "state": "output-available", "input": code, "output": depot}),
        ),
        for_screen(
            json!({"type": "tool-invocation", "toolInvocation": {"toolCallId": "c", "toolName": "track", "args": code, "result": depot}}),
        ),
        json!({"request": {"instructions": "Be brief.", "input": "Where is my parcel?"}, "response": {"output": [{"type": "mcp_list_tools"},
            {"type": "mcp_call", "id": "m", "name": "track", "arguments": code.to_string(), "output": depot.to_string(), "error": null}, reply()]}}),
        json!({"request": {"system": system, "messages": [user()]}, "response": {"type": "message", "role": "assistant", "content": [
            {"type": "mcp_tool_use", "id": "m", "name": "track", "input": code},
            {"type": "mcp_tool_result", "tool_use_id": "m", "content": said(&depot.to_string())}, said("At the depot.")[0]]}}),
        json!({"request": {"systemInstruction": {"parts": [{"text": "Be brief."}]}, "contents": [user(),
            {"role": "model", "parts": [{"functionCall": {"name": "track", "args": code}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "track", "response": depot}}]}]},
            "response": {"candidates": [{"content": {"role": "model", "parts": [{"text": "At the depot."}]}}]}}),
        json!([{"type": "system", "content": "Be brief."}, {"type": "human", "data": {"content": "Where is my parcel?"}},
            {"type": "ai", "content": [{"type": "tool_use", "id": "c", "name": "track", "input": {}}], "tool_calls": [{"id": "c", "name": "track", "args": code}]},
            {"type": "tool", "tool_call_id": "c", "content": depot.to_string()}, {"type": "ai", "content": "At the depot."}]),
    ];
    for log in logs {
        let project = imported(&log.to_string());
        assert_eq!(steps(&project), PARCEL, "{log}");
        assert_eq!(project.read("s/instructions.md"), "Be brief.\n", "{log}");
    }
}

#[test]
fn traces_and_exports_of_every_library_give_the_same_steps() {
    let history = json!([user(), track(), result()]);
    let class = |name: &str, fields: Value| json!({"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": fields});
    let inputs =
        json!({"messages": [[class("HumanMessage", json!({"content": "Where is my parcel?"}))]]});
    let outputs = json!({"generations": [[{"text": "", "message": class("AIMessage", json!({"content": "At the depot."}))}]]});
    let returned =
        json!({"output": {"type": "tool", "tool_call_id": "c", "content": "{\"at\": \"depot\"}"}});
    let definition =
        json!({"role": "tool", "content": {"type": "function", "function": {"name": "track"}}});
    let observation = |id: &str, kind: &str, input: Value, output: Value| json!({"id": id, "traceId": "t", "type": kind, "name": "track", "startTime": format!("2026-01-01T00:00:0{id}Z"), "input": input, "output": output});
    let observations = json!([
        observation(
            "2",
            "TOOL",
            json!({"args": [], "kwargs": {"code": 7}}),
            json!({"at": "depot"})
        ),
        observation("1", "GENERATION", json!([user(), definition]), track()),
        observation(
            "3",
            "GENERATION",
            json!({"messages": history}),
            "At the depot.".into()
        ),
    ]);
    let event = |name: &str, key: &str, value: Value| json!({"name": name, "attributes": [{"key": key, "value": {"stringValue": value.to_string()}}]});
    let mut strands = [
        span(
            "t",
            "1",
            "",
            1,
            json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "track"}),
        ),
        span("t", "2", "", 20, json!({"gen_ai.operation.name": "chat"})),
    ];
    strands[0]["events"] = json!([
        event("gen_ai.tool.message", "content", json!({"code": 7})),
        event(
            "gen_ai.choice",
            "message",
            json!([{"json": {"at": "depot"}}])
        )
    ]);
    strands[1]["events"] = json!([
        event(
            "gen_ai.user.message",
            "content",
            json!([{"text": "Where is my parcel?"}])
        ),
        event(
            "gen_ai.choice",
            "message",
            json!([{"text": "At the depot."}])
        )
    ]);
    let vercel = [
        span(
            "t",
            "1",
            "",
            1,
            json!({"ai.operationId": "ai.streamText.doStream", "ai.prompt.messages": json!([user()]).to_string(),
            "ai.result.toolCalls": json!([{"toolCallId": "c", "toolName": "track", "args": "{\"code\": 7}"}]).to_string()}),
        ),
        span(
            "t",
            "2",
            "",
            20,
            json!({"ai.operationId": "ai.streamText.doStream", "ai.prompt.messages": history.to_string(), "ai.response.text": "At the depot."}),
        ),
    ];
    let first_response = json!({"id": "resp_1", "output": [{"type": "function_call", "call_id": "c", "name": "track", "arguments": "{\"code\": 7}"}]});
    let hosted = json!({"output": [{"type": "mcp_call", "id": "m", "name": "track", "arguments": "{\"code\": 7}", "output": "{\"at\": \"depot\"}"}, reply()]});
    let hosted = span(
        "t",
        "1",
        "",
        1,
        json!({"openinference.span.kind": "LLM", "output.value": hosted.to_string(),
        "llm.input_messages.0.message.content": "Where is my parcel?", "llm.output_messages.1.message.content": "At the depot."}),
    );
    // Each request is a trace of its own, and the second names the response that it continues.
    let responses = [
        span(
            "a",
            "1",
            "",
            1,
            json!({"openinference.span.kind": "LLM", "output.value": first_response.to_string(),
            "llm.input_messages.0.message.content": "Where is my parcel?",
            "llm.output_messages.0.message.contents.0.message_content.type": "reasoning",
            "llm.output_messages.1.message.tool_calls.0.tool_call.id": "c",
            "llm.output_messages.1.message.tool_calls.0.tool_call.function.name": "track",
            "llm.output_messages.1.message.tool_calls.0.tool_call.function.arguments": "{\"code\": 7}"}),
        ),
        span(
            "b",
            "1",
            "",
            20,
            json!({"openinference.span.kind": "LLM", "llm.invocation_parameters": "{\"previous_response_id\": \"resp_1\"}",
            "llm.input_messages.0.message.role": "tool", "llm.input_messages.0.message.tool_call_id": "c",
            "llm.input_messages.0.message.content": "{\"at\": \"depot\"}", "llm.output_messages.0.message.content": "At the depot."}),
        ),
    ];
    for log in [
        json!({"data": observations}),
        json!({"id": "t", "sessionId": "s", "observations": observations}),
        json!({"id": "r", "run_type": "chain", "child_runs": [
            {"id": "1", "run_type": "tool", "name": "track", "inputs": {"code": 7}, "outputs": returned},
            {"id": "2", "run_type": "llm", "inputs": inputs, "outputs": outputs}]}),
        otlp(&strands),
        otlp(&vercel),
        otlp(&responses),
        otlp(&[hosted]),
    ] {
        assert_eq!(steps(&imported(&log.to_string())), PARCEL, "{log}");
    }
}

#[test]
fn a_handoff_counts_once_and_the_agent_that_takes_over_is_followed() {
    let mut handoff = span("t", "2", "", 20, json!({"openinference.span.kind": "TOOL"}));
    handoff["name"] = "handoff to Parcel Desk".into();
    let log = otlp(&[
        model(
            "1",
            1,
            "Route.",
            json!([user()]),
            call("h", "transfer_to_parcel_desk", json!({})),
        ),
        handoff,
        model("3", 40, "Track.", json!([user()]), track()),
        model(
            "4",
            60,
            "Track.",
            json!([user(), track(), result()]),
            reply(),
        ),
    ]);
    let project = imported(&log.to_string());
    let mut expected = PARCEL.to_vec();
    expected.insert(1, "call: transfer_to_parcel_desk {}");
    assert_eq!(steps(&project), expected);
    let draft = project.read("s/cases/production.yaml");
    assert!(
        draft.contains("expected_handoffs: [parcel_desk]"),
        "{draft}"
    );
    assert!(!draft.contains("transfer_to"), "{draft}");

    let log = json!([
        user(),
        call("c", "transfer_to_savings", json!({"amount": 5})),
        result(),
        reply()
    ]);
    let draft = imported(&log.to_string()).read("s/cases/production.yaml");
    assert!(
        draft.contains("expected_calls: [{tool: transfer_to_savings"),
        "{draft}"
    );
}

#[test]
fn a_sub_agents_prompt_is_not_the_users() {
    let prompt = json!({"role": "user", "content": "Find parcel seven"});
    let inner = [
        call("x", "scan", json!({})),
        json!({"role": "tool", "tool_call_id": "x", "content": "none"}),
    ];
    let longer = json!([prompt, inner[0], inner[1], call("y", "ask", json!({})), {"role": "tool", "tool_call_id": "y", "content": "depot"}]);
    let log = otlp(&[
        model("1", 1, "Help.", json!([user()]), track()),
        model(
            "2",
            20,
            "Search.",
            longer,
            json!({"role": "assistant", "content": "depot"}),
        ),
        model(
            "3",
            40,
            "Help.",
            json!([user(), track(), result()]),
            reply(),
        ),
    ]);
    assert_eq!(steps(&imported(&log.to_string())), PARCEL);

    let delegate = call("c", "research", json!({"task": "Find parcel seven"}));
    let request = |system: &str, messages: Value, answer: &Value| json!({"request": {"system": system, "messages": messages}, "response": answer});
    let log = lines([
        request("Help.", json!([user()]), &delegate),
        request("Search.", json!([prompt]), &reply()),
        request("Help.", json!([user(), delegate, result()]), &reply()),
    ]);
    assert_eq!(steps(&imported(&log))[0], PARCEL[0]);
}

#[test]
fn what_is_not_understood_is_counted_and_named_and_gives_no_draft() {
    let with_part =
        |part: Value| json!([user(), {"role": "assistant", "content": [part]}, reply()]);
    let mut cut = model("1", 1, "Help.", json!([user()]), reply());
    cut["attributes"][3]["value"]["stringValue"] = "[{\"role\": \"assistant\", \"tool_ca".into();
    let log = lines([
        with_part(json!({"type": "future_action"})),
        with_part(json!({"type": "future_action"})),
        with_part(json!({"type": "kim@example.org"})),
        json!([user(), result(), reply()]),
        json!({"request": {"messages": [user()]}, "response": {"choices": [{"message": reply(), "finish_reason": "tool_calls"}]}}),
        otlp(&[cut]),
        chat("Hello", "Hi"),
    ]);
    let project = Project::new(&[("log", &log)]);
    let report = project
        .run(&["import", "log", "--out", "d.jsonl", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        report["not_understood"],
        json!({"a part of type `future_action`": 2, "a part of no known type": 1, "a tool's result without its call": 1,
            "calls that the model made and the log lacks": 1, "messages that are cut short or are not JSON": 1})
    );
    assert_eq!(
        (&report["left_out"], &report["written"]),
        (&json!({"partly_read": 6}), &json!(1))
    );
}

#[test]
fn watch_does_not_judge_what_it_read_in_part() {
    let judge = judge();
    let project = watched_project(&judge);
    let log =
        json!([user(), {"role": "assistant", "content": [{"type": "future_action"}]}, reply()]);
    project.write("log.jsonl", lines([log]));
    once(&project, &[]).exits(3).says("future_action");
}

#[test]
fn a_nan_or_half_an_emoji_does_not_stop_an_import() {
    let record = r#"{"score": NaN, "low": -Infinity,
"messages": [{"role": "user", "content": "NaN \ud83d\ude00 \\ud83d \ud83d"}, {"role": "assistant", "content": "Hi"}]}"#;
    for log in [record.to_owned(), record.replace('\n', "")] {
        let project = imported(&log);
        assert_eq!(steps(&project)[0], "user: NaN 😀 \\ud83d \u{fffd}");
        project
            .run(&["import", "log", "--out", "d.yaml"])
            .exits(0)
            .says("Mended");
    }
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn traces_from_real_frameworks_give_every_step() {
    for name in [
        "oi-openai-responses",
        "oi-agents-handoff",
        "strands",
        "vercel-legacy",
        "langfuse-langgraph",
        "langsmith-langgraph",
    ] {
        let log =
            std::fs::read_to_string(shared(&format!("faults/production/traces/{name}.jsonl")))
                .unwrap();
        let mut expected = Vec::new();
        for (order, asked) in [("A1", "Where is"), ("A2", "And what about")] {
            expected.push(format!("user: {asked} order {order}?"));
            if name.contains("handoff") {
                expected.push("call: transfer_to_orders {}".into());
            }
            expected.push(format!("call: order_lookup {}", json!({"order_id": order})));
            expected.push(format!(
                "tool: {}",
                json!({"order": order, "status": "shipped"})
            ));
            expected.push(format!("assistant: Order {order} has shipped."));
        }
        assert_eq!(steps(&imported(&log)), expected, "{name}");
    }
}
