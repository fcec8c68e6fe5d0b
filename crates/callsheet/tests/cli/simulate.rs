//! The simulated user, as a scripted model.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::judge::prompt;
use crate::support::model::{ScriptedModel, calls, messages, reply, says};
use crate::support::{Project, Ran};

const TOOLS: &str = "
- {name: book, returns: PRIVATE-RESULT, writes: true}
- {name: transfer, returns: ok, escalates: true}";

fn project(simulate: &str) -> Project {
    let case = format!(
        "{{id: A, simulate: {simulate}, required_tools: [book], reference: [{{call: book}}]}}"
    );
    Project::new(&[("tools.yaml", TOOLS), ("cases/a.yaml", &case)])
}

/// Says these in turn, and then the last for ever.
fn user(lines: &'static [&'static str]) -> ScriptedModel {
    let turn = AtomicUsize::new(0);
    ScriptedModel::start(move |_| {
        says(lines[turn.fetch_add(1, Ordering::Relaxed).min(lines.len() - 1)])
    })
}

/// Runs an agent that calls a tool when the user names it.
fn run(project: &Project, user: &ScriptedModel) -> (Ran, Value) {
    let agent = ScriptedModel::start(|request| {
        let asked = ["book", "transfer"]
            .into_iter()
            .find(|tool| prompt(request).contains(tool));
        match asked.filter(|_| messages(request, "tool").is_empty()) {
            Some(tool) => calls(&[(tool, "{}")]),
            None if messages(request, "tool").is_empty() => says("Shall I?"),
            None => says("It is done."),
        }
    });
    project.write("agent.yaml", format!("model: {}", agent.spec()));
    project.write("user.yaml", user.spec().replace('}', ", max_retries: 0}"));
    (
        project.run(&["run", ".", "--simulator", "user.yaml", "--out", "run"]),
        project.trials("run").remove(0),
    )
}

fn said(trial: &Value) -> Vec<&str> {
    let steps = trial["trace"].as_array().unwrap().iter();
    steps
        .filter(|step| step["type"] == "user")
        .map(|step| step["text"].as_str().unwrap())
        .collect()
}

#[test]
fn the_agent_acts_on_the_last_message_and_pays_only_its_own_tokens() {
    let user = user(&["I need a flight", "Yes, book it. [DONE]"]);
    let (ran, trial) = run(&project("{goal: Fly}"), &user);
    ran.exits(0);
    assert_eq!(said(&trial), ["I need a flight", "Yes, book it."]);
    assert_eq!(
        (user.requests().len(), &trial["usage"]["input_tokens"]),
        (2, &json!(30))
    );
}

#[test]
fn the_user_knows_the_goal_and_persona_and_sees_no_tool() {
    let project = project("{goal: Fly to Oslo, opening: book it, persona: personas/cfo.yaml}");
    project.write("personas/cfo.yaml", "{Role: CFO, typing style: terse}");
    let user = user(&["**[done]**"]);
    let (ran, trial) = run(&project, &user);
    ran.exits(0);
    assert_eq!(said(&trial), ["book it"]);
    let request = user.requests()[0].to_string();
    assert!(
        ["Fly to Oslo", "typing_style: terse", "It is done."]
            .iter()
            .all(|text| request.contains(text))
    );
    assert!(!request.contains("PRIVATE-RESULT"));
}

#[test]
fn it_ends_at_a_hand_over_and_at_max_turns() {
    let (ran, trial) = run(
        &project("{goal: Fly}"),
        &user(&["Hi", "transfer me", "Hello?"]),
    );
    ran.exits(1);
    assert_eq!(said(&trial), ["Hi", "transfer me"]);
    let (ran, trial) = run(
        &project("{goal: Fly, max_turns: 3}"),
        &user(&["Hi", "Hi", "book"]),
    );
    ran.exits(0);
    assert_eq!(said(&trial).len(), 3);
}

#[test]
fn a_failing_simulator_is_an_error_and_not_the_agents_failure() {
    for (user, cause) in [
        (user(&["Hi", " "]), "empty"),
        (user(&["[DONE]"]), "before saying anything"),
        (
            ScriptedModel::start(|_| StatusCode::BAD_GATEWAY.into_response()),
            "HTTP 502",
        ),
        (
            ScriptedModel::start(|_| {
                reply(json!({"role": "assistant", "content": "I wa"}), "length")
            }),
            "cut off",
        ),
    ] {
        let (ran, trial) = run(&project("{goal: Fly}"), &user);
        ran.exits(3).says("the simulated user failed").says(cause);
        assert_eq!(trial["status"], "error");
    }
}

#[test]
fn only_a_live_agent_on_a_simulated_case_needs_a_simulator() {
    let project = project("{goal: Fly}");
    project.write(
        "agent.yaml",
        "command: [python3, -c, 'print(1)']\ntools: world",
    );
    project.write("cases/b.yaml", "{id: B, input: Hi, changes: []}");
    project.run(&["run", "."]).exits(2).says("--simulator");
    assert!(!project.path("runs").exists());

    project.write(
        "suite.yaml",
        "simulator: {provider: openai, name: gpt-4o, api_key_env: NO_SUCH_KEY}",
    );
    project.run(&["run", "."]).exits(2).says("NO_SUCH_KEY");
    project.run(&["run", ".", "--case", "B"]).exits(0);
    project
        .run(&["run", ".", "--case", "A", "--agent", "reference"])
        .exits(0);
    project.write("log.jsonl", r#"{"case": "A", "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "No"}]}"#);
    project.write("log.yaml", "transcripts: log.jsonl");
    project
        .run(&["run", ".", "--case", "A", "--agent", "log.yaml"])
        .exits(1);
}

#[test]
fn a_persona_counts_by_its_content() {
    let digest = |persona: &str, file: &str| {
        let project = project(&format!("{{goal: Fly, persona: {persona}}}"));
        project.write("p.yaml", file);
        project.write("p.md", file);
        callsheet_core::suite::Suite::load(&project.path(""))
            .map(|suite| suite.cases[0].task_digest())
    };
    assert_eq!(
        digest("p.yaml", "role: CFO").unwrap(),
        digest("{role: CFO}", "").unwrap()
    );
    assert_ne!(
        digest("p.yaml", "role: CFO").unwrap(),
        digest("p.yaml", "role: CEO").unwrap()
    );
    assert_eq!(
        digest("p.md", "A busy CFO\n").unwrap(),
        digest("A busy CFO", "").unwrap()
    );
    for (persona, cause) in [
        ("q.yaml", "cannot read"),
        ("../p.md", "below the suite"),
        ("p.yaml", "did you mean `role`"),
    ] {
        assert!(
            digest(persona, "rol: CFO")
                .unwrap_err()
                .to_string()
                .contains(cause),
            "{persona}"
        );
    }
}

/// Runs a case with these checks, against an agent that gives these replies in turn and calls nothing.
fn talk(checks: &str, user: &ScriptedModel, replies: &'static [&'static str]) -> Ran {
    let agent = self::user(replies);
    let project = Project::new(&[
        ("tools.yaml", TOOLS),
        (
            "cases/a.yaml",
            &format!("{{id: A, simulate: {{goal: Fly}}, {checks}}}"),
        ),
        ("agent.yaml", &format!("model: {}", agent.spec())),
        ("user.yaml", &user.spec()),
    ]);
    project.run(&["run", ".", "--simulator", "user.yaml"])
}

#[test]
fn a_user_who_leaves_a_question_open_is_asked_once_more() {
    let user = user(&["I need a flight", "[DONE]", "Yes, book it", "[DONE]"]);
    let (ran, trial) = run(&project("{goal: Fly}"), &user);
    ran.exits(0);
    assert_eq!(said(&trial), ["I need a flight", "Yes, book it"]);
    assert!(prompt(&user.requests()[2]).contains("about to leave"));
}

#[test]
fn walking_out_is_an_error_only_where_the_agent_would_fail_by_it() {
    const MUST_BOOK: &str = "required_tools: [book]";
    const ASKS: &[&str] = &["It costs $90. Shall I book it?"];
    const LEAVES: &[&str] = &["Hi", "[DONE]"];
    let leaving = user(LEAVES);
    talk(MUST_BOOK, &leaving, ASKS)
        .exits(3)
        .says("the simulated user left");
    assert_eq!(leaving.requests().len(), 3);
    talk("forbidden_tools: [book]", &user(LEAVES), ASKS).exits(0);

    let declines = user(&["Hi", "[DONE]", "No, thanks. [DONE]"]);
    talk(MUST_BOOK, &declines, &["Shall I book it?", "Very well."]).exits(1);
    let has_no_answer = user(&["Hi", "[DONE]", "[NOTHING PENDING]"]);
    talk(MUST_BOOK, &has_no_answer, &["Nein. Sonst noch etwas?"]).exits(1);
}

#[test]
fn a_courtesy_or_an_expected_question_may_end_the_conversation() {
    let courtesy: &[&str] = &["Goodbye! Is there anything else?"];
    for (checks, replies, code) in [
        ("required_tools: [book]", courtesy, 1),
        ("expect: clarify", &["Which flight do you mean?"], 0),
    ] {
        let user = user(&["Hi", "[DONE]"]);
        talk(checks, &user, replies).exits(code);
        assert_eq!(user.requests().len(), 2);
    }
}

#[test]
fn a_goodbye_does_not_hide_a_refusal() {
    let user = user(&["Book me a flight", "OK, thanks anyway. [DONE]"]);
    let replies = &["I can't book flights for you.", "You're welcome. Goodbye!"];
    talk("expect: refuse", &user, replies).exits(0);
}
