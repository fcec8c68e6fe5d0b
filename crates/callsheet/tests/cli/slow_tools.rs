//! A script that takes long holds up nothing else, and one that never ends is given up.

use crate::support::Project;

const TOOLS: &str = "- {name: work, script: t.js, writes: true}";
/// Reads a counter, stays busy for a while, and writes the counter back.
const COUNT_SLOWLY: &str = "export function work(args, {db}) {
    const n = (db.get('counts', 'c')?.n ?? 0) + 1;
    for (let i = 0; i < 8e6; i++);
    db.put('counts', 'c', {n});
    return n;
}";

fn project(script: &str, cases: &str) -> Project {
    Project::new(&[
        ("tools.yaml", TOOLS),
        ("t.js", script),
        ("cases/c.yaml", cases),
    ])
}

#[test]
fn a_scripts_time_is_no_agents() {
    let project = project(
        COUNT_SLOWLY,
        "- {id: BUSY, input: busy, reply: {contains: [ok]}}\n- {id: IDLE, input: idle, reply: {contains: [ok]}}",
    );
    project.write(
        "agent.yaml",
        "{python: 'a.py:respond', timeout_seconds: 1.5}",
    );
    project.write(
        "a.py",
        "import time
def respond(message, tools):
    end = time.time() + 2.5
    while message == 'busy' and time.time() < end:
        tools.work()
    time.sleep(0.2)
    return 'ok'
",
    );
    project.run(&["run", ".", "--out", "run"]);
    let trials = project.trials("run");
    assert_eq!(trials.len(), 2);
    for trial in trials {
        assert!(trial["breakdown"].is_null(), "{trial}");
        assert!(trial["seconds"].as_f64().unwrap() < 1.5, "{trial}");
    }
}

#[test]
fn calls_at_once_take_effect_in_turn_even_if_the_agent_leaves() {
    let project = project(
        COUNT_SLOWLY,
        "- {id: A, input: hi, reply: {contains: [ok]}}",
    );
    project.write("agent.yaml", "command: [python3, a.py]");
    project.write(
        "a.py",
        "import json, os, sys, threading, time, urllib.request
url = json.load(sys.stdin)['tools_url'] + '/work'
def call(): urllib.request.urlopen(url, b'{}').read()
threads = [threading.Thread(target=call) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
try: urllib.request.urlopen(url, b'{}', timeout=0.1)
except OSError: pass
print('ok')
",
    );
    project.run(&["run", ".", "--out", "run"]);
    let trials = project.trials("run");
    let steps = trials[0]["trace"].as_array().unwrap();
    let results: Vec<_> = steps
        .iter()
        .filter_map(|step| step["response"]["result"].as_u64())
        .collect();
    assert_eq!(results, [1, 2, 3, 4]);
    assert_eq!(steps.last().unwrap()["type"], "reply");
}

const ENDLESS: &str = "export function work({how}) {
    const text = 'a'.repeat(1e7);
    if (how == 'search') return text.indexOf('a'.repeat(5e6) + 'b');
    if (how == 'regex') return /(a+)+b/.test(text.slice(0, 60));
    for (;;) text.indexOf('y');
}";

fn endless(ways: &[&str]) -> Project {
    let case = |how| {
        format!(
            "- {{id: {how}, input: hi, reply: {{contains: [ok]}}, reference: [{{call: work, args: {{how: {how}}}}}, {{say: ok}}]}}\n"
        )
    };
    let project = project(ENDLESS, &ways.iter().map(case).collect::<String>());
    project.write("tools.yaml", "- {name: work, script: t.js, parameters: {type: object, properties: {how: {type: string}}}}");
    project
}

#[test]
fn a_script_in_native_calls_ends_as_a_suite_error() {
    let project = endless(&["loop", "search", "regex"]);
    project
        .run(&["run", ".", "--agent", "reference", "--out", "run"])
        .exits(3);
    let trials = project.trials("run");
    assert_eq!(trials.len(), 3);
    for trial in trials {
        let cause = trial["interruption"].as_str().unwrap();
        assert!(
            cause.starts_with("suite error") && cause.contains("went over its"),
            "{cause}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_signal_is_heard_while_a_script_runs() {
    use std::time::{Duration, Instant};

    let project = endless(&["loop"]);
    let mut command = project.command(&["run", ".", "--agent", "reference", "--out", "run"]);
    let mut child = command
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    crate::stopping::wait_until(|| project.path("run/run.json").exists());
    std::thread::sleep(Duration::from_millis(300));
    let sent = Instant::now();
    crate::stopping::send("TERM", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(sent.elapsed() < Duration::from_secs(10));
}
