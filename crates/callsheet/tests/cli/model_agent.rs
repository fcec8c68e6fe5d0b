use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::support::model::{ScriptedModel, calls, messages, reply, says};
use crate::support::{Project, Ran, shared};

fn project(model: &ScriptedModel, case: &str) -> Project {
    Project::new(&[
        ("suite.yaml", "instructions: policy.md"),
        ("policy.md", "Be brief."),
        ("prompt.md", "You serve {{ user.id }} at {{ now }}."),
        (
            "tools.yaml",
            "- {name: echo, parameters: {type: object, properties: {n: {type: integer}}}, returns: $args.n}",
        ),
        (
            "cases/a.yaml",
            &format!("{{id: A, user: {{id: '{{{{ 1+1 }}}}'}}, {case}}}"),
        ),
        (
            "agent.yaml",
            &format!(
                "model: {}\nsystem_prompt: prompt.md\nmax_steps: 3",
                model.spec()
            ),
        ),
    ])
}

#[test]
fn it_takes_turns_and_parallel_calls() {
    let model = ScriptedModel::start(|request| match messages(request, "tool").as_slice() {
        [] => calls(&[("echo", r#"{"n": 1}"#), ("echo", r#"{"n": 2}"#)]),
        results => says(&format!(
            "{} and {}",
            results[0]["content"], results[1]["content"]
        )),
    });
    let project = project(
        &model,
        "turns: [One, Two], reply: {contains: [1, 2], last: true}, max_tokens: 45",
    );
    let summary = project.run(&["run", ".", "--json"]).exits(0).json();
    assert_eq!(
        (&summary["tokens"], &summary["versions"]["model"]),
        (
            &json!({"input_tokens": 30, "output_tokens": 15}),
            &json!("openai/scripted")
        )
    );
    let last = model.requests().pop().unwrap();
    assert_eq!(
        last["messages"][0]["content"],
        "You serve {{ 1+1 }} at 2026-01-01T00:00:00Z.\n\nBe brief."
    );
    let roles: Vec<&Value> = last["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["role"])
        .collect();
    assert_eq!(
        roles,
        [
            "system",
            "user",
            "assistant",
            "tool",
            "tool",
            "assistant",
            "user"
        ]
    );
}

#[test]
fn a_malformed_call_is_the_agents_mistake() {
    let model = ScriptedModel::start(|request| {
        if messages(request, "tool").is_empty() {
            calls(&[("echo", "{\"n\": ")])
        } else {
            says("Done")
        }
    });
    project(&model, "input: Hi, required_tools: [echo]")
        .run(&["run", "."])
        .exits(1)
        .says("invalid_arguments");
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn a_loop_or_a_cut_off_reply_fails() {
    let looping = ScriptedModel::start(|_| calls(&[("echo", "{}")]));
    project(&looping, "input: Hi, required_tools: [echo]")
        .run(&["run", "."])
        .exits(1)
        .says("within 3 steps");
    let cut_off = ScriptedModel::start(|_| {
        reply(json!({"role": "assistant", "content": "yes and"}), "length")
    });
    project(&cut_off, "input: Hi, reply: {contains: [yes]}")
        .run(&["run", "."])
        .exits(1)
        .says("cut off");
}

#[test]
fn a_bad_key_stops_the_run_and_is_written_nowhere() {
    let model = ScriptedModel::start(|_| {
        (
            StatusCode::UNAUTHORIZED,
            r#"{"error": {"message": "Bad key sk-secret-123"}}"#,
        )
            .into_response()
    });
    let project = project(&model, "input: Hi, max_calls: 1");
    project.write(
        "agent.yaml",
        format!(
            "model: {}",
            model.spec().replace('}', ", api_key_env: MY_KEY}")
        ),
    );
    project.run(&["run", "."]).exits(2).says("MY_KEY");
    let mut command = project.command(&[
        "run",
        ".",
        "--repeats",
        "100",
        "--concurrency",
        "2",
        "--out",
        "run",
    ]);
    let ran = Ran::of(command.env("MY_KEY", "sk-secret-123"))
        .exits(3)
        .says("stopped early");
    assert!(model.requests().len() <= 2);
    assert!(
        ![
            ran.stdout,
            ran.stderr,
            project.read("run/run.json"),
            project.read("run/trials.jsonl")
        ]
        .concat()
        .contains("sk-secret")
    );
}

#[test]
fn concurrency_is_used_and_bounded() {
    let (together, now, peak) = (
        Barrier::new(4),
        AtomicUsize::new(0),
        Arc::new(AtomicUsize::new(0)),
    );
    let seen = Arc::clone(&peak);
    let model = ScriptedModel::start(move |_| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        together.wait();
        now.fetch_sub(1, Ordering::SeqCst);
        says("Hi")
    });
    project(&model, "input: Hi, max_calls: 1")
        .run(&["run", ".", "--repeats", "20", "--concurrency", "4"])
        .exits(0);
    assert_eq!(peak.load(Ordering::SeqCst), 4);
}

#[test]
#[ignore = "needs CALLSHEET_LOCAL_MODEL and CALLSHEET_SHARED"]
fn the_local_model_calls_a_tool_over_both_protocols() {
    let request: Value = serde_json::from_str(
        &std::fs::read_to_string(shared("data/model-replies/00-request.json")).unwrap(),
    )
    .unwrap();
    let mut tools: Vec<Value> = request["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["function"].clone())
        .collect();
    tools
        .iter_mut()
        .for_each(|tool| tool["returns"] = json!({"id": "C1"}));
    let case = json!({"id": "A", "input": request["messages"][1]["content"], "required_tools": ["customer_lookup"]});
    let prompt = request["messages"][0]["content"].as_str().unwrap();
    let project = Project::new(&[
        ("tools.yaml", &json!(tools).to_string()),
        ("cases/a.json", &case.to_string()),
        ("prompt.md", prompt),
    ]);
    for provider in ["openai", "anthropic"] {
        let url = std::env::var("CALLSHEET_LOCAL_MODEL").unwrap();
        let model = json!({"provider": provider, "name": "smol", "base_url": url, "temperature": 0, "max_tokens": 80});
        project.write(
            "agent.yaml",
            json!({"model": model, "system_prompt": "prompt.md", "max_steps": 1}).to_string(),
        );
        project.run(&["run", ".", "--out", provider]);
        let call = &project.trials(provider)[0]["trace"][1];
        assert_eq!(
            (&call["tool"], &call["args"]["name"], &call["ran"]),
            (&json!("customer_lookup"), &json!("Contoso"), &json!(true))
        );
    }
}
