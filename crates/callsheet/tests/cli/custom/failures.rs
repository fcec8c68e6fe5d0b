//! A check that misbehaves gives an error, and the next one is not touched by it.

use serde_json::{Value, json};

use super::{PLAY, suite};

/// Each row is a case's id, what its check does, and what its error says. A sound trial follows each.
type Misdeeds<'a> = &'a [(&'a str, &'a str, &'a str)];

fn all_are_errors(misdeeds: Misdeeds, entry: Value, file: (&str, &str)) {
    let after: Vec<String> = misdeeds
        .iter()
        .map(|(id, ..)| format!("after_{id}"))
        .collect();
    let mut cases = Vec::new();
    for ((id, ..), next) in misdeeds.iter().zip(&after) {
        let mut own = entry.clone();
        if id.starts_with("hangs") {
            own["timeout_seconds"] = json!(0.3);
        }
        cases.push((*id, json!({"custom": [own]})));
        cases.push((next, json!({"custom": [entry]})));
    }
    let project = suite(&cases, &[file]);
    let ran = project.run(&PLAY).exits(3).says("callsheet rescore");
    assert!(!ran.stdout.contains("judge"), "{}", ran.stdout);
    for ((id, _, message), next) in misdeeds.iter().zip(&after) {
        let trial = project.trial("run", id);
        assert_eq!(trial["status"], "error", "{trial}");
        assert!(
            trial["error"].as_str().unwrap().contains(message),
            "{trial}"
        );
        let next = project.trial("run", next);
        assert_eq!(next["status"], "passed", "{next}");
    }
}

#[test]
fn in_python() {
    let misdeeds = [
        ("hangs", "time.sleep(600)", "did not end within 0.3 s"),
        (
            "raises",
            "return 1 / 0",
            "ZeroDivisionError: division by zero (checks.py, line",
        ),
        ("asserts", "assert False", "AssertionError"),
        ("exits", "sys.exit(0)", "SystemExit"),
        ("dies", "os._exit(0)", "Python died"),
        ("killed", "os.kill(os.getpid(), 9)", "Python died"),
        (
            "prints",
            r#"print('{"reply": true}'); return"#,
            "returned nothing",
        ),
        (
            "floods",
            "print('x' * 5_000_000); return",
            "returned nothing",
        ),
        ("reads", "return input()", "EOFError"),
        ("text", "return 'false'", r#"returned "false""#),
        ("number", "return 1", "returned 1"),
        ("word", "return {'pass': 'no'}", r#"returned {"pass":"no"}"#),
        ("misspelt", "return {'passed': True}", "returned {"),
        ("extra", "return {'pass': True, 'reson': 'x'}", "returned {"),
        ("pair", "return True, 'fine'", "returned ["),
        ("lazy", "return (False for _ in [1])", "generator"),
        ("huge", "return 'x' * 5_000_000", "more than 4 MB"),
        ("moves", "os.chdir('/'); return", "returned nothing"),
        (
            "lingers",
            "threading.Timer(0.05, os._exit, [1]).start(); return",
            "returned nothing",
        ),
    ];
    let mut code = "import os, sys, threading, time\ndef check(reply):\n".to_owned();
    for (id, body, _) in misdeeds {
        code += &format!("    if reply == '{id}': {body}\n");
    }
    code += "    if reply == 'after_lingers': time.sleep(0.2)\n    print('noise')\n    return os.path.exists('checks.py')\n";
    all_are_errors(
        &misdeeds,
        json!({"python": "checks.py:check"}),
        ("checks.py", &code),
    );
}

#[test]
fn in_javascript() {
    let misdeeds = [
        ("hangs", "for (;;);", "did not end within 0.3 s"),
        (
            "hangs_waiting",
            "return new Promise(() => setInterval(() => {}, 9));",
            "did not end",
        ),
        (
            "unsettled",
            "return new Promise(() => {});",
            "nothing can settle",
        ),
        (
            "throws",
            "throw new Error('boom');",
            "Error: boom (checks.mjs, line",
        ),
        ("throws_true", "throw true;", "raised true"),
        (
            "unhandled",
            "Promise.reject(new Error('lost')); return true;",
            "lost",
        ),
        ("exits", "process.exit(0);", "Node died"),
        (
            "prints",
            r#"console.log('{"reply": true}'); return;"#,
            "returned nothing",
        ),
        ("text", "return 'false';", r#"returned "false""#),
        ("number", "return 1;", "returned 1"),
        ("word", "return {pass: 'no'};", r#"returned {"pass":"no"}"#),
        ("misspelt", "return {passed: true};", "returned {"),
        (
            "unawaited",
            "return {pass: Promise.resolve(false)};",
            "returned {",
        ),
        (
            "wrong_input",
            "return given.replly !== 'bad';",
            "reads `replly`",
        ),
        (
            "as_text",
            "return !/bad/.test(given);",
            "an object, not text",
        ),
        (
            "lingers",
            "setTimeout(() => process.exit(1), 50); return;",
            "returned nothing",
        ),
    ];
    let mut code = "export function check(given) {\n".to_owned();
    for (id, body, _) in misdeeds {
        code += &format!("  if (given.reply === '{id}') {{ {body} }}\n");
    }
    code += "  console.log(given);\n  const wait = given.reply === 'after_lingers' ? 200 : 0;\n  return new Promise((done) => setTimeout(done, wait, true));\n}\n";
    all_are_errors(
        &misdeeds,
        json!({"node": "checks.mjs:check"}),
        ("checks.mjs", &code),
    );
}

#[test]
fn as_a_command() {
    let misdeeds = [
        ("hangs", "echo true; sleep 600", "did not end within 0.3 s"),
        (
            "crashes",
            "echo true; echo why >&2; exit 1",
            "crashed (exit status: 1): why",
        ),
        ("silent", "exit 0", "not JSON"),
        ("noisy", "echo starting; echo true", "not JSON"),
        ("twice", "echo false; echo true", "not JSON"),
        ("floods", "yes true", "more than 4 MB"),
        ("number", "echo 1", "returned 1"),
        ("word", r#"echo '{"pass": "no"}'"#, "returned {"),
    ];
    let mut code = "read -r given\ncase $given in\n".to_owned();
    for (id, body, _) in misdeeds {
        code += &format!("  *'\"reply\":\"{id}\"'*) {body} ;;\n");
    }
    code += "  *) echo noise >&2; echo true ;;\nesac\n";
    all_are_errors(
        &misdeeds,
        json!({"command": ["sh", "check.sh"]}),
        ("check.sh", &code),
    );
}

#[test]
fn code_that_cannot_be_called_is_an_error_that_a_rescore_mends() {
    let entries = [
        (
            "syntax",
            json!({"python": "broken.py:check"}),
            "SyntaxError",
        ),
        (
            "absent",
            json!({"python": "checks.py:gone"}),
            "no attribute 'gone'",
        ),
        (
            "parameter",
            json!({"python": "checks.py:odd"}),
            "takes `answer`",
        ),
        (
            "optional",
            json!({"python": "checks.py:blind"}),
            "takes none of reply",
        ),
        (
            "unnamed",
            json!({"python": "checks.py:gathers"}),
            "takes none of reply",
        ),
        (
            "positional",
            json!({"node": "checks.mjs:check"}),
            "({ reply })",
        ),
        (
            "python",
            json!({"python": "checks.py:odd", "interpreter": "no-such"}),
            "cannot run",
        ),
        ("program", json!({"command": ["no-such"]}), "cannot run"),
    ];
    let cases: Vec<_> = entries
        .iter()
        .map(|(id, entry, _)| (*id, json!({"custom": entry})))
        .collect();
    let project = suite(
        &cases,
        &[
            ("broken.py", "def check(:"),
            (
                "checks.py",
                "def odd(answer): return True\ndef blind(output=''): return True\ndef gathers(*args): return True",
            ),
            (
                "checks.mjs",
                "export const check = (reply) => reply !== '';",
            ),
        ],
    );
    project.run(&PLAY).exits(3);
    for (id, _, message) in entries {
        let trial = project.trial("run", id);
        assert!(
            trial["error"].as_str().unwrap().contains(message),
            "{trial}"
        );
    }
    project.write("broken.py", "def check(): return True");
    project
        .run(&["rescore", "run", "--suite", ".", "--out", "again"])
        .exits(3);
    assert_eq!(project.trial("again", "syntax")["status"], "passed");
}

#[test]
fn a_mistake_in_an_entry_is_bad_input() {
    for (entry, message) in [
        (json!("checks.py:check"), "must be a map such as"),
        (json!({"python": "checks.py"}), "a file and a function"),
        (json!({"python": "gone.py:check"}), "no file `gone.py`"),
        (json!({"command": ["./gone.sh"]}), "no file `./gone.sh`"),
        (json!({"command": "sh check.sh"}), "a list of a program"),
        (
            json!({"python": "checks.py:a", "node": "a.js:b"}),
            "not both",
        ),
        (
            json!({"python": "checks.py:a", "critcal": true}),
            "`critical`",
        ),
        (
            json!({"python": "checks.py:a", "dimension": "tone"}),
            "unknown dimension",
        ),
        (
            json!({"command": ["a"], "wants": ["replly"]}),
            "unknown input",
        ),
        (json!({}), "one of these keys is needed"),
    ] {
        let project = suite(&[("A", json!({"custom": [entry]}))], &[("checks.py", "")]);
        project
            .run(&["check", "."])
            .exits(2)
            .says("all.jsonl:1")
            .says(message);
    }
}
