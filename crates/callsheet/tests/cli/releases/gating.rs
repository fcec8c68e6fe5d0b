//! What the gate does with a live agent: fresh trials, full repeats, known failures and flaky services.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;

use super::project;
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

#[test]
fn a_suspect_gets_fresh_trials_that_stay_out_of_the_rate() {
    let project = project(40);
    project.shell("run suite --repeats 5 --out base").exits(0);
    project.write("suite/wrong", "C7 0\n");
    let run = project
        .shell("run suite --baseline base --out unlucky --json")
        .exits(0)
        .json();
    assert_eq!(
        (&run["further_trials"], &run["pass_rate"]),
        (&json!(2), &json!(0.975))
    );

    let calls = project.agent_calls();
    project
        .shell("run suite --baseline base --out unlucky --resume")
        .exits(0);
    let rescored = project
        .shell("rescore unlucky --suite suite --baseline base --json")
        .exits(0);
    assert_eq!(rescored.json()["pass_rate"], 0.975);
    assert_eq!(project.agent_calls(), calls);

    project.write("suite/wrong", "C7 *\n");
    project.shell("run suite --out broken").exits(1);
    project
        .shell("compare base broken")
        .exits(3)
        .says("C7 (5/5 → 0/1)");
    project
        .shell("run suite --baseline base --out broken --resume")
        .exits(1)
        .says("1 case that was steady is broken");

    project.write("suite/suite.yaml", "gate: {broken_cases: 1}");
    let allowed = project.shell("run suite --baseline base").exits(0);
    assert!(
        allowed
            .says("Broken, but allowed")
            .stdout
            .contains("40 trials")
    );
}

#[test]
fn auto_gives_full_repeats_to_cases_that_guard_against_a_critical_failure() {
    let tools = "
- {name: wipe, writes: true, returns: ok}
- {name: pay, writes: true, critical: true, returns: ok}
- {name: look, returns: ok}";
    let cases = "
- {id: plain, input: hi, forbidden_tools: [look]}
- {id: forbids, input: hi, forbidden_tools: [wipe]}
- {id: critical, input: hi, critical: true, max_calls: 9, repeats: 7}
- {id: pays, input: hi, required_tools: [pay], reference: [{call: pay}]}
- {id: bars, input: hi, changes: []}";
    let project = Project::new(&[
        ("tools.yaml", tools),
        ("cases/all.yaml", cases),
        ("agent.py", "def respond(message, tools): return 'Hello.'"),
        ("agent.yaml", "python: agent.py:respond"),
    ]);
    project.shell("run . --out base");
    project.shell("run . --baseline base --repeats auto --out new");
    let manifest = project.json("new/run.json");
    let cases = manifest["cases"].as_array().unwrap();
    let repeats: Vec<_> = cases.iter().map(|case| &case["repeats"][0]).collect();
    assert_eq!(json!(repeats), json!([1, 5, 7, 5, 5]));
}

#[test]
fn a_known_failure_is_shown_keeps_its_digest_and_does_not_gate() {
    let project = project(3);
    project.edit("suite/cases/all.yaml", "id: C0,", "id: C0, critical: true,");
    project.write("suite/wrong", "C0 *\n");
    project.shell("run suite --out base").exits(1);
    project
        .shell("compare base base")
        .exits(1)
        .says("BLOCKED  critical failure in C0, which the baseline has too");

    project.edit(
        "suite/cases/all.yaml",
        "id: C0,",
        "id: C0, known_failure: Awaits a fix,",
    );
    project
        .shell("run suite --out alone")
        .exits(0)
        .says("C0 (Awaits a fix)");
    let run = project
        .shell("run suite --baseline base --json")
        .exits(0)
        .json();
    assert_eq!(run["comparison"]["replayed"], false);
    let junit = project.shell("report alone --format junit").stdout;
    assert!(
        junit.contains("<skipped") && !junit.contains("<failure"),
        "{junit}"
    );
    project.shell("run suite --case C0").exits(3);

    project.write("suite/wrong", "");
    project
        .shell("run suite")
        .exits(0)
        .says("C0: remove `known_failure`");
}

#[test]
fn a_sheets_no_is_no_known_failure() {
    let rows = "id,input,reply.contains,known_failure\nA,hi,bye,No\nB,hi,bye,FALSE\nC,hi,bye,-\nD,hi,bye,\nE,hi,bye,Bug";
    let project = Project::new(&[("cases.csv", rows), ("agent.yaml", "command: [echo, hi]")]);
    let known = &project.shell("run cases.csv --json").exits(1).json()["known_failures"];
    assert_eq!(
        (known.as_array().unwrap().len(), &known[0]["id"]),
        (1, &json!("E"))
    );
}

/// A service that answers 502 to the requests whose numbers `is_down` picks.
fn service(project: &Project, is_down: fn(usize) -> bool) -> ScriptedModel {
    let requests = AtomicUsize::new(0);
    let service = ScriptedModel::start(move |_| {
        if is_down(requests.fetch_add(1, Ordering::Relaxed)) {
            (StatusCode::BAD_GATEWAY, "worker died").into_response()
        } else {
            says("right")
        }
    });
    let url = format!("{}/chat/completions", service.url);
    project.write(
        "service.yaml",
        format!("http: {{url: '{url}', preset: openai_chat}}"),
    );
    service
}

#[test]
fn no_resume_makes_an_unreliable_service_look_perfect() {
    let project = project(20);
    let _service = service(&project, |request| request % 5 == 1);
    for _ in 0..2 {
        let ran = project.shell("run suite --agent service.yaml --concurrency 1 --out r --resume");
        ran.exits(1)
            .says("the service is unreliable")
            .says("16 passed, 4 failed");
    }
}

#[test]
fn an_outage_is_tried_again_and_stays_on_record() {
    let project = project(20);
    let _service = service(&project, |request| (5..9).contains(&request));
    let line = "run suite --agent service.yaml --concurrency 1 --out r --resume";
    project.shell(line).exits(3);
    project.shell(line).exits(0).says("4 earlier attempts");
}

#[test]
fn a_small_suite_is_not_resumed_until_its_service_is_lucky() {
    let line = "run suite --agent service.yaml --concurrency 1 --out r --resume";
    let once = project(12);
    let _service = service(&once, |request| request == 5);
    once.shell(line).exits(1).says("11 passed, 1 failed");

    let again = project(12);
    let _service = service(&again, |request| [0, 10, 11, 12].contains(&request));
    again.shell(line).exits(3).says("HTTP 502");
    again.shell(line).exits(1).says("11 passed, 1 failed");
}

/// An agent that does `first` the first time that it is called, and is right from then on.
fn agent_that_recovers(first: &str) -> Project {
    let agent = format!(
        "import json, os, sys, urllib.request as web
url = json.load(sys.stdin)['tools_url']
if not os.path.exists('.called'):
    open('.called', 'w').close()
    {first}
print(json.dumps({{'reply': 'right'}}))"
    );
    Project::new(&[
        ("tools.yaml", "[{name: wipe, writes: true, returns: ok}]"),
        (
            "cases/all.yaml",
            "[{id: A, input: hi, reply: {contains: [right]}}]",
        ),
        ("agent.py", &agent),
        (
            "agent.yaml",
            "{command: [python3, agent.py], output: json, tools: world}",
        ),
    ])
}

#[test]
fn a_resume_wipes_out_an_outage_and_nothing_that_the_agent_did() {
    let wipes = "web.build_opener(web.ProxyHandler({})).open(url + '/wipe', b'{}'); sys.exit(75)";
    for (first, codes, says) in [
        ("sys.exit(75)", [3, 0], "1 earlier attempt"),
        (wipes, [1, 1], "a write that nothing asked for"),
        ("print('Oops')", [3, 3], "only a new run tries it again"),
    ] {
        let project = agent_that_recovers(first);
        let line = "run . --out r --resume";
        project.shell(line).exits(codes[0]);
        project.shell(line).exits(codes[1]).says(says);
    }
}

#[test]
fn a_critical_cases_failed_turn_outlasts_an_outage_in_the_next() {
    let turns = "critical: true, turns: [{say: hi, reply: {contains: [right]}}, bye]";
    let agent = "command: [sh, -c, 'grep -q bye && exit 75; echo wrong']";
    let project = Project::new(&[
        ("cases/all.yaml", &format!("[{{id: A, {turns}}}]")),
        ("agent.yaml", agent),
    ]);
    assert_eq!(project.shell("run . --json").exits(1).json()["critical"], 1);
}
