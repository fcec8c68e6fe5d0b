//! `init --from` an MCP server that is a program, and the hints that say which tools write.
#![cfg(unix)]

use callsheet_core::suite::Suite;
use serde_json::{Value, json};

use crate::support::{Project, Ran};

const CALLSHEET: &str = env!("CARGO_BIN_EXE_callsheet");

/// A server from before `server/discover`. Its one tool is named by a variable, and has no hints.
const OLD_SERVER: &str = r#"
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    result = {
        "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
        "tools/list": {"tools": [{"name": os.environ["TOOL"], "inputSchema": {"type": "object"}}]},
    }[request["method"]]
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"#;

/// Whether each tool of the new suite writes.
fn writes(project: &Project) -> Value {
    project.write("s/cases/first.yaml", "{id: A, input: Hi, changes: []}");
    let suite = Suite::load(&project.path("s")).unwrap();
    let tools = suite.setup.tools.values();
    tools.map(|tool| (tool.name.clone(), tool.writes)).collect()
}

#[test]
fn only_a_tool_that_says_so_is_taken_to_read() {
    let tool = |name, hints| json!({"name": name, "inputSchema": {}, "annotations": hints});
    let tools = json!([
        tool("unmarked", Value::Null),
        tool("adds", json!({"destructiveHint": false})),
        tool("reads", json!({"readOnlyHint": true, "destructiveHint": true})),
        // OpenAI's format has no hints, so the name decides.
        {"name": "get_order", "parameters": {}},
        {"name": "refund", "parameters": {}},
    ]);
    let project = Project::new(&[("t.json", &tools.to_string())]);
    project
        .line("init s --from t.json")
        .exits(0)
        .says("only reads: `unmarked`\n");
    assert_eq!(
        writes(&project),
        json!({"unmarked": true, "adds": true, "reads": false, "get_order": false, "refund": true})
    );
}

#[test]
fn callsheets_own_server_says_which_tools_write() {
    let project = Project::new(&[
        (
            "my shop/tools.yaml",
            "[{name: look, returns: 1}, {name: pay, returns: 1, writes: true}]",
        ),
        ("my shop/cases/a.yaml", "{id: A, input: Hi, changes: []}"),
    ]);
    let command = format!("'{CALLSHEET}' serve 'my shop' --case A --stdio");
    let ran = project.run(&["init", "s", "--from", &command]).exits(0);
    assert!(!ran.stderr.contains("no hints"), "{ran:?}");
    assert_eq!(writes(&project), json!({"look": false, "pay": true}));
}

#[test]
fn every_server_in_a_clients_settings_is_asked() {
    let server = |tool| json!({"command": "python3", "args": ["server.py"], "env": {"TOOL": tool}});
    let settings = json!({"mcpServers": {
        "a": server("${FIRST}"), "b": server("${UNSET_NAME:-two}"), "c": server("one"),
        "off": {"command": "no-such-program", "disabled": true},
    }});
    let project = Project::new(&[
        ("server.py", OLD_SERVER),
        (".mcp.json", &settings.to_string()),
    ]);
    let mut command = project.command(&["init", "s", "--from", ".mcp.json"]);
    Ran::of(command.env("FIRST", "one"))
        .exits(0)
        .says("`one` of the server `c` is left out");
    assert_eq!(writes(&project), json!({"one": true, "two": true}));
}

#[test]
fn a_server_that_fails_writes_nothing_and_says_why() {
    let project = Project::new(&[
        ("server.py", OLD_SERVER),
        ("bare.json", r#"{"servers": {"a": {"args": []}}}"#),
        (
            "unset.json",
            r#"{"mcpServers": {"a": {"command": "${UNSET_NAME}"}}}"#,
        ),
    ]);
    for (source, cause) in [
        ("python3 server.py", "KeyError: 'TOOL'"),
        ("no-such-program tools.json", "no file of this name"),
        ("python3 'server.py", "not closed"),
        (
            "bare.json",
            "the server `a`: it needs a `command` or a `url`",
        ),
        ("unset.json", "UNSET_NAME is not set"),
    ] {
        project
            .run(&["init", "s", "--from", source])
            .exits(2)
            .says(cause);
        assert!(!project.path("s").exists());
    }
}
