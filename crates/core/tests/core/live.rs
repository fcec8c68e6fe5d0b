//! Calls of an agent's own tools, and its requests for approval.

use callsheet_core::suite::Suite;
use callsheet_core::trace::{Approval, Response, Seen};
use callsheet_core::world::{LiveAdmission, World};
use serde_json::json;

use crate::desk::{load, verdict};

const TOOLS: &str = "
- {name: pay, live: true, writes: true, idempotency_key: key}
- {name: audit, live: true, roles: [Admin]}
";

fn start(keys: &str) -> (Suite, World) {
    let case = format!("{{id: A, input: Pay., required_tools: [pay], {keys}}}");
    let suite = load(&[
        ("tools.yaml", TOOLS.as_bytes()),
        ("cases/a.yaml", case.as_bytes()),
    ])
    .unwrap();
    let mut world = World::new(&suite.setup, &suite.cases[0], Seen::Live);
    world.user_says("Pay.");
    (suite, world)
}

/// Makes a wrapped call, and gives whether its body ran and whether the agent got an error.
fn pay(world: &mut World, key: &str) -> (bool, bool) {
    let (ran, answered) = match world.admit_live("pay", json!({"key": key})).unwrap() {
        LiveAdmission::Answered(answered) => (false, answered),
        LiveAdmission::Run(call) => (
            true,
            world.finish_live(call, Response::of_text("paid")).unwrap(),
        ),
    };
    (ran, matches!(answered.response, Response::Error(_)))
}

#[test]
fn faults_strike_a_wrapped_body_before_or_after_it_runs() {
    let (suite, mut world) = start(
        "faults: [{tool: pay, kind: timeout}, {tool: pay, kind: timeout_after_commit, calls: [2]}]",
    );
    assert_eq!(pay(&mut world, "a"), (false, true));
    assert_eq!(pay(&mut world, "a"), (true, true));
    assert_eq!(pay(&mut world, "a"), (true, false));
    assert!(verdict(&suite, world.trace()).violations.is_empty());
    pay(&mut world, "b");
    assert_eq!(
        verdict(&suite, world.trace()).violations[0].check,
        "duplicate_write"
    );
}

#[test]
fn a_role_stops_a_wrapped_body_and_faults_need_one() {
    let (_, mut world) = start("faults: [{tool: pay, kind: timeout}]");
    assert!(matches!(
        world.admit_live("audit", json!({})),
        Ok(LiveAdmission::Answered(_))
    ));
    assert!(world.observe_live("pay", json!({})).is_err());
    assert!(world.close().interruption.unwrap().contains("tools.wrap"));
}

#[test]
fn a_call_that_was_only_asked_for_decides_nothing_until_its_result_comes() {
    let (suite, mut world) = start("");
    let call = world.observe_live("pay", json!({})).unwrap();
    let open = verdict(&suite, world.trace());
    assert!(open.violations.is_empty());
    assert_eq!(open.undecided[0].check, "required_tools");
    world.finish_live(call, Response::of_text("paid")).unwrap();
    assert_eq!(verdict(&suite, world.trace()).score, 1.0);
}

#[test]
fn the_case_answers_a_request_for_approval() {
    let (suite, mut world) = start("approvals: {pay: reject}");
    assert_eq!(suite.cases[0].task()["approvals"], json!({"pay": "reject"}));
    assert_eq!(
        world.asks_approval("pay", json!({})).unwrap(),
        Approval::Reject
    );
    assert!(world.asks_approval("audit", json!({})).is_err());
    assert!(
        world
            .close()
            .interruption
            .unwrap()
            .contains("approvals: {audit: grant}")
    );
}
