use serde_json::{Value, json};

use super::{SAYS_OK, cases, python, replies, trials};
use crate::support::Ran;

#[test]
fn every_kind_of_function_can_reply() {
    for code in [
        "def respond(request): return 'ok ' + request['messages'][-1]['content']",
        "def respond(unused=0, **given): return {'reply': 'ok ' + given['message']}",
        "import asyncio\nasync def respond(message):\n await asyncio.sleep(0)\n return 'ok ' + message",
        "def respond(message):\n yield 'ok '\n yield message",
        "async def respond(message):\n yield 'ok '\n yield message",
    ] {
        assert_eq!(
            replies(&trials(&python(SAYS_OK, code), 0)[0]),
            ["ok Hi"],
            "{code}"
        );
    }
}

#[test]
fn files_named_like_pythons_own_modules_do_no_harm() {
    let project = python(SAYS_OK, "def respond(tools): return 'ok ' + tools.ping()");
    ["token.py", "json.py", "inspect.py"]
        .iter()
        .for_each(|name| project.write(name, "x = 1"));
    trials(&project, 0);
}

#[test]
fn it_can_give_json_and_report_its_tokens() {
    let code = "def respond(): return {'reply': {'n': 1}, 'usage': {'prompt_tokens': 5, 'completion_tokens': 2}}";
    let project = python(
        "{id: A, turns: [One, Two], reply: {json: {n: 1}}, max_tokens: 14}",
        code,
    );
    assert_eq!(
        trials(&project, 0)[0]["usage"],
        json!({"input_tokens": 10, "output_tokens": 4})
    );
}

#[test]
fn a_worker_outlives_an_exception_and_is_replaced_after_a_hang_or_a_death() {
    let code = "
import os, sys, time
print('importing')
def respond(message):
    print('print', message)
    os.system('echo child')
    if message == 'raise': raise ValueError('oops')
    if message == 'hang': time.sleep(600)
    if message == 'die': os._exit(7)
    if message == 'none': return None
    return f'ok {os.getpid()}{sys.stdin.read()}'
";
    let project = python(
        &cases(&["a", "raise", "none", "b", "hang", "c", "die", "d"]),
        code,
    );
    project.write("agent.yaml", "python: agent.py:respond\ntimeout_seconds: 2");
    let trials = trials(&project, 1);
    let kinds: Value = trials
        .iter()
        .map(|trial| trial["breakdown"]["kind"].clone())
        .collect();
    assert_eq!(
        kinds,
        json!([
            null, "crashed", "crashed", null, "hung", null, "crashed", null
        ])
    );
    for trial in &trials {
        let printed = format!("print {}\nchild\n", trial["case"].as_str().unwrap());
        assert!(
            trial["log"].as_str().unwrap().starts_with(&printed),
            "{trial}"
        );
    }
    assert_eq!(
        trials[1]["breakdown"]["message"],
        "the agent raised ValueError: oops"
    );
    assert!(
        trials[1]["log"]
            .as_str()
            .unwrap()
            .contains("agent.py\", line 7")
    );
    let [a, b, c, d] = [0, 3, 5, 7].map(|trial| replies(&trials[trial]));
    assert!(a == b && b != c && c != d);
}

#[test]
fn what_cannot_be_loaded_is_bad_input() {
    for (code, message) in [
        (
            "\nimport not_installed",
            "No module named 'not_installed' (agent.py, line 2); the Python is",
        ),
        ("def respond(:", "SyntaxError"),
        ("def answer(): pass", "has no attribute 'respond'"),
        (
            "def respond(prompt): pass",
            "takes `prompt`, but may take only message, messages",
        ),
        ("import os; os._exit(3)", "exit status: 3"),
    ] {
        let project = python(SAYS_OK, code);
        project
            .run(&["run", ".", "--out", "run"])
            .exits(2)
            .says("agent.yaml:1")
            .says(message);
        assert!(!project.path("run").exists());
    }
    for (agent, message) in [
        ("python: agent.py", "such as agent.py:respond"),
        ("python: gone.py:respond", "no file gone.py"),
        (
            "python: agent.py:respond\ninterpreter: no/python",
            "cannot run `no/python`",
        ),
        (
            "command: [true]\ninterpreter: python3",
            "only for a `python` or `node` agent",
        ),
    ] {
        super::project(SAYS_OK, agent)
            .run(&["run", "."])
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_change_to_any_of_its_code_or_prompts_makes_it_another_agent() {
    let files = [
        ("app/__init__.py", ""),
        (
            "app/bot.py",
            "from .deep import words\nopen('prompt.md').read()\ndef respond():\n from . import late\n return 'ok'\n",
        ),
        ("app/deep/words.py", ""),
        ("app/late.py", ""),
        ("prompt.md", ""),
    ];
    let project = super::project(SAYS_OK, "python: app/bot.py:respond");
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    trials(&project, 0);
    let resume = || project.run(&["run", ".", "--out", "run", "--resume"]);
    for (name, text) in files {
        project.write(name, format!("{text}# changed"));
        resume().exits(2).says("agent");
        project.write(name, text);
    }
    project.write("notes.md", "not the agent");
    resume().exits(0);
}

#[cfg(unix)]
#[test]
fn a_low_limit_on_open_files_slows_the_run_and_fails_no_trial() {
    for agent in [
        "python: agent.py:respond",
        "command: [sh, -c, 'sleep 0.1; echo ok']",
    ] {
        let project = python(
            SAYS_OK,
            "import time\ndef respond():\n time.sleep(0.1)\n return 'ok'",
        );
        project.write("agent.yaml", agent);
        let script = "ulimit -n 80 && exec \"$0\" run . --repeats 64 --concurrency 64";
        let mut shell = std::process::Command::new("sh");
        Ran::of(
            shell
                .args(["-c", script, env!("CARGO_BIN_EXE_callsheet")])
                .current_dir(project.path("")),
        )
        .exits(0);
    }
}

#[test]
fn it_is_told_of_schemas_that_providers_accept() {
    let project = python(
        SAYS_OK,
        "import json\ndef respond(tools_url):\n import urllib.request as r\n return 'ok' + r.build_opener(r.ProxyHandler({})).open(tools_url).read().decode()",
    );
    project.write("tools.yaml", "- {name: a, parameters: {properties: {}}, returns: 1}\n- {name: b, parameters: {type: object}, returns: 1}");
    let tools: Value = serde_json::from_str(&replies(&trials(&project, 0)[0])[0][2..]).unwrap();
    let complete = json!({"type": "object", "properties": {}});
    assert_eq!(
        [&tools[0]["parameters"], &tools[1]["parameters"]],
        [&complete; 2]
    );
}

#[test]
fn a_reply_past_the_limit_is_cut_off_and_the_next_trial_goes_on() {
    let code = "
import itertools
def respond(message):
    return {'long': 'x' * (5 << 20), 'endless': (piece for piece in itertools.repeat('x' * 9999))}.get(message, 'ok')
";
    let trials = trials(&python(&cases(&["long", "endless", "next"]), code), 1);
    let kinds: Value = trials
        .iter()
        .map(|trial| trial["breakdown"]["kind"].clone())
        .collect();
    assert_eq!(kinds, json!(["cut_off", "cut_off", null]));
}
