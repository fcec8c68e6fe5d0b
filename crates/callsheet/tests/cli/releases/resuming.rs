use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::project;
use crate::support::{Project, Ran};

fn start(project: &Project, words: &str, calls: usize) -> Child {
    let words: Vec<&str> = words.split(' ').collect();
    let mut child = project
        .command(&words)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while project.agent_calls() < calls && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    child
}

#[test]
fn a_run_killed_at_50_random_points_resumes_to_the_same_results() {
    let project = project(6);
    project.shell("run suite --repeats 5 --out base").exits(0);
    project.write("suite/wrong", "C1 *\nC2 0\n");
    // Fixed repeats, a pilot, and rounds against a baseline.
    let flags = [
        "--repeats 4",
        "--repeats auto",
        "--repeats auto --baseline base",
    ];
    let command = |mode: usize, out: &str| {
        format!(
            "run suite {} --concurrency 2 --resume --out {out}",
            flags[mode]
        )
    };
    let codes = [0, 1, 2].map(|mode| project.shell(&command(mode, &format!("whole{mode}"))).code);
    let (mut random, mut cut_short) = (1_u64, 0);
    for round in 0..50 {
        random = random
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let (mode, out, point) = (round % 3, format!("killed{round}"), (random >> 33) as usize);
        let whole = project.results(&format!("whole{mode}"));
        let trials = whole["trials"].as_u64().unwrap() as usize;
        project.write("suite/calls", "");
        let mut child = start(&project, &command(mode, &out), point % trials);
        std::thread::sleep(Duration::from_micros(point as u64 % 3000));
        child.kill().unwrap();
        cut_short += usize::from(child.wait().unwrap().code().is_none());

        project.shell(&command(mode, &out)).exits(codes[mode]);
        assert_eq!(project.results(&out), whole, "round {round}");
        assert_eq!(project.trials(&out).len(), trials);
        // An agent that outlived the last round's kill may have noted its call late.
        assert!(project.agent_calls() <= trials + 2 + 1, "round {round}");
    }
    assert!(cut_short > 0);
}

#[test]
fn a_torn_last_line_costs_one_trial_and_a_missing_line_end_none() {
    let project = project(4);
    project.shell("run suite --out run").exits(0);
    let (whole, lines) = (project.results("run"), project.read("run/trials.jsonl"));
    for (cut, calls) in [(1, 4), (30, 5)] {
        project.write("run/trials.jsonl", &lines[..lines.len() - cut]);
        project.shell("run suite --out run --resume").exits(0);
        assert_eq!(
            (project.results("run"), project.agent_calls()),
            (whole.clone(), calls)
        );
    }
    project.write("run/trials.jsonl", format!("{{torn\n{lines}"));
    project
        .shell("run suite --out run --resume")
        .exits(2)
        .says("trials.jsonl:1");
}

#[test]
fn a_run_that_cannot_write_stops_and_can_be_resumed() {
    let project = project(2);
    project.write("suite/wrong", "C1 3\n");
    project.shell("run suite --repeats 30 --out whole").exits(1);
    let limited = "trap '' XFSZ; ulimit -f 8; exec \"$0\" run suite --repeats 30 --out run";
    let mut command = Command::new("sh");
    command
        .args(["-c", limited, env!("CARGO_BIN_EXE_callsheet")])
        .current_dir(project.path(""));
    Ran::of(&mut command)
        .exits(3)
        .says("trials.jsonl: File too large")
        .says("--resume");
    project
        .shell("run suite --repeats 30 --out run --resume")
        .exits(1);
    assert_eq!(project.results("run"), project.results("whole"));
}

#[test]
fn one_process_writes_a_run_and_ctrl_c_leaves_it_resumable() {
    let project = project(4);
    project.write("suite/hold", "");
    let mut first = start(&project, "run suite --out run", 1);
    project
        .shell("run suite --out run --resume")
        .exits(2)
        .says("another process");
    Command::new("sh")
        .args(["-c", &format!("kill -INT {}", first.id())])
        .status()
        .unwrap();
    assert_eq!(first.wait().unwrap().code(), Some(130));
    std::fs::remove_file(project.path("suite/hold")).unwrap();
    project
        .shell("run suite --out run")
        .exits(2)
        .says("--resume");
    project.shell("run suite --out run --resume").exits(0);
}

#[test]
fn errors_are_tried_again_and_failures_never() {
    let project = project(3);
    project.write("suite/wrong", "C1 *\n");
    project
        .shell("run suite --out run --concurrency 1")
        .exits(1);
    project.edit(
        "run/trials.jsonl",
        "\"status\":\"passed\"",
        "\"status\":\"error\",\"error\":\"outage\"",
    );
    let summary = project
        .shell("run suite --out run --resume --json")
        .exits(1)
        .json();
    assert_eq!(project.read("suite/calls"), "C0 0\nC1 0\nC2 0\nC0 0\n");
    assert_eq!(
        (&summary["errors"], project.trials("run").len()),
        (&json!(0), 3)
    );
}

#[test]
fn another_suite_agent_or_plan_is_refused() {
    let project = project(3);
    project.shell("run suite --out run").exits(0);
    let refused = |flags: &str, why| {
        project
            .shell(&format!("run suite --out run --resume{flags}"))
            .exits(2)
            .says(why)
    };
    refused(" --repeats 2", "differs: --repeats");
    refused(" --repeats auto", "differs: --repeats auto");
    refused(" --partition 1/2", "differs: --partition");
    refused(" --case C0", "cases removed: C1, C2");
    project.write("suite/wrong", "C1 *\n");
    refused("", "differs: the agent");
    project.edit("suite/cases/all.yaml", "Task 1", "Another task");
    refused("", "cases changed: C1");
}
