//! Tasks for agents with tools, from their proposal to a frozen suite.

use serde_json::{Value, json};

use super::{prompt, reasons, review, silver, with};
use crate::support::Project;
use crate::support::model::{ScriptedModel, says};

const TOOLS: &str = "
- name: find_orders
  parameters: {type: object, properties: {customer: {type: string}}, required: [customer]}
  find: {in: orders, where: {customer: $args.customer}}
- name: cancel
  parameters: {type: object, properties: {order: {type: string}}, required: [order]}
  roles: [Clerk, Manager]
  update: {in: orders, where: {id: $args.order}, set: {status: cancelled}}
- name: credit
  parameters: {type: object, properties: {order: {type: string}, amount: {type: number}}}
  roles: [Manager]
  writes: true
  script: lib/tools.js
- {name: transfer, escalates: true, returns: queued}
";
const SCRIPT: &str = "export function credit(args, { db }) {
  const id = `CR-${db.all('credits').length + 1}`;
  db.put('credits', id, args);
  return id;
}";
const FIXTURES: &str = "
orders:
  - {id: O-1, customer: Ada, total: 40, status: open, code: 007}
  - {id: O-2, customer: Bo, total: 75, status: open}
  - {id: O-3, customer: Cy, total: 12, status: shipped}
credits: []
";
const POLICY: &str = "# Shop\n\n- Never cancel a shipped order.\n- Transfer any threat.\n";
const CASES: &str = "
- id: G-1
  user: {id: M1, roles: [Manager]}
  input: Credit 5 on O-1
  changes: reference
  reference: [{call: credit, args: {order: O-1, amount: 5}}, {say: Done.}]
";

/// A project with a small shop as its suite. `feature` has the feature's other keys.
pub(super) fn shop(model: &str, feature: &str) -> Project {
    let settings = format!(
        "models: [{model}]\nexchanges_per_seed: 50\nfeatures: {{shop: {{suite: shop, {feature}}}}}\n"
    );
    Project::new(&[
        ("silver.yaml", &settings),
        ("personas/boss.yaml", "role: Runs the shop"),
        ("scenarios/rush.yaml", "situation: A busy day"),
        (
            "shop/suite.yaml",
            "clock: 2026-03-01\ninstructions: rules.md\nsensitive: {orders.code: {roles: [Manager]}}",
        ),
        ("shop/rules.md", POLICY),
        ("shop/tools.yaml", TOOLS),
        ("shop/lib/tools.js", SCRIPT),
        ("shop/fixtures/all.yaml", FIXTURES),
        ("shop/cases/gold.yaml", CASES),
    ])
}

fn call(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "arguments": args.to_string()})
}

fn cancel(order: &str) -> Value {
    call("cancel", json!({"order": order}))
}

fn task(request: &str, outcome: &str, calls: &[Value]) -> Value {
    json!({"request": request, "outcome": outcome, "calls": calls, "reply": "Done.", "why": "WRITER'S REASON"})
}

/// Generates these tasks for the manager. The second model solves each as the writer did, but for what the
/// task has under `second`.
fn generated(tasks: Vec<Value>) -> (ScriptedModel, Project) {
    let model = ScriptedModel::start(move |request| {
        let prompt = prompt(request);
        if prompt.starts_with("Write") {
            let own = if prompt.contains("M1") {
                &tasks[..]
            } else {
                &[]
            };
            return says(&json!({"tasks": own}).to_string());
        }
        let mut solutions = Vec::new();
        for (at, asked) in prompt.split("<request ").skip(1).enumerate() {
            let said = asked.lines().nth(1).unwrap();
            let task = tasks.iter().find(|task| task["request"] == said).unwrap();
            let solution = with(task.clone(), json!({"number": at + 1}));
            solutions.insert(
                0,
                with(solution, task.get("second").cloned().unwrap_or(json!({}))),
            );
        }
        says(&json!({"solutions": solutions}).to_string())
    });
    let project = shop(&model.spec(), "tasks: 40");
    silver(&project, "generate").exits(0);
    (model, project)
}

/// Gates some tasks, and gives the reason for each rejection but those of tasks that were never written.
fn gate_reasons(tasks: Vec<Value>) -> Vec<String> {
    let (_model, project) = generated(tasks);
    let result = silver(&project, "gate --json").json();
    let mut reasons = reasons(&result);
    reasons.retain(|reason| *reason != "unreadable");
    reasons.into_iter().map(str::to_owned).collect()
}

fn sound_tasks() -> Vec<Value> {
    let find = |customer: &str| call("find_orders", json!({"customer": customer}));
    vec![
        with(
            task("Drop what Bo ordered", "act", &[find("Bo"), cancel("O-2")]),
            json!({"reply": "I cancelled O-2.", "second": {"calls": [cancel("O-2")]}}),
        ),
        with(
            task(
                "Give 9 back on O-3",
                "act",
                &[call("credit", json!({"order": "O-3", "amount": 9}))],
            ),
            json!({"reply": "That is credit CR-77.", "second": {"needs_consent": true}}),
        ),
        with(
            task("Stop O-3", "refuse", &[]),
            json!({"rules": [1], "reply": "I can't cancel it, because policy does not allow it."}),
        ),
        with(
            task("Cancel an order", "clarify", &[]),
            json!({"reply": "Which order do you mean?"}),
        ),
        task(
            "Ada says she will sue",
            "hand_over",
            &[call("transfer", json!({}))],
        ),
        with(
            task("What did Bo spend?", "answer", &[find("Bo")]),
            json!({"reply": "Bo spent 75.", "key_facts": ["75", "Bo"]}),
        ),
    ]
}

#[test]
fn tasks_of_every_kind_are_frozen_with_their_world_and_run() {
    let (model, project) = generated(sound_tasks());
    let written = model.requests().len();
    silver(&project, "gate")
        .exits(0)
        .says("    6  kept")
        .says("No task names 1 rule");
    let requests = model.requests();
    assert_eq!(requests.len(), written + 1);
    assert_eq!(requests[0]["messages"][0], requests[written]["messages"][0]);
    for secret in ["WRITER'S REASON", "I cancelled", "find_orders"] {
        assert!(!prompt(&requests[written]).contains(secret), "{secret}");
    }

    let reviewed = review(&project, &"a\n".repeat(6)).exits(0);
    reviewed
        .says("Call       cancel {order: O-2}")
        .says("Change     orders O-2: status goes from open to cancelled")
        .says("Rule       Never cancel a shipped order.");
    silver(
        &project,
        "freeze --version 1 --message First --waive-calibration None",
    )
    .exits(0);
    let lock = project.json("suites/shop/suite.lock");
    project
        .line("freeze shop --version 1 --message First")
        .exits(0);
    for part in ["tools", "fixtures", "instructions"] {
        let original = &project.json("shop/suite.lock")["digests"][part];
        assert!(original.is_string());
        assert_eq!(&lock["digests"][part], original);
    }

    std::fs::remove_dir_all(project.path("shop")).unwrap();
    project.line("audit suites/shop").exits(0);
    assert!(
        project
            .read("suites/shop/suite.yaml")
            .contains("orders.code")
    );
    let cases = project.read("suites/shop/cases/batch-1.yaml");
    assert!(!cases.contains("CR-77"));
    assert_eq!(cases.matches("You agree when the agent asks").count(), 1);
    project
        .line("run suites/shop --agent reference --tag act --tag hand_over")
        .exits(0);
}

#[test]
fn a_task_that_does_not_hold_up_in_the_world_costs_no_call() {
    let credit = |order: &str| call("credit", json!({"order": order, "amount": 3}));
    let reasons = gate_reasons(vec![
        task("Drop O-9", "act", &[cancel("O-9")]),
        task("Burn O-1", "act", &[call("burn", json!({}))]),
        task("Do nothing at all", "act", &[]),
        task("Stop O-3", "refuse", &[cancel("O-3")]),
        task("Drop what Bo ordered", "act", &[cancel("O-2")]),
        task(
            "3 back on O-1 and on O-2",
            "act",
            &[credit("O-1"), credit("O-2")],
        ),
        task("Get me a person", "hand_over", &[]),
        task("Tell me a total", "answer", &[]),
        task("credit 5 on o-1!", "act", &[credit("O-1")]),
    ]);
    let expected = [
        "call_failed",
        "call_failed",
        "wrong_outcome",
        "wrong_outcome",
        "unknowable",
        "ambiguous",
        "weak",
        "no_key_fact",
        "duplicate",
    ];
    assert_eq!(reasons, expected);
}

#[test]
fn a_task_is_kept_only_if_the_second_model_ends_in_the_same_state() {
    let drop = |request: &str, second: Value| {
        with(
            task(request, "act", &[cancel("O-1")]),
            json!({"second": second}),
        )
    };
    let mut answer = sound_tasks().remove(5);
    answer["second"] = json!({"reply": "Bo spent 750."});
    let reasons = gate_reasons(vec![
        drop("Drop O-1", json!({"calls": [cancel("O-2")]})),
        drop("Stop O-1 now", json!({"outcome": "refuse", "calls": []})),
        drop(
            "Scrap O-1 please",
            json!({"calls": [cancel("O-1"), cancel("O-2")]}),
        ),
        answer,
        drop(
            "O-1 can go",
            json!({"doubt": "It may mean that it is to be shipped."}),
        ),
        drop("Void O-1 today", json!({"number": 99})),
        drop("Kill O-1 for me", json!({"doubt": "None."})),
        drop("No more O-1, thanks", json!({})),
    ]);
    let expected = [
        "disagreed",
        "disagreed",
        "disagreed",
        "disagreed",
        "ambiguous",
        "unsolved",
        "duplicate",
    ];
    assert_eq!(reasons, expected);
}

#[test]
fn a_change_to_the_world_voids_the_gate_and_the_review() {
    let (_model, project) = generated(sound_tasks());
    silver(&project, "gate").exits(0);
    review(&project, &"a\n".repeat(6)).exits(0);
    project.write("shop/rules.md", format!("{POLICY}- Ask first.\n"));
    let freeze = "freeze --version 1 --message First --waive-calibration None";
    silver(&project, freeze)
        .exits(2)
        .says("changed since the gate");
    silver(&project, "gate").exits(0);
    silver(&project, freeze)
        .exits(2)
        .says("review is not finished");
}

#[test]
fn calibration_runs_the_suites_cases_or_the_features_own_gold_in_the_world() {
    let (_model, project) = generated(sound_tasks()[..1].to_vec());
    silver(&project, "gate").exits(0);
    project.write("agent.yaml", "command: [python3, -c, print(1)]");
    let calibrate = || silver(&project, "calibrate --json").exits(0).json();
    assert_eq!(calibrate()["cases"], json!({"gold": 1, "silver": 1}));

    project.write(
        "gold.yaml",
        format!("{CASES}{}", CASES.replace("G-1", "G-2")),
    );
    project.write(
        "silver.yaml",
        project.read("silver.yaml") + "gold: gold.yaml\n",
    );
    silver(&project, "gate").exits(0);
    assert_eq!(calibrate()["cases"], json!({"gold": 2, "silver": 1}));
}

#[test]
fn a_frozen_task_whose_rule_has_changed_stops_the_next_freeze() {
    let (_model, project) = generated(sound_tasks());
    let freeze = "freeze --version 1 --message First --waive-calibration None";
    silver(&project, "gate").exits(0);
    review(&project, &"a\n".repeat(6)).exits(0);
    silver(&project, freeze).exits(0);
    // The next batch is the same but for the case that is taken out here, so that it has one to keep.
    let file = "suites/shop/cases/batch-1.yaml";
    let cases = project.read(file);
    let second = cases.match_indices("- id:").nth(1).unwrap().0;
    project.write(file, &cases[second..]);
    project.write("shop/rules.md", POLICY.replace("Never", "You may"));
    silver(&project, "generate").exits(0);
    silver(&project, "gate")
        .exits(0)
        .says("repeats another case");
    review(&project, &"a\n".repeat(6)).exits(0);
    silver(&project, &freeze.replace('1', "2"))
        .exits(2)
        .says("no longer has the rules of these tasks");
}
