//! `run --record`, and the tools that answer from what it wrote.

use crate::support::Project;

const TOOLS: &str = "\
# Which tools are live: true ones cost money.
- name: weather   # ours
  description: 'Not live: true to the minute.'
  live: true      # for now
  match_on: [city]
- {name: unused, live: true}
";
const CASES: &str = "
- {id: A, input: Oslo, reply: {contains: [4]}}
- {id: B, input: Oslo, reply: {contains: [9]}}
- {id: C, input: Oslo, reply: {contains: [4]}}
";
const REPORTS: &str = r#"
import json
told = json.loads(input())
result = {"celsius": 9 if told["case"] == "B" else 4, "access_token": "opensesame42", "note": "sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv1w"}
step = {"tool": "weather", "args": {"city": told["message"], "nonce": told["conversation_id"]}, "result": result}
print(json.dumps({"reply": str(result["celsius"]), "steps": [step]}))
"#;
const ASKS: &str =
    "def respond(message, tools):\n    return str(tools.weather(city=message, nonce='new'))";

fn project(tools_file: &str, tools: &str) -> Project {
    Project::new(&[
        (tools_file, tools),
        ("cases/cases.yaml", CASES),
        ("reports.py", REPORTS),
        ("asks.py", ASKS),
        ("agent.yaml", "command: [python3, reports.py]\noutput: json"),
        ("asks.yaml", "python: asks.py:respond"),
    ])
}

#[test]
fn live_results_become_mocks_and_the_users_text_stays() {
    let project = project("tools.yaml", TOOLS);
    project
        .run(&["run", ".", "--record", "--out", "live"])
        .exits(0)
        .says("`weather` now answers from 2 results in fixtures/recorded_weather.yaml")
        .says("`unused` stays live");
    assert_eq!(
        project.read("tools.yaml"),
        TOOLS.replace("live: true      #", "recorded: recorded_weather      #")
    );
    let recorded = project.read("fixtures/recorded_weather.yaml");
    assert!(
        !recorded.contains("opensesame") && !recorded.contains("sk-proj"),
        "{recorded}"
    );
    project
        .run(&["run", ".", "--agent", "asks.yaml", "--out", "mocked"])
        .exits(0);

    project.write("tools.yaml", TOOLS.replace('\n', "\r\n"));
    project
        .run(&["run", ".", "--agent", "live", "--record", "--out", "again"])
        .says("recorded_weather_2.yaml");
    assert_eq!(project.read("fixtures/recorded_weather.yaml"), recorded);
    assert!(
        project
            .read("tools.yaml")
            .contains("recorded_weather_2      # for now\r\n")
    );
}

#[test]
fn a_file_in_json_stays_json() {
    let tools = r#"[{"name":"unused","live":true},{"live":true,"name":"weather"}]"#;
    let project = project("tools.json", tools);
    project
        .run(&["run", ".", "--record", "--out", "live"])
        .exits(0);
    assert_eq!(
        project.read("tools.json"),
        tools.replace(r#"{"live":true"#, r#"{"recorded":"recorded_weather""#)
    );
}

#[test]
fn a_suite_with_no_live_tool_is_refused_before_it_runs() {
    let project = project("tools.yaml", "[{name: weather, returns: 4}]");
    project
        .run(&["run", ".", "--record", "--out", "live"])
        .exits(2)
        .says("`live: true`");
    assert!(!project.path("live").exists());
}

#[test]
fn a_search_in_other_words_is_no_failure_of_the_agents() {
    let project = Project::new(&[
        ("tools.yaml", "[{name: search, recorded: hits}]"),
        (
            "fixtures/hits.yaml",
            "hits: [{id: 1, tool: search, args: {q: bag weight limit}, result: 50 pounds}]",
        ),
        (
            "agent.py",
            "def respond(message, tools):\n    return str(tools.search(q=message))",
        ),
        ("agent.yaml", "python: agent.py:respond"),
        (
            "cases/cases.yaml",
            "[{id: A, input: 'Bag weight limit?', reply: {contains: [50]}}, {id: B, input: heaviest bag, reply: {contains: [50]}}]",
        ),
    ]);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(3)
        .says("`match_on`");
    assert_eq!(project.outcomes("run"), ["A: passed", "B: reply.contains?"]);
}
