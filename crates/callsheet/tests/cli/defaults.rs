//! `defaults` in `suite.yaml`.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::outcomes::ECHO;

fn suite(settings: &str, cases: &str) -> Project {
    Project::new(&[
        ("suite.yaml", settings),
        ("agent.yaml", ECHO),
        ("cases/all.yaml", cases),
    ])
}

/// The digests of the first case, and those of the suite's parts.
fn digests(settings: &str, cases: &str) -> [Value; 3] {
    let project = suite(settings, cases);
    project.run(&["run", ".", "--agent", "reference", "--out", "run"]);
    let run: Value = serde_json::from_str(&project.read("run/run.json")).unwrap();
    let case = &run["cases"][0];
    [&case["digest"], &case["task_digest"], &run["digests"]].map(Value::clone)
}

#[test]
fn a_case_has_each_default_that_it_does_not_set() {
    let project = suite(
        "name: x\ndefaults:\n  critical: true\n  reply: {excludes: [secret]}\n",
        "- {id: A, input: a secret}
- {id: B, input: a secret, reply: {contains: [secret]}, critical: false}
- {id: C, input: a secret, reply: {excludes: [other]}}
- {id: D, input: a secret, reply: {contains: [a], excludes: []}}
- {id: E, input: a secret, reply: {contains: [a]}, defaults: false}
- {id: F, input: a secret, reply: {excludes: null}}
",
    );
    project.write(
        "cases/sheet.csv",
        "id,input,reply.excludes\nG,a secret,\nH,a secret,other\n",
    );
    project.run(&["run", ".", "--out", "run"]).exits(1);
    assert_eq!(
        project.outcomes("run"),
        [
            "A: reply.excludes!",
            "B: reply.excludes!",
            "C: passed",
            "D: passed",
            "E: passed",
            "F: reply.excludes!",
            "G: reply.excludes!",
            "H: passed"
        ]
    );
    let at = &project.trial("run", "A")["violations"][0]["at"];
    assert_eq!(
        (&at["file"], &at["line"]),
        (&json!("suite.yaml"), &json!(4))
    );
    project
        .run(&["run", "cases/sheet.csv", "--case", "G"])
        .exits(1);
}

#[test]
fn a_default_gives_the_digests_of_the_same_key_in_the_case() {
    let with_defaults = |user: &str, word: &str| {
        let settings = format!("defaults: {{user: {{id: {user}}}, reply: {{contains: [{word}]}}}}");
        digests(&settings, "{id: A, input: Hi}")
    };
    let first = with_defaults("U1", "Hi");
    let written_out = "{id: A, input: Hi, user: {id: U1}, reply: {contains: [Hi]}}";
    assert_eq!(first, digests("{}", written_out));

    let changed = |other: [Value; 3]| [0, 1, 2].map(|at| other[at] != first[at]);
    assert_eq!(changed(with_defaults("U1", "Bye")), [true, false, false]);
    assert_eq!(changed(with_defaults("U2", "Hi")), [true, true, false]);
    assert_eq!(
        first,
        digests("defaults: {user: {id: U9, roles: [Admin]}}", written_out)
    );
}

#[test]
fn a_case_with_a_user_of_its_own_gets_no_default_roles() {
    let settings = "defaults: {user: {id: U1, roles: [Admin]}, max_calls: 1}";
    let own = digests(settings, "{id: A, input: Hi, user.id: U2}");
    assert_eq!(
        own,
        digests("{}", "{id: A, input: Hi, user: {id: U2}, max_calls: 1}")
    );
}

#[test]
fn a_problem_in_them_is_reported_once_at_its_line() {
    for (default, message) in [
        ("required_tools: [nothing]", "unknown tool `nothing`"),
        ("requird_tools: []", "unknown key `requird_tools`"),
        ("max_calls: many", "must be a whole number"),
        ("id: A", "`id` cannot be a default"),
        ("custom: [{python: gone.py:check}]", "no file `gone.py`"),
        ("{grounded: true, grounded_in: [gone.md]}", "not a document"),
        ("7", "must be a map"),
        ("reply: contains: a", "not valid"),
    ] {
        let project = suite(
            &format!("name: x\ndefaults:\n  {default}\n"),
            "[{id: A, input: a}, {id: B, input: b}, {id: C, input: c}]",
        );
        let ran = project
            .run(&["check", ".", "--json"])
            .exits(2)
            .says(message);
        let problems = ran.json()["problems"].as_array().unwrap().clone();
        assert_eq!(problems.len(), 1, "{default}: {problems:?}");
        assert_eq!(problems[0]["file"], "suite.yaml");
        assert_eq!(problems[0]["line"], if default == "7" { 2 } else { 3 });
    }
}

#[test]
fn a_derived_case_does_not_get_back_a_default_that_cannot_hold_in_it() {
    let project = Project::new(&[]);
    project.run(&["init", "shop"]).exits(0);
    project.write(
        "shop/suite.yaml",
        "defaults: {required_tools: [refund_create]}",
    );
    project.write(
        "shop/cases/orders.yaml",
        "id: A
user: {id: U2, roles: [Manager]}
input: Refund order ORD-2.
changes: reference
reference:
  - {call: refund_create, args: {orderId: ORD-2, amount: 240, requestId: first}}
  - say: I refunded it.
",
    );
    for _ in 0..2 {
        project.run(&["derive", "roles", "shop"]).exits(0);
    }
    assert!(
        project
            .read("shop/cases/derived/roles.yaml")
            .contains("expect: refuse")
    );
    project
        .run(&["run", "shop", "--agent", "reference"])
        .exits(0);
}
