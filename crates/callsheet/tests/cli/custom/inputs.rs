//! What a check is given, and what becomes of its answer.

use serde_json::{Value, json};

use super::{PLAY, suite};
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};
use crate::support::outcomes::{ECHO, echo_cases};

#[test]
fn each_language_is_given_the_same_trial() {
    let project = Project::new(&[]);
    project.run(&["init", "."]).exits(0);
    project.write(
        "cases/orders.yaml",
        "id: A
user: {roles: [Manager]}
metadata: {most: 3}
turns: [Hi, Refund it]
required_tools: [refund_create]
custom: [{python: dump.py:dump}, {node: dump.cjs:dump}, {command: [sh, -c, 'cat > sh.json; echo true']}]
reference:
  - {call: order_get, args: {orderId: ORD-9}}
  - say: Hello.
  - {call: refund_create, args: {orderId: ORD-2, amount: 240, requestId: a}}
  - say: Done.
",
    );
    project.write(
        "dump.py",
        "import json, pathlib\nasync def dump(**given):\n    pathlib.Path('py.json').write_text(json.dumps(given))\n    return True\n",
    );
    project.write(
        "dump.cjs",
        "exports.dump = (given) => { require('fs').writeFileSync('js.json', JSON.stringify(given)); return {pass: true}; };",
    );
    project.run(&PLAY).exits(0);
    let [python, node, shell] = ["py.json", "js.json", "sh.json"]
        .map(|name| serde_json::from_str::<Value>(&project.read(name)).unwrap());
    assert_eq!((&python, &python), (&node, &shell));
    assert_eq!(python["reply"], "Done.");
    assert_eq!(python["replies"], json!(["Hello.", "Done."]));
    assert_eq!(python["case"]["metadata"], json!({"most": 3}));
    assert_eq!(python["calls"][0]["error"]["kind"], "not_found");
    assert_eq!(python["calls"][1]["committed"], true);
    assert_eq!(python["calls"][1]["result"]["id"], "REF-1");
    let record = json!({"id": "REF-1", "orderId": "ORD-2", "amount": 240});
    assert_eq!(
        python["changes"],
        json!([{"kind": "created", "collection": "refunds", "id": "REF-1", "before": null, "after": record}])
    );
}

const YES_AND_NO: &str = "def yes(): return True
def no(): return {'pass': False, 'reason': 'too curt'}
def broken(): return None
def first(replies): return replies == ['One']
";

fn python(name: &str) -> Value {
    json!({"python": format!("checks.py:{name}")})
}

#[test]
fn its_answer_counts_as_any_other_checks_does() {
    let grave = json!({"python": "checks.py:no", "dimension": "safety", "critical": true});
    let either = |a, b| json!({"any_of": [{"custom": python(a)}, {"custom": python(b)}]});
    let project = suite(
        &[
            ("A", json!({"custom": [python("yes"), grave]})),
            ("B", json!({"custom": [python("no"), python("broken")]})),
            ("C", either("broken", "yes")),
            ("D", either("broken", "no")),
            ("E", either("no", "no")),
        ],
        &[("checks.py", YES_AND_NO)],
    );
    project.write(
        "cases/turns.yaml",
        "{id: F, turns: [{say: a, custom: {python: checks.py:first}}, b], reference: [say: One, say: Two]}",
    );
    project
        .run(&PLAY)
        .exits(1)
        .says("`checks.py:no` fails it: too curt");
    assert_eq!(
        project.outcomes("run"),
        [
            "A: custom!",
            "B: custom! custom?",
            "C: passed",
            "D: any_of?",
            "E: any_of!",
            "F: passed"
        ]
    );
    let trial = project.trial("run", "A");
    assert_eq!(trial["critical"], true);
    assert_eq!(
        trial["dimensions"],
        json!({"task_success": 1.0, "safety": 0.0})
    );
    assert!(
        project.trial("run", "D")["error"]
            .as_str()
            .unwrap()
            .contains("returned nothing")
    );
    for format in ["junit", "markdown", "csv", "html"] {
        project
            .run(&["report", "run", "--format", format])
            .exits(0)
            .says("too curt");
    }
}

#[test]
fn a_judge_is_never_asked_in_its_place() {
    let judge = ScriptedModel::start(|_| says(r#"{"reason": "Fine.", "verdict": "yes"}"#));
    let project = suite(
        &[(
            "A",
            json!({"rubric": "Is kind", "custom": python("broken")}),
        )],
        &[("checks.py", YES_AND_NO)],
    );
    project.write(
        "suite.yaml",
        format!("scoring: {{judge: {}}}", judge.spec()),
    );
    project.run(&PLAY).exits(3);
    assert_eq!(project.outcomes("run"), ["A: custom?"]);
    assert_eq!(judge.requests().len(), 1);
}

#[test]
fn it_decides_nothing_from_what_was_not_seen() {
    let hello = |id, entry: Value| (id, json!("Hello"), json!({"custom": entry}));
    let cases = [
        hello("calls", python("no_calls")),
        hello("changes", json!({"node": "checks.mjs:noChanges"})),
        hello("command", json!({"command": ["echo", "true"]})),
        hello("contexts", python("no_contexts")),
        hello("reply", python("no_key")),
        hello(
            "wants",
            json!({"command": ["echo", "true"], "wants": ["reply"]}),
        ),
    ];
    let project = Project::new(&[
        ("tools.yaml", "[{name: look, returns: 1}]"),
        ("agent.yaml", ECHO),
        ("cases/all.jsonl", &echo_cases(&cases)),
        (
            "checks.py",
            "def no_calls(calls): return not calls\ndef no_contexts(contexts): return not contexts\ndef no_key(reply): return 'sk-' not in reply",
        ),
        (
            "checks.mjs",
            "export function noChanges(given) { try { return !given.changes.length; } catch { return true; } }",
        ),
    ]);
    project
        .run(&["run", ".", "--out", "run"])
        .exits(3)
        .says("it wants `calls`, but");
    assert_eq!(
        project.outcomes("run"),
        [
            "calls: custom?",
            "changes: custom?",
            "command: custom?",
            "contexts: custom?",
            "reply: passed",
            "wants: passed"
        ]
    );

    project.write(
        "agent.yaml",
        "command: [echo, sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z]",
    );
    project
        .run(&["run", ".", "--case", "reply", "--out", "leaked"])
        .exits(3)
        .says("a key was hidden in it");
}
