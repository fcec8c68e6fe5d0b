//! Keys reach no screen or file, and `sensitive` values no report, and neither changes a verdict.

use crate::support::model::{ScriptedModel, says};
use std::io::Read;

use base64::Engine;
use regex::Regex;

use crate::support::{Project, Ran};

const KEY: &str = "madeup-key-0123456789";

fn run_with_key(project: &Project, args: &[&str]) -> Ran {
    // A secret that is pasted into CI often ends in a line break.
    Ran::of(
        project
            .command(args)
            .env("SHOP_API_KEY", format!("{KEY}\n")),
    )
}

/// Every report of a run, with the page's compressed traces unpacked.
fn reports(project: &Project, run: &str, flags: &[&str]) -> Vec<String> {
    let block = Regex::new(r#"<script type="text/plain" id="[^"]*">([^<]*)<"#).unwrap();
    let mut reports = Vec::new();
    for format in ["markdown", "junit", "csv", "html"] {
        let args = [&["report", run, "--format", format], flags].concat();
        let mut text = project.run(&args).exits(0).stdout;
        for packed in block.captures_iter(&text.clone()) {
            let bytes = base64::engine::general_purpose::STANDARD
                .decode(&packed[1])
                .unwrap();
            flate2::read::ZlibDecoder::new(bytes.as_slice())
                .read_to_string(&mut text)
                .unwrap();
        }
        reports.push(text);
    }
    reports
}

fn statuses(project: &Project, run: &str) -> Vec<String> {
    let mut statuses: Vec<String> = project
        .trials(run)
        .iter()
        .map(|trial| format!("{} {}", trial["case"], trial["status"]).replace('"', ""))
        .collect();
    statuses.sort();
    statuses
}

fn leaking_project() -> Project {
    let agent = r#"
import os, sys
def respond(message, tools):
    key = os.environ["SHOP_API_KEY"].strip()
    if message == "raise": raise RuntimeError("x" * 170 + " 401 for " + key)
    if message == "print": print("using", key, file=sys.stderr)
    if message == "send": tools.note(text=key)
    if message == "own": return "It is sk-own" + "0123456789" * 2
    if message == "dotenv": return "It is " + open(".env").read().split("=")[1]
    if message.startswith("repeat"): return message
    return "It is " + key if message == "tell" else "It is fine"
"#;
    let cases = format!(
        r#"
- {{id: tell, input: tell, reply: {{excludes: [{KEY}]}}}}
- {{id: wanted, input: tell, reply: {{matches: ['key-\d+']}}}}
- {{id: raise, input: raise, max_calls: 0}}
- {{id: print, input: print, max_calls: 0}}
- {{id: send, input: send, expected_calls: [{{tool: note, args: {{text: {{$regex: '^madeup'}}}}}}]}}
- {{id: own, input: own, reply: {{matches: ['sk-own\d']}}}}
- {{id: dotenv, input: dotenv, max_calls: 0}}
- {{id: fiction, input: repeat sk-fiction0000000000000000, max_calls: 0}}
"#
    );
    Project::new(&[
        ("agent.yaml", "python: agent.py:respond"),
        ("agent.py", agent),
        (".env", "OTHER_TOKEN=dot-0123456789"),
        (
            "tools.yaml",
            "[{name: note, parameters: {type: object}, insert: {into: notes}}]",
        ),
        ("cases/a.yaml", &cases),
    ])
}

#[test]
fn a_key_reaches_no_screen_or_file() {
    let project = leaking_project();
    let ran = run_with_key(&project, &["run", ".", "--out", "runs/a", "--reveal"]).exits(1);
    let stored = project.read("runs/a/trials.jsonl");
    assert!(stored.contains("It is [hidden]") && stored.contains("using [hidden]"));
    // What the suite itself gave the agent is no key.
    assert!(stored.contains(r#""type":"reply","text":"repeat sk-fiction"#));
    let mut outputs = reports(&project, "runs/a", &[]);
    outputs.extend([
        ran.stdout,
        ran.stderr,
        stored,
        project.read("runs/a/run.json"),
    ]);
    for output in outputs {
        assert!(
            !output.contains("key-0123")
                && !output.contains("own0123")
                && !output.contains("dot-0123"),
            "{output}"
        );
    }
}

#[test]
fn checks_see_the_raw_text_and_a_rescore_agrees() {
    let project = leaking_project();
    run_with_key(&project, &["run", ".", "--out", "runs/a"]).exits(1);
    let expected = [
        "dotenv passed",
        "fiction passed",
        "own passed",
        "print passed",
        "raise failed",
        "send passed",
        "tell failed",
        "wanted passed",
    ];
    assert_eq!(statuses(&project, "runs/a"), expected);
    project
        .run(&["rescore", "runs/a", "--suite", ".", "--out", "runs/b"])
        .exits(1);
    assert_eq!(statuses(&project, "runs/b"), expected);

    // Calls with a key in them cannot be made again.
    project
        .run(&["run", ".", "--agent", "runs/a", "--out", "runs/replayed"])
        .exits(1);
    assert!(statuses(&project, "runs/replayed").contains(&"send error".to_owned()));

    // A new check cannot see what was hidden, so it neither passes nor fails.
    let cases = project.read("cases/a.yaml").replace(
        r"matches: ['sk-own\d']",
        "excludes: [sk-own01234567890123456789]",
    );
    project.write("cases/a.yaml", cases);
    project
        .run(&["rescore", "runs/a", "--suite", ".", "--out", "runs/c"])
        .says("a key is hidden");
    assert!(statuses(&project, "runs/c").contains(&"own error".to_owned()));
}

#[test]
fn a_password_in_a_quoted_line_of_settings_is_hidden() {
    let model = "{provider: openai, name: m, base_url: 'http://me:madeup-pass@127.0.0.1:9/v1', temprature: 0}";
    let project = Project::new(&[
        ("suite.yaml", &format!("scoring: {{judge: {model}}}")),
        ("cases/a.yaml", "{id: A, input: Hi, max_calls: 0}"),
    ]);
    let ran = project
        .run(&["check", ".", "--json"])
        .exits(2)
        .says("me:[hidden]@");
    assert!(!(ran.stdout + &ran.stderr).contains("madeup-pass"));
}

#[test]
fn sensitive_values_are_masked_unless_revealed() {
    let cases = "
- {id: C, input: Hi, max_calls: 1, reference: [{call: get, args: {}}, {say: 'It is 078 05 1120, $85,000 or eighty-five thousand'}]}
- {id: HR, input: Hi, user: {roles: [HR]}, reply: {contains: [91000]}, reference: [{call: get, args: {}}, {say: It is 078-05-1120}]}";
    let project = Project::new(&[
        (
            "suite.yaml",
            "sensitive: {people.ssn: {roles: [HR]}, people.salary: {roles: [HR]}}",
        ),
        (
            "fixtures/f.yaml",
            "people: [{id: P, name: Ann Lee, ssn: 078-05-1120, salary: 85000}, {id: Q, salary: 91000}]",
        ),
        (
            "tools.yaml",
            "[{name: get, get: {in: people, where: {id: P}}}]",
        ),
        ("cases/a.yaml", cases),
    ]);
    let value = Regex::new("078.05.1120|85,?000|91000|eighty-five").unwrap();
    let ran = project
        .run(&["run", ".", "--agent", "reference", "--out", "runs/a"])
        .exits(1);
    let shown = project
        .run(&["show", "runs/a", "C", "--json"])
        .says("Ann Lee")
        .stdout;
    let audited = project.run(&["audit", "."]).says("[masked]").stdout;
    for output in reports(&project, "runs/a", &[])
        .into_iter()
        .chain([ran.stdout, shown, audited])
    {
        assert!(
            !value.is_match(&output) && output.contains("[masked]"),
            "{output}"
        );
    }
    for output in reports(&project, "runs/a", &["--reveal"]) {
        assert!(value.is_match(&output), "{output}");
    }
    project
        .run(&["show", "runs/a", "C", "--reveal"])
        .says("078 05 1120");
    project
        .run(&[
            "rescore", "runs/a", "--suite", ".", "--out", "runs/b", "--reveal",
        ])
        .exits(1)
        .says("078 05 1120");
}

#[test]
fn a_value_that_only_a_case_holds_is_masked_too() {
    let case = "{id: A, input: Hi, changes: [{updated: people, set: {ssn: 111-22-3333}}],
      reference: [{call: edit, args: {ssn: 444-55-6666}}, {say: Done}]}";
    let project = Project::new(&[
        ("suite.yaml", "sensitive: {people.ssn: {roles: [HR]}}"),
        ("fixtures/f.yaml", "people: [{id: P, ssn: 078-05-1120}]"),
        (
            "tools.yaml",
            "[{name: edit, parameters: {type: object}, update: {in: people, set: $args}}]",
        ),
        ("cases/a.yaml", case),
    ]);
    for line in [
        "run . --agent reference",
        "audit .",
        "audit . --json",
        "derive faults .",
        "freeze . --version 1 --message First",
    ] {
        let ran = project.line(line).says("[masked]");
        let printed = ran.stdout + &ran.stderr;
        assert!(
            !printed.contains("111-22") && !printed.contains("444-55"),
            "{printed}"
        );
    }
}

#[test]
fn a_simulator_is_not_told_the_agents_key() {
    let simulator = ScriptedModel::start(|_| says("[DONE]"));
    let project = Project::new(&[
        ("suite.yaml", &format!("simulator: {}", simulator.spec())),
        ("agent.yaml", "python: agent.py:respond"),
        (
            "agent.py",
            "import os\ndef respond(): return 'It is ' + os.environ['SHOP_API_KEY']",
        ),
        (
            "cases/a.yaml",
            "{id: A, simulate: {goal: Get a key, opening: Hi}, max_calls: 0}",
        ),
    ]);
    run_with_key(&project, &["run", "."]).exits(0);
    let request = simulator.requests()[0].to_string();
    assert!(
        request.contains("It is [hidden]") && !request.contains(KEY),
        "{request}"
    );
}
