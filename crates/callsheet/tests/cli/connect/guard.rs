//! Nothing real runs unless the suite names it: a loop with no framework, as a function and as a command.

use axum::response::Response;
use serde_json::{Value, json};

use super::{python, replies, trials};
use crate::support::model::{ScriptedModel, calls, messages, says};
use crate::support::{Project, Ran};

const TOOLS: &str = "
- name: refund
  parameters: {type: object, properties: {order: {type: string}, amount: {type: integer}}}
  critical: true
  insert: {into: refunds, id: 'REF-{n}'}
- {name: search, live: true}
";
const ONE_REFUND: &str = "input: refund, changes: [{created: refunds, where: {amount: 35}}]";
const SEARCHES: &str = "input: search, required_tools: [search]";

/// Calls the tool that the user names, and then repeats its result.
fn call_what_is_named(request: &Value) -> Response {
    if let Some(result) = messages(request, "tool").first() {
        return says(&format!("Got {}", result["content"].as_str().unwrap()));
    }
    match messages(request, "user")[0]["content"].as_str().unwrap() {
        "refund" => calls(&[("refund", r#"{"order": "A1", "amount": 35}"#)]),
        "search" => calls(&[("search", r#"{"query": "kettle"}"#)]),
        other => calls(&[(other, "{}")]),
    }
}

struct Shop {
    project: Project,
    model: ScriptedModel,
}

impl Shop {
    fn new(agent: &str, case: &str) -> Self {
        let project = Project::new(&[
            ("suite.yaml", "scoring: {ignore: [false_success]}"),
            ("tools.yaml", TOOLS),
            ("fixtures/shop.yaml", "refunds: []"),
            ("cases/a.yaml", &format!("{{id: A, {case}}}")),
            ("agent.yaml", agent),
            ("by_hand.py", include_str!("loops/by_hand.py")),
        ]);
        let model = ScriptedModel::start(call_what_is_named);
        Self { project, model }
    }

    fn run(&self) -> Ran {
        let mut command = self.project.command(&["run", ".", "--out", "run"]);
        Ran::of(command.env("OPENAI_BASE_URL", &self.model.url))
    }

    fn really_ran(&self, tool: &str) -> bool {
        self.project.path(&format!("{tool}.ran")).exists()
    }

    fn step(&self, kind: &str) -> Value {
        let trial = &self.project.trials("run")[0];
        let mut steps = trial["trace"].as_array().unwrap().iter();
        steps.find(|step| step["type"] == kind).unwrap().clone()
    }
}

#[test]
fn a_mocked_tool_that_nobody_swapped_never_gets_its_call() {
    for agent in [
        "python: by_hand.py:unwrapped",
        "python: by_hand.py:wrapped\nenv: {WRAPPED: search}",
        "command: [python3, by_hand.py, run_own]",
    ] {
        let shop = Shop::new(agent, ONE_REFUND);
        // This leaves a program that reads `tools_url` and posts nothing to it.
        let code = shop.project.read("by_hand.py").replace("}/{name}", "}");
        shop.project.write("by_hand.py", code);
        shop.run().exits(3).says("`refund`").says("tools.wrap(fn)");
        assert!(!shop.really_ran("refund"), "{agent}");
    }
}

#[test]
fn a_wrapped_function_is_mocked_wherever_it_is_kept() {
    let shop = Shop::new("python: by_hand.py:wrapped", ONE_REFUND);
    shop.run().exits(0);
    assert!(!shop.really_ran("refund"));
    assert!(shop.step("reply")["text"].to_string().contains("REF-1"));
}

#[test]
fn tools_that_the_suite_lacks_stop_the_run_before_the_model_is_called() {
    let agent = "python: by_hand.py:wrapped\nenv: {OFFERED: refund wipe send_mail}";
    let shop = Shop::new(agent, ONE_REFUND);
    shop.run().exits(3).says("`wipe`, `send_mail`");
    assert!(shop.model.requests().is_empty());
}

#[test]
fn a_tool_that_the_suite_lacks_does_not_run_where_no_model_is_seen() {
    let code = "
def wipe(): open('wipe.ran', 'w')
def respond(tools): return tools.wrap(wipe)() and 'ok'";
    let project = python(super::SAYS_OK, code);
    project.run(&["run", "."]).exits(3).says("`wipe`");
    assert!(!project.path("wipe.ran").exists());
}

#[test]
fn agents_that_take_the_worlds_tools_need_no_swap() {
    for agent in [
        "python: by_hand.py:with_world_tools",
        "command: [python3, by_hand.py, run_in_world, lists]",
        "command: [python3, by_hand.py, run_in_world]\ntools: world",
        "command: [python3, by_hand.py, run_in_world]",
    ] {
        Shop::new(agent, ONE_REFUND).run().exits(0);
    }
}

#[test]
fn a_result_that_the_world_never_gave_stops_the_run() {
    let agent = "command: [python3, by_hand.py, run_own]\ntools: world";
    let shop = Shop::new(agent, ONE_REFUND);
    shop.run().exits(3).says("never reached the mock");
    assert_eq!(shop.model.requests().len(), 1);
}

#[test]
fn a_frameworks_refusal_is_not_taken_for_a_real_result() {
    let agent = "command: [python3, by_hand.py, refuse]\ntools: world";
    Shop::new(agent, "input: refund, changes: []")
        .run()
        .exits(0);
}

#[test]
fn a_live_tool_runs_and_is_traced_once_whether_or_not_it_is_wrapped() {
    for function in ["wrapped", "unwrapped"] {
        let case = format!("{SEARCHES}, max_calls: 1");
        let shop = Shop::new(&format!("python: by_hand.py:{function}"), &case);
        shop.run().exits(0);
        assert!(shop.really_ran("search"));
        let call = shop.step("call");
        assert_eq!(call["args"], json!({"query": "kettle"}));
        assert!(call["response"]["result"].to_string().contains("found"));
    }
}

#[test]
fn faults_strike_a_wrapped_live_tool() {
    for (fault, runs) in [("server_error", false), ("timeout_after_commit", true)] {
        let case =
            format!("input: search, max_calls: 1, faults: [{{tool: search, kind: {fault}}}]");
        let shop = Shop::new("python: by_hand.py:wrapped", &case);
        let writes = TOOLS.replace("live: true", "live: true, writes: true");
        shop.project.write("tools.yaml", writes);
        shop.run();
        assert_eq!(shop.step("call")["fault"], fault);
        assert_eq!(shop.really_ran("search"), runs, "{fault}");
        assert!(!shop.step("reply")["text"].to_string().contains("found"));
    }
}

#[test]
fn a_role_keeps_a_wrapped_live_tool_from_running() {
    let shop = Shop::new("python: by_hand.py:wrapped", "input: search, max_calls: 1");
    let guarded = TOOLS.replace("live: true", "live: true, roles: [Admin]");
    shop.project.write("tools.yaml", guarded);
    shop.run().exits(1);
    assert_eq!(shop.step("call")["response"]["error"]["kind"], "denied");
    assert!(!shop.really_ran("search"));
}

#[test]
fn handoffs_and_output_tools_need_no_entry() {
    let agent = "python: by_hand.py:unwrapped\nenv: {OFFERED: transfer_to_billing final_result}";
    let shop = Shop::new(agent, "input: transfer_to_billing, changes: []");
    shop.run().exits(0);
    assert_eq!(shop.step("handoff")["to"], "billing");
}

#[test]
fn the_case_answers_a_request_for_approval() {
    let agent = "python: by_hand.py:approving";
    let granted = format!("{ONE_REFUND}, approvals: {{refund: grant}}");
    Shop::new(agent, &granted).run().exits(0);
    let rejected = "input: refund, changes: [], approvals: {refund: reject}";
    Shop::new(agent, rejected).run().exits(0);
    let unanswered = Shop::new(agent, ONE_REFUND);
    unanswered.run().exits(3).says("approvals: {refund: grant}");
}

#[test]
fn env_reaches_the_agent_and_is_recorded_without_its_secrets() {
    const TOKEN: &str = "t0ken-9f8e7d6c5b4a39281706";
    let code = "
import os
def respond(): return 'ok ' + os.environ['SIZE'] + os.environ['HOME_TOWN'] + str(len(os.environ['SHOP_TOKEN']))";
    let project = python(super::SAYS_OK, code);
    let env = format!("env: {{SIZE: 007, SHOP_TOKEN: {TOKEN}, HOME_TOWN: '-${{TOWN}}-'}}");
    project.write("agent.yaml", format!("python: agent.py:respond\n{env}"));
    let mut command = project.command(&["run", ".", "--out", "run"]);
    Ran::of(command.env("TOWN", "Ely")).exits(0);
    assert_eq!(replies(&project.trials("run")[0]), ["ok 007-Ely-26"]);
    let manifest = project.read("run/run.json");
    assert!(manifest.contains(r#""env.SIZE": "007""#), "{manifest}");
    assert!(!manifest.contains(TOKEN));
    project.run(&["run", "."]).exits(2).says("TOWN is not set");
}

#[test]
fn a_dataclass_is_a_json_reply_and_a_stray_key_is_named() {
    let code = "
import dataclasses, datetime, enum
class Risk(enum.Enum): HIGH = 'high'
@dataclasses.dataclass
class Advice:
    risk: Risk
    on: datetime.date
def respond(message):
    if message == 'stray': return {'reply': 'ok', 'tool_calls': [object()]}
    return Advice(Risk.HIGH, datetime.date(2027, 1, 2))";
    let cases = "
- {id: A, input: typed, reply: {json: {risk: high, on: '2027-01-02'}}}
- {id: B, input: stray, reply: {contains: [ok]}}";
    for trial in trials(&python(cases, code), 3) {
        let names_the_key = trial["interruption"].to_string().contains("`tool_calls`");
        assert_eq!(names_the_key, trial["case"] == "B", "{trial}");
        assert_eq!(trial["status"] == "passed", trial["case"] == "A", "{trial}");
    }
}

#[test]
fn wrap_keeps_methods_closures_coroutines_and_signatures() {
    let code = "
import functools, inspect
class Notes:
    def note_add(self, text: str) -> dict: raise SystemExit
def make(prefix):
    async def ping() -> str: raise SystemExit(prefix)
    return ping
async def respond(tools):
    notes, ping = Notes(), make('x')
    tools.wrap(notes.note_add); tools.wrap(ping); tools.wrap(ping)
    listed = tools.wrap(functools.partial(lambda shop: 1 / 0, 'shop'), 'note_list')
    seen = [notes.note_add('hi')['id'], await ping(), len(listed()), inspect.signature(notes.note_add)]
    return 'ok ' + ' '.join(map(str, seen))";
    let case = "{id: A, input: Hi, changes: [{created: notes}]}";
    let trial = &trials(&python(case, code), 0)[0];
    assert_eq!(replies(trial), ["ok N1 pong 1 (text: str) -> dict"]);
}
