//! `import`: each format, each product, and the public traces.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::traffic::{call, chat, jaeger, lines, otlp, span};
use crate::support::{Project, Ran, json_lines, shared};

fn drafts(log: &str) -> Vec<Value> {
    let project = Project::new(&[("log.jsonl", log)]);
    project
        .run(&[
            "import",
            "log.jsonl",
            "--out",
            "drafts.jsonl",
            "--keep-duplicates",
        ])
        .exits(0);
    json_lines(&project.path("drafts.jsonl"))
}

fn lookup() -> Value {
    json!([{"tool": "order_lookup", "args": {"order": "A1"}}])
}

fn lookup_chat() -> Vec<Value> {
    vec![
        json!({"role": "user", "content": "Where is order A1?"}),
        call("c1", "order_lookup", json!({"order": "A1"})),
        json!({"role": "tool", "tool_call_id": "c1", "content": "{\"status\": \"sent\"}"}),
        json!({"role": "assistant", "content": "It is sent."}),
    ]
}

#[test]
fn every_format_gives_the_same_draft() {
    let messages = lookup_chat();
    let request = |upto: usize| json!({"request": {"messages": messages[..upto]}, "response": {"choices": [{"message": messages[upto]}]}});
    let asked =
        json!({"role": "user", "parts": [{"type": "text", "content": "Where is order A1?"}]});
    let calls = json!({"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "order_lookup", "arguments": {"order": "A1"}}]});
    let definitions = json!([{"type": "function", "name": "order_cancel"}]);
    let gen_ai = [
        span(
            "t",
            "1",
            "",
            1,
            json!({"gen_ai.operation.name": "chat", "gen_ai.input.messages": json!([asked]).to_string(),
            "gen_ai.output.messages": json!([calls]).to_string(), "gen_ai.tool.definitions": definitions.to_string()}),
        ),
        span(
            "t",
            "2",
            "",
            20,
            json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "order_lookup", "gen_ai.tool.call.id": "c1"}),
        ),
    ];
    let open_inference = [
        span(
            "t",
            "1",
            "",
            1,
            json!({"openinference.span.kind": "AGENT", "input.value": "Where is order A1?", "output.value": "Sent."}),
        ),
        span(
            "t",
            "2",
            "1",
            2,
            json!({"openinference.span.kind": "TOOL", "tool.name": "order_lookup", "input.value": "{\"order\": \"A1\"}"}),
        ),
        span(
            "t",
            "3",
            "2",
            3,
            json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "order_lookup"}),
        ),
    ];
    let anthropic = json!({"messages": [messages[0], {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "order_lookup", "input": {"order": "A1"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "sent"}]}]});
    for log in [
        lines([json!({"messages": messages})]),
        format!("\u{feff}{:#}\r\n", json!([{"messages": messages}])),
        format!("{:#}", json!(messages)),
        lines([json!(messages)]),
        lines([request(1), request(3)]),
        lines([anthropic]),
        lines([otlp(&gen_ai[1..]), otlp(&gen_ai[..1]), otlp(&gen_ai)]),
        lines([jaeger(&gen_ai)]),
        lines([otlp(&open_inference)]),
    ] {
        let drafts = drafts(&log);
        assert_eq!(drafts.len(), 1, "{log}");
        assert_eq!(
            (&drafts[0]["input"], &drafts[0]["expected_calls"]),
            (&json!("Where is order A1?"), &lookup()),
            "{log}"
        );
        assert_eq!(
            (&drafts[0]["draft"], &drafts[0]["source"]),
            (&json!(true), &json!("production"))
        );
    }
}

#[test]
fn unknown_arguments_are_not_empty_and_a_doubled_call_stays_doubled() {
    let agent = span(
        "t",
        "1",
        "",
        1,
        json!({"openinference.span.kind": "AGENT", "input.value": "Pay it", "callsheet.case": "A"}),
    );
    let tool = |id| {
        span(
            "t",
            id,
            "1",
            2,
            json!({"openinference.span.kind": "TOOL", "tool.name": "pay", "tool.parameters": "{\"type\": \"object\"}"}),
        )
    };
    let log = lines([otlp(&[agent, tool("2"), tool("3")])]);
    assert_eq!(
        drafts(&log)[0]["expected_calls"],
        json!([{"tool": "pay"}, {"tool": "pay"}])
    );

    let project = Project::new(&[
        ("log.jsonl", &log),
        ("cases.yaml", "{id: A, input: Pay it, max_calls: 1}"),
    ]);
    let args = [
        "import",
        "log.jsonl",
        "--as",
        "transcripts",
        "--suite",
        "cases.yaml",
        "--out",
        "t.jsonl",
    ];
    project
        .run(&args)
        .exits(2)
        .says("arguments were not recorded");
}

#[test]
fn the_traces_of_a_session_are_one_conversation() {
    let turn = |trace, start, said: &str, reply: &str| {
        otlp(&[span(
            trace,
            "1",
            "",
            start,
            json!({"session.id": "s", "openinference.span.kind": "AGENT", "input.value": said, "output.value": reply}),
        )])
    };
    let log = lines([
        turn("b", 20, "yes", "Sure?"),
        turn("a", 1, "Cancel A1", "All of it?"),
        turn("c", 40, "yes", "Done."),
    ]);
    assert_eq!(
        drafts(&log)
            .iter()
            .map(|draft| &draft["turns"])
            .collect::<Vec<_>>(),
        [&json!(["Cancel A1", "yes", "yes"])]
    );
}

#[test]
fn a_draft_suite_replays_what_was_recorded_and_is_frozen_only_once_accepted() {
    let mut messages = lookup_chat();
    messages.extend([
        json!({"role": "user", "content": "And now? I paid $5, mail kim@example.org"}),
        call("c1", "order_lookup", json!({"order": "A1"})),
        json!({"role": "tool", "tool_call_id": "c1", "content": "{\"status\": \"delivered\", \"note\": null}"}),
        call("c2", "send mail", json!({"to": "kim@example.org", "text": "$5 $now", "cc": null, "filter": {"$gt": 1}})),
        json!({"role": "tool", "tool_call_id": "c2", "content": "ok"}),
        json!({"role": "assistant", "content": "Delivered."}),
    ]);
    let tools = json!([{"type": "function", "function": {"name": "send mail", "parameters": {"type": "object", "properties": {"to": {}}}}}]);
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped
        .write_all(
            lines([
                json!({"messages": messages, "tools": tools}),
                chat("Hello", "Hi"),
            ])
            .as_bytes(),
        )
        .unwrap();
    let project = Project::new(&[]);
    project.write("log", zipped.finish().unwrap());
    project
        .run(&["import", "log", "--as", "suite", "--out", "s"])
        .exits(0)
        .says("Replaced 2 values: email 2");
    let summary = project
        .run(&["run", "s", "--agent", "s/recorded.yaml", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (&summary["passed"], &summary["drift"]),
        (&json!(2), &json!(0))
    );

    let freeze = ["freeze", "s", "--version", "1", "--message", "First"];
    project.run(&freeze).exits(2).says("still drafts: PROD-");
    project.write(
        "s/cases/production.yaml",
        project
            .read("s/cases/production.yaml")
            .replace("  draft: true\n", ""),
    );
    // The greeting called no tool, so its draft checks nothing that a silent agent would fail.
    project.run(&freeze).exits(2).says("does and says nothing");
    let cases = project.read("s/cases/production.yaml");
    project.write(
        "s/cases/production.yaml",
        cases.replace("max_calls: 0", "reply: {contains: [Hi]}"),
    );
    project.run(&freeze).exits(0);
    project
        .run(&["import", "log", "--as", "suite", "--out", "s"])
        .exits(2)
        .says("already there");
}

#[test]
fn near_duplicates_of_each_other_and_of_the_suite_are_left_out() {
    let asked = [
        "how do I reset my router at home",
        "How do I reset my router at home, please?",
        "what does it cost",
        "opening hours",
    ];
    let project = Project::new(&[
        ("log.jsonl", &lines(asked.map(|text| chat(text, "So.")))),
        (
            "cases.yaml",
            "{id: A, input: What does it cost?, max_calls: 0}",
        ),
    ]);
    let args = [
        "import",
        "log.jsonl",
        "--suite",
        "cases.yaml",
        "--source",
        "known-failure",
        "--out",
        "d.json",
        "--json",
    ];
    assert_eq!(
        project.run(&args).exits(0).json()["left_out"],
        json!({"near_duplicate": 2})
    );
    let drafts: Value = serde_json::from_str(&project.read("d.json")).unwrap();
    assert_eq!(
        (&drafts[1]["input"], &drafts[1]["source"]),
        (&json!("opening hours"), &json!("known-failure"))
    );
}

#[test]
fn transcripts_keep_the_values_that_the_suite_holds_and_no_others() {
    let log = lines([
        chat(
            "Mail kim@example.org",
            "I mailed kim@example.org and lee@example.net",
        ),
        chat("Other", "No"),
    ]);
    let cases = "{id: A, input: Mail kim@example.org, reply: {contains: [kim@example.org]}}";
    let project = Project::new(&[
        ("log.jsonl", &log),
        ("cases.yaml", cases),
        ("agent.yaml", "transcripts: t.jsonl"),
    ]);
    project
        .run(&[
            "import",
            "log.jsonl",
            "--as",
            "transcripts",
            "--suite",
            "cases.yaml",
            "--out",
            "t.jsonl",
        ])
        .exits(0)
        .says("Left out 1");
    assert!(!project.read("t.jsonl").contains("lee@"));
    project.run(&["run", "cases.yaml"]).exits(0);
}

#[test]
fn a_bad_record_is_named_by_its_line_and_never_quoted() {
    for bad in [
        "{\"messages\": [{\"role\": \"kim@example.org\", \"content\": \"x\"}]}",
        "{\"messages\": [\"kim@example.org",
        "{\"kim@example.org\": 1}",
    ] {
        let project =
            Project::new(&[("log.jsonl", &format!("{}\n\n{bad}\n", chat("Hello", "Hi")))]);
        let ran = project
            .run(&["import", "log.jsonl", "--out", "d.yaml", "--json"])
            .exits(2)
            .says("log.jsonl:3");
        assert!(!format!("{ran:?}").contains("kim@"));
        assert_eq!(project.path("").read_dir().unwrap().count(), 1);
        project
            .run(&["import", "log.jsonl", "--out", "d.yaml", "--skip-invalid"])
            .exits(0)
            .says("Left out 1");
    }
}

#[test]
fn stand_ins_repeat_only_with_the_same_key() {
    let project = Project::new(&[("log.jsonl", &lines([chat("Call 415-555-0132", "Yes")]))]);
    let import = |key: &str, out: &str| {
        Ran::of(
            project
                .command(&["import", "log.jsonl", "--out", out])
                .env("CALLSHEET_SANITISE_KEY", key),
        )
    };
    let written = |key: &str, out: &str| {
        import(key, out).exits(0);
        project.read(out)
    };
    assert_ne!(written("", "a.yaml"), written("", "b.yaml"));
    assert_eq!(
        written(&"k".repeat(32), "c.yaml"),
        written(&"k".repeat(32), "d.yaml")
    );
    import("secret", "e.yaml").exits(2).says("could be guessed");
}

/// Counts the maps that mark a span as a tool's, in either export's spelling.
fn tool_spans(value: &Value) -> usize {
    let marks = |key: &str, kind: &str| {
        value["key"] == key && (value["value"] == kind || value["value"]["stringValue"] == kind)
    };
    let below = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|map| map.values()));
    usize::from(
        marks("gen_ai.operation.name", "execute_tool") || marks("openinference.span.kind", "TOOL"),
    ) + below.map(tool_spans).sum::<usize>()
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn public_traces_have_as_many_calls_as_tool_spans() {
    for (name, calls) in [
        ("jaeger-helm.json", 1),
        ("jaeger-k8s.json", 0),
        ("otlp-tempo.json", 1),
        ("openinference-search.json.gz", 2),
    ] {
        let path = shared(&format!("data/traces/{name}"));
        let bytes = std::fs::read(&path).unwrap();
        let export = serde_json::from_slice(&bytes).or_else(|_| {
            serde_json::from_reader(std::io::BufReader::new(flate2::read::GzDecoder::new(
                &*bytes,
            )))
        });
        assert_eq!(tool_spans(&export.unwrap()), calls);
        let project = Project::new(&[]);
        let report = project
            .run(&["import", &path, "--as", "suite", "--out", "s", "--json"])
            .exits(0)
            .json();
        assert_eq!(
            (&report["conversations"], &report["tool_calls"]),
            (&json!(1), &json!(calls)),
            "{name}"
        );
        assert_eq!(
            project
                .run(&["run", "s", "--agent", "s/recorded.yaml", "--json"])
                .exits(0)
                .json()["drift"],
            0
        );
    }
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn the_airline_conversations_replay_with_no_drift() {
    let (project, log) = (Project::new(&[]), shared("suites/tau-airline/gpt-4o.jsonl"));
    project
        .run(&[
            "import",
            &log,
            "--as",
            "suite",
            "--keep-duplicates",
            "--out",
            "s",
        ])
        .exits(0);
    assert!(
        !project
            .read("s/cases/production.yaml")
            .contains("mia.li3818")
    );
    // The five that fail are those that the log marks as cut off.
    let summary = project
        .run(&["run", "s", "--agent", "s/recorded.yaml", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        (&summary["passed"], &summary["drift"]),
        (&json!(195), &json!(0))
    );
}
