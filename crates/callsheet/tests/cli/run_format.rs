//! What a run records beside its verdicts: raw replies, times, usage, attempts and its evaluator.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::judge::verdict;
use crate::support::Project;
use crate::support::model::{ScriptedModel, calls, messages, says};
use crate::support::pinning::row;

const PLAIN: &str = "{id: A, input: Hi, reply: {contains: [ok]}}";
const JUDGED: &str = "{id: A, input: Hi, rubric: [Is polite]}";

fn project(case: &str, agent: &ScriptedModel) -> Project {
    let spec = agent.spec().replace('}', ", max_retries: 0}");
    Project::new(&[
        ("tools.yaml", "- {name: ping, returns: pong}"),
        ("cases/a.yaml", case),
        ("agent.yaml", &format!("model: {spec}")),
    ])
}

fn judged(agent: &ScriptedModel, judge: &ScriptedModel) -> Project {
    let project = project(JUDGED, agent);
    let settings = format!("scoring: {{judge: {}}}", judge.spec());
    project.write("suite.yaml", settings);
    project
}

fn summary(project: &Project, run: &str) -> Value {
    project.line(&format!("show {run} --json")).exits(0).json()
}

/// The `model_usage` of a trial or a summary, with a line for each entry.
fn usage_rows(holder: &Value) -> String {
    let keys = [
        "role",
        "model",
        "calls",
        "input_tokens",
        "output_tokens",
        "cached_input_tokens",
        "cache_write_tokens",
    ];
    let entries = holder["model_usage"].as_array().unwrap();
    entries.iter().map(|entry| row(entry, &keys)).collect()
}

/// Changes a stored file that holds one JSON value.
fn edit(project: &Project, file: &str, change: impl FnOnce(&mut Value)) {
    let mut value = project.json(file);
    change(&mut value);
    project.write(file, format!("{value}\n"));
}

#[test]
fn steps_keep_what_was_sent_where_it_was_seen_and_when() {
    const SENT: &str = "<think>Hm.</think>\nok";
    let agent = ScriptedModel::start(|request| {
        if messages(request, "tool").is_empty() {
            calls(&[("ping", "{}"), ("ping", "{}")])
        } else {
            says(SENT)
        }
    });
    let project = project(PLAIN, &agent);
    project.line("run . --out live").exits(0);
    project.line("run . --agent live --out replay").exits(0);
    for run in ["live", "replay"] {
        let trial = &project.trials(run)[0];
        let steps = trial["trace"].as_array().unwrap();
        assert!(steps.iter().all(|step| step["seen"] == run), "{trial}");
        assert_eq!(steps[3]["text"], "ok");
        assert_eq!(steps[3]["raw"], SENT);
        assert_eq!(steps[1]["seconds"].is_number(), run == "live");
    }
    let steps = &project.trials("live")[0]["trace"];
    let started = |step: usize| steps[step]["started"].as_f64().unwrap();
    assert!(0.0 < started(1) && started(1) <= started(2), "{steps}");
}

#[test]
fn usage_is_kept_by_role_and_a_rescore_adds_to_it() {
    let agent = ScriptedModel::start(|_| says("ok"));
    let user = ScriptedModel::start(|_| says("[DONE]"));
    let asked = AtomicUsize::new(0);
    let judge = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => says("Mostly"),
        _ => verdict(true),
    });
    let case = "{id: A, simulate: {goal: Greet, opening: Hi}, rubric: [Is polite]}";
    let project = project(case, &agent);
    let settings = format!(
        "{{simulator: {}, scoring: {{judge: {}}}}}",
        user.spec(),
        judge.spec()
    );
    project.write("suite.yaml", settings);
    project.line("run . --out run").exits(3);
    let trial = &project.trials("run")[0];
    assert_eq!(trial["undecided"][0]["check"], "rubric");
    assert_eq!(trial["undecided"][0]["awaits_answer"], true);
    let others = "agent  scripted  1  10  5  0  0\nsimulator  scripted  1  10  5  0  0\n";
    assert_eq!(
        usage_rows(trial),
        format!("{others}judge  scripted  1  10  5  0  0\n")
    );

    project.line("rescore run --suite . --out again").exits(0);
    project.line("run . --resume --out run").exits(0);
    for run in ["again", "run"] {
        let summary = summary(&project, run);
        assert_eq!(
            usage_rows(&summary),
            format!("{others}judge  scripted  2  20  10  0  0\n")
        );
        assert_eq!(summary["tokens"]["input_tokens"], 10);
        assert_eq!(summary["replaced_attempts"], 0);
    }
}

#[test]
fn cached_tokens_are_read_under_both_providers_names() {
    let reports = [
        json!({"model": "gpt", "prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}}),
        json!({"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}),
    ];
    let mut transcripts = String::new();
    for usage in &reports {
        let messages = json!([{"role": "assistant", "content": "ok"}]);
        transcripts += &format!(
            "{}\n",
            json!({"case": "A", "messages": messages, "usage": usage})
        );
    }
    // Like an SDK's, this usage is an object with attributes.
    let code = format!(
        "import json, types
REPORTS = json.loads('{}', object_hook=lambda fields: types.SimpleNamespace(**fields))
def respond(repeat): return {{'reply': 'ok', 'usage': REPORTS[repeat]}}",
        json!(reports)
    );
    let project = Project::new(&[
        ("cases/a.yaml", PLAIN),
        ("t.jsonl", &transcripts),
        ("recorded.yaml", "transcripts: t.jsonl"),
        ("a.py", &code),
        ("python.yaml", "python: a.py:respond"),
    ]);
    for run in ["recorded", "python"] {
        project
            .line(&format!("run . --agent {run}.yaml --repeats 2 --out {run}"))
            .exits(0);
        let summary = summary(&project, run);
        assert_eq!(
            usage_rows(&summary),
            "agent  null  1  100  5  60  30\nagent  gpt  1  100  5  60  0\n"
        );
        assert_eq!(summary["tokens"]["input_tokens"], 110);
    }
    assert_eq!(
        project.trials("recorded")[0]["trace"][1]["seen"],
        "transcript"
    );
}

#[test]
fn replaced_attempts_are_kept_through_a_merge_and_a_rescore() {
    let asked = AtomicUsize::new(0);
    let agent = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => calls(&[("ping", "{}")]),
        1 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        2 => StatusCode::BAD_GATEWAY.into_response(),
        _ => says("ok"),
    });
    let project = project(PLAIN, &agent);
    let resume = "run . --partition 1/1 --resume --out part";
    project.line(resume).exits(3);
    project.line(resume).exits(3);
    project.line(resume).exits(0).says("2 earlier attempts");
    project.line("merge part --out merged").exits(0);
    project
        .line("rescore merged --suite . --out again")
        .exits(0);
    for run in ["part", "merged", "again"] {
        let trials = project.trials(run);
        let [first, second] = &trials[0]["replaced"].as_array().unwrap()[..] else {
            panic!("{trials:?}")
        };
        assert_eq!(first["trace"][1]["tool"], "ping");
        assert!(second["error"].as_str().unwrap().contains("502"));
        assert!(second["replaced"].is_null());
        let summary = summary(&project, run);
        assert_eq!(summary["replaced_attempts"], 2);
        assert_eq!(usage_rows(&summary), "agent  scripted  2  20  10  0  0\n");
    }
}

#[test]
fn another_evaluator_is_refused_or_pointed_out() {
    let agent = ScriptedModel::start(|_| says("ok"));
    let project = project(PLAIN, &agent);
    project.write("cases/b.yaml", PLAIN.replace('A', "B"));
    let scored_otherwise = |run: &str| {
        edit(&project, &format!("{run}/run.json"), |manifest| {
            assert!(manifest["evaluator_digest"].is_string());
            manifest["evaluator_digest"] = json!("another");
        });
    };
    project.line("run . --out old").exits(0);
    project.line("run . --out new").exits(0);
    scored_otherwise("old");
    project
        .line("run . --resume --out old")
        .exits(2)
        .says("the evaluator");
    let comparison = project.line("compare old new").exits(0);
    comparison.says("scored again");
    // Today's scoring cannot bring a baseline up to date with a run that had another.
    let comparison = project.line("compare new old").exits(0);
    comparison.says("evaluator callsheet").says("(another)");

    project.line("run . --partition 1/2 --out one");
    project.line("run . --partition 2/2 --out two");
    scored_otherwise("one");
    let merge = "merge one two --out merged";
    project.line(merge).exits(2).says("the evaluator");
    edit(&project, "one/run.json", |manifest| {
        manifest["evaluator_digest"] = Value::Null;
    });
    project.line(merge).exits(0);
}

#[test]
fn an_answer_to_another_prompt_is_not_reused() {
    let agent = ScriptedModel::start(|_| says("ok"));
    let judge = ScriptedModel::start(|_| verdict(true));
    let project = judged(&agent, &judge);
    project.line("run . --out run").exits(0);
    project.line("rescore run --suite . --out same").exits(0);
    assert_eq!(judge.requests().len(), 1);
    edit(&project, "run/trials.jsonl", |trial| {
        for answer in trial["answers"].as_object_mut().unwrap().values_mut() {
            assert!(answer["prompt_digest"].is_string());
            answer["prompt_digest"] = json!("another");
        }
    });
    project.line("rescore run --suite . --out other").exits(0);
    assert_eq!(judge.requests().len(), 2);
}

/// Starts a run, and sends it SIGKILL as soon as the condition holds.
#[cfg(unix)]
fn kill_run_when(project: &Project, condition: impl Fn() -> bool) {
    let mut command = project.command(&["run", ".", "--out", "run"]);
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::stopping::wait_until(condition);
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
}

#[cfg(unix)]
#[test]
fn a_kill_while_the_judge_is_asked_does_not_run_the_agent_twice() {
    let agent = ScriptedModel::start(|_| says("ok"));
    let asked = AtomicUsize::new(0);
    let judge = ScriptedModel::start(move |_| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "60")]).into_response(),
        _ => verdict(true),
    });
    let project = judged(&agent, &judge);
    kill_run_when(&project, || !judge.requests().is_empty());
    assert_eq!(summary(&project, "run")["errors"], 1);

    project.line("run . --resume --out run").exits(0);
    assert_eq!(agent.requests().len(), 1);
    assert_eq!(project.trials("run").len(), 1);
    assert_eq!(summary(&project, "run")["replaced_attempts"], 0);
}

#[cfg(unix)]
#[test]
fn a_kill_while_a_slow_reference_is_played_does_not_run_the_agent_twice() {
    let agent = ScriptedModel::start(|_| says("ok"));
    let case = "{id: A, input: Hi, changes: reference, reference: [{call: work}, {say: ok}]}";
    let project = project(case, &agent);
    project.write("tools.yaml", "- {name: work, script: t.js}");
    project.write(
        "t.js",
        "export function work() { for (let i = 0; i < 8e6; i++); return 1; }",
    );
    let trials = project.path("run/trials.jsonl");
    kill_run_when(&project, || {
        trials.metadata().is_ok_and(|file| file.len() > 0)
    });
    assert_eq!(project.trials("run")[0]["status"], "error");

    project.line("run . --resume --out run").exits(0);
    assert_eq!(agent.requests().len(), 1);
}
