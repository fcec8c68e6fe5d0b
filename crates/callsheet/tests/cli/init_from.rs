//! `init --from`

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use callsheet_core::suite::Suite;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::model::ScriptedModel;

/// The tools as the new suite loads them.
fn init(project: &Project, source: &str) -> Value {
    project.run(&["init", "s", "--from", source]).exits(0);
    project.write("s/cases/first.yaml", "{id: A, input: Hi, changes: []}");
    json!(Suite::load(&project.path("s")).unwrap().setup.tools)
}

fn from_file(name: &str, text: &str) -> Value {
    init(&Project::new(&[(name, text)]), name)
}

#[test]
fn lists_of_tools_keep_their_contracts() {
    let schema = json!({"type": "object", "properties": {"id": {"enum": ["007", "no"]}}, "required": ["id"]});
    let function = json!({"name": "find", "description": "Finds:\nall", "parameters": schema});
    let mcp = json!({"name": "find", "description": "Finds:\nall", "inputSchema": schema});
    for document in [
        json!([{"type": "web_search"}, {"type": "function", "function": function}]),
        json!({"model": "m", "tools": [function]}),
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [mcp]}}),
        function.clone(),
    ] {
        let tool = &from_file("tools.json", &document.to_string())["find"];
        assert_eq!(
            (&tool["parameters"], &tool["description"]),
            (&schema, &function["description"])
        );
    }
}

#[test]
fn openapi_3_becomes_plain_json_schema() {
    let tools = from_file("api.yaml", "
openapi: 3.0.3
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}]
    get: {parameters: [{name: X-Key, in: header}]}
    put:
      operationId: pets.update
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
components:
  schemas:
    Named: {required: [id, name], properties: {id: {readOnly: true}, name: {type: string, nullable: true}}}
    Pet: {allOf: [{$ref: '#/components/schemas/Named'}, {properties: {parent: {$ref: '#/components/schemas/Pet'}}}]}
");
    let id = json!({"type": "integer", "exclusiveMinimum": 0});
    assert_eq!(
        tools["get_pets_id"]["parameters"]["properties"],
        json!({"id": id})
    );
    let properties = json!({"id": id, "name": {"type": ["string", "null"]}, "parent": {}});
    assert_eq!(
        tools["pets_update"]["parameters"],
        json!({"type": "object", "properties": properties, "required": ["id", "name"]})
    );
    assert_eq!(
        (
            &tools["get_pets_id"]["writes"],
            &tools["pets_update"]["writes"]
        ),
        (&json!(false), &json!(true))
    );
}

#[test]
fn swagger_2_with_references_that_multiply_stays_small() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/definitions/L{}", (n + 1) % 40)});
        (
            format!("L{n}"),
            json!({"properties": {"a": next, "b": next, "c": next, "d": next}}),
        )
    };
    let parameters = json!([{"name": "dry", "in": "query", "type": "boolean", "required": true}, {"name": "it", "in": "body", "schema": {"$ref": "#/definitions/L0"}}]);
    let document = json!({"swagger": "2.0", "paths": {"/x": {"post": {"parameters": parameters}}}, "definitions": (0..40).map(level).collect::<Value>()});
    let schema = &from_file("api.json", &document.to_string())["post_x"]["parameters"];
    assert_eq!(
        (&schema["properties"]["dry"], &schema["required"]),
        (&json!({"type": "boolean"}), &json!(["dry"]))
    );
    assert!(
        schema["properties"]["d"]["properties"]["d"].is_object()
            && schema.to_string().len() < 50_000
    );
}

#[test]
fn a_server_is_asked_for_every_page_and_no_tool_is_called() {
    let server = ScriptedModel::start(|request| {
        let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": name == "read"}});
        let result = match request["method"].as_str().unwrap() {
            "initialize" => {
                json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}})
            }
            "notifications/initialized" => return StatusCode::ACCEPTED.into_response(),
            "tools/list" if request["params"]["cursor"] == "2" => json!({"tools": [tool("write")]}),
            "tools/list" => json!({"tools": [tool("read")], "nextCursor": "2"}),
            _ => return Json(
                json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "no"}}),
            )
            .into_response(),
        };
        Json(json!({"jsonrpc": "2.0", "id": request["id"], "result": result})).into_response()
    });
    let tools = init(&Project::new(&[]), &server.url);
    assert_eq!(
        (&tools["read"]["writes"], &tools["write"]["writes"]),
        (&json!(false), &json!(true))
    );
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request["method"] != "tools/call")
    );
}

#[test]
fn an_unfilled_behaviour_gives_no_verdict() {
    let project = Project::new(&[("t.json", r#"[{"name": "find"}]"#)]);
    init(&project, "t.json");
    project.write(
        "s/cases/first.yaml",
        "{id: A, input: Hi, required_tools: [find], reference: [{call: find}]}",
    );
    project
        .run(&["check", "s"])
        .exits(0)
        .says("`find` has no behaviour yet");
    project
        .run(&["run", "s", "--agent", "reference"])
        .exits(3)
        .says("`find` has no behaviour yet");
}

#[test]
fn a_bad_source_writes_nothing() {
    for (text, cause) in [
        ("name: my-package", "no tool is described"),
        ("[{description: x}]", "tool 1 has no `name`"),
        (
            "{openapi: 3.1.0, paths: {/a: {get: {parameters: [{$ref: 'b.yaml#/c'}]}}}}",
            "GET /a: `b.yaml#/c` is in another file",
        ),
        (
            "{openapi: 3.1.0, paths: {/a: {$ref: '#/paths/~1a'}}}",
            "only to other references",
        ),
    ] {
        let project = Project::new(&[("t.yaml", text)]);
        project
            .run(&["init", "s", "--from", "t.yaml"])
            .exits(2)
            .says(cause);
        assert!(!project.path("s").exists());
    }
}

#[test]
fn a_refusal_shows_its_status_and_no_secret() {
    let server = ScriptedModel::start(|_| StatusCode::FORBIDDEN.into_response());
    let ran = Project::new(&[]).run(&["init", "--from", &format!("{}?key=SECRET", server.url)]);
    assert!(!ran.exits(2).says("HTTP 403").stderr.contains("SECRET"));
}
