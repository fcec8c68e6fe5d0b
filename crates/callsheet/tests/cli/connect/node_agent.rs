//! JavaScript functions as agents. They need `node`, and no package.

use serde_json::{Value, json};

use super::{SAYS_OK, cases, project, replies, trials};
use crate::support::Project;

pub(super) fn node(cases: &str, code: &str) -> Project {
    let project = project(cases, "node: agent.mjs:respond");
    project.write("agent.mjs", code);
    project
}

/// The kind or the message of each trial's breakdown.
fn breakdowns(trials: &[Value], part: &str) -> Value {
    let parts = trials.iter().map(|trial| trial["breakdown"][part].clone());
    parts.collect()
}

#[test]
fn every_kind_of_module_can_hold_the_function() {
    for (target, code) in [
        ("a.mjs:default", "export default ({message}) => 'ok ' + message"),
        (
            "a.mjs:bot.respond",
            "export const bot = {word: 'ok ', respond({message}) { return this.word + message }}",
        ),
        (
            "a.mjs:respond",
            "const word = await Promise.resolve(typeof require === 'undefined' && 'ok ');
             export async function respond({request, unused = 0}) { return word + request.message }",
        ),
        (
            "a.cjs:respond",
            "Object.assign(module.exports, {respond: (given) => 'ok ' + given.message});
             if (require.main === module) throw new Error('run as the main program')",
        ),
        ("a.js:default", "module.exports = ({messages}) => 'ok ' + messages.at(-1).content"),
    ] {
        let project = project(SAYS_OK, &format!("node: {target}"));
        project.write(target.split(':').next().unwrap(), code);
        assert_eq!(replies(&trials(&project, 0)[0]), ["ok Hi"], "{code}");
    }
}

#[test]
fn a_reply_is_text_pieces_or_json() {
    let code = r"
const replies = {
  pieces: function* () { yield 'o'; yield 'k' },
  async: async function* () { yield 'o'; yield 'k' },
  stream: () => ({reply: new Response('ok é').body}),
  json: () => ({ok: 1n}),
  torn: () => 'ok \ud83d',
  none: () => {},
  result: () => new (class RunResult {})(),
  stray: () => ({reply: 'ok', tokens: 1}),
  long: () => 'x'.repeat(5 << 20),
  endless: function* () { for (;;) yield 'x'.repeat(9999) },
};
export const respond = ({message}) => replies[message]();
";
    let inputs = [
        "pieces", "async", "stream", "json", "torn", "none", "result", "stray", "long", "endless",
    ];
    let trials = trials(&node(&cases(&inputs), code), 1);
    let texts: Vec<&str> = trials.iter().flat_map(replies).collect();
    assert_eq!(texts, ["ok", "ok", "ok é", r#"{"ok":1}"#, "ok \u{fffd}"]);
    let messages = breakdowns(&trials[5..7], "message").to_string();
    for part in ["as text, not undefined", "not RunResult"] {
        assert!(messages.contains(part), "{messages}");
    }
    assert_eq!(trials[7]["status"], "error");
    assert!(trials[7].to_string().contains("`tokens` beside `reply`"));
    assert_eq!(
        breakdowns(&trials[8..], "kind"),
        json!(["cut_off", "cut_off"])
    );
}

#[test]
fn it_can_report_its_tokens() {
    let code = "export const respond = () =>
        ({reply: {n: 1}, usage: Promise.resolve({inputTokens: 5, outputTokens: 2, cachedInputTokens: 3})})";
    let case = "{id: A, turns: [One, Two], reply: {json: {n: 1}}, max_tokens: 14}";
    let trial = trials(&node(case, code), 0).remove(0);
    assert_eq!(
        trial["usage"],
        json!({"input_tokens": 10, "output_tokens": 4})
    );
    assert!(
        trial.to_string().contains(r#""cached_input_tokens":6"#),
        "{trial}"
    );
}

#[cfg(unix)]
#[test]
fn a_worker_outlives_an_exception_and_is_replaced_after_a_hang_or_a_death() {
    let code = "
import { execSync } from 'node:child_process';
import { readFileSync, writeSync } from 'node:fs';
console.log('importing');
export async function respond({message}) {
  console.log('print', message);
  writeSync(1, 'direct\\n');
  execSync('echo child', {stdio: 'inherit'});
  if (message === 'throw') throw new RangeError('oops');
  if (message === 'stuck') await new Promise(() => {});
  if (message === 'die') process.exit(7);
  if (message === 'unawaited') Promise.reject(new Error('lost'));
  while (message === 'hang');
  return `ok ${process.pid}${readFileSync(0)}`;
}";
    let inputs = [
        "a",
        "throw",
        "stuck",
        "b",
        "hang",
        "c",
        "die",
        "unawaited",
        "d",
    ];
    let project = node(&cases(&inputs), code);
    project.write("agent.yaml", "node: agent.mjs:respond\ntimeout_seconds: 3");
    let trials = trials(&project, 1);
    assert_eq!(
        breakdowns(&trials, "message"),
        json!([
            null,
            "the agent raised RangeError: oops",
            "the agent raised Error: it awaits a promise that nothing can settle",
            null,
            "the agent gave no reply within 3 s",
            null,
            "the agent's Node died (exit status: 7): child",
            "the agent's Node died (exit status: 1): uncaught Error: lost",
            null
        ])
    );
    for trial in &trials {
        let printed = format!("print {}\ndirect\nchild\n", trial["case"].as_str().unwrap());
        assert!(
            trial["log"].as_str().unwrap().starts_with(&printed),
            "{trial}"
        );
    }
    let log = trials[1]["log"].as_str().unwrap();
    assert!(
        log.contains("agent.mjs:9:") && !log.contains("callsheet:"),
        "{log}"
    );
    let [a, b, c, d] = [0, 3, 5, 8].map(|trial| replies(&trials[trial]));
    assert!(a == b && b != c && c != d);
}

#[test]
fn what_cannot_be_loaded_is_bad_input() {
    for (code, message) in [
        ("import 'not-installed'", "install the agent's packages"),
        ("\nnull.key", "(agent.mjs, line 2)"),
        ("\n\nexport function respond(;", "(agent.mjs, line 3)"),
        (
            "export function answer() {}",
            "agent.mjs does not export `respond`",
        ),
        ("export const respond = 1", "`respond` is not a function"),
        (
            "export function respond({prompt}) {}",
            "takes `prompt`, but may take only message, messages",
        ),
        (
            "export function respond(message, tools) {}",
            "write its parameters as ({ message, tools })",
        ),
        ("process.exit(3)", "exit status: 3"),
    ] {
        let project = node(SAYS_OK, code);
        let ran = project.run(&["run", ".", "--out", "run"]);
        ran.exits(2).says("agent.yaml:1").says(message);
        assert!(!project.path("run").exists());
    }
    for (agent, message) in [
        ("node: agent.ts", "such as agent.ts:respond"),
        ("node: gone.js:respond", "no file gone.js"),
        (
            "node: agent.ts:respond\ninterpreter: no/node",
            "cannot run `no/node`",
        ),
        // No version of Node reads an enum by itself.
        ("node: agent.ts:respond", "npm install --save-dev tsx"),
    ] {
        let project = project(SAYS_OK, agent);
        project.write(
            "agent.ts",
            "enum Word { ok }\nexport const respond = () => Word[0]",
        );
        project.run(&["run", "."]).exits(2).says(message);
    }
}

#[test]
fn the_object_is_never_taken_for_the_message() {
    let project = node(SAYS_OK, "export const respond = (text) => `ok ${text}`");
    project
        .run(&["run", "."])
        .exits(1)
        .says("an object, not text");
}

#[test]
fn a_change_to_any_of_its_code_or_prompts_makes_it_another_agent() {
    let files = [
        (
            "app/bot.mjs",
            "import './deep/words.mjs'; import './old/words.cjs'; import {readFileSync} from 'node:fs';
             readFileSync(new URL('prompt.md', import.meta.url)); export const respond = () => 'ok';",
        ),
        ("app/deep/words.mjs", ""),
        ("app/old/words.cjs", "require('./settings.json')"),
        ("app/old/settings.json", "{}"),
        ("app/late.mjs", ""),
        ("app/prompt.md", ""),
    ];
    // The code is outside the agent file's folder, all of which counts anyway.
    let project = project(SAYS_OK, "");
    project.write("adapter/agent.yaml", "node: ../app/bot.mjs:respond");
    for (name, text) in files {
        project.write(name, text);
    }
    let run = [
        "run",
        ".",
        "--agent",
        "adapter/agent.yaml",
        "--out",
        "run",
        "--resume",
    ];
    project.run(&run[..6]).exits(0);
    for (name, text) in files {
        project.write(name, format!("{text} "));
        project.run(&run).exits(2).says("agent");
        project.write(name, text);
    }
    project.write("app/notes.md", "not the agent");
    project.run(&run).exits(0);
}

#[test]
fn tools_are_async_functions_by_name() {
    let code = "
import assert from 'node:assert';
export async function respond({tools}) {
  assert.deepEqual(Object.keys(tools), ['ping', 'note_add', 'note_list']);
  assert.deepEqual([...tools].map((tool) => tool.name), Object.keys(tools));
  assert.equal(tools.ping.description, 'Say pong.');
  assert.deepEqual(tools.note_add.parameters.required, ['text']);
  const texts = Array.from({length: 40}, (_, n) => `é${n}`);
  const notes = await Promise.all(texts.map((text) => tools.note_add({text})));
  assert.deepEqual(notes.map((note) => note.text), texts);
  return `${await tools.ping()} ${(await tools.note_add()).error.kind}`;
}";
    let case = "{id: A, input: Hi, changes: [{created: notes, count: 40}]}";
    let project = node(case, code);
    project.run(&["run", ".", "--out", "run"]);
    assert_eq!(
        replies(&project.trials("run")[0]),
        ["pong invalid_arguments"]
    );
}

#[test]
fn a_write_in_the_background_is_scored() {
    let code = "
import { execFile } from 'node:child_process';
export function respond({message, tools}) {
  const write = () => tools.note_add({text: 'late'});
  if (message === 'timer') setTimeout(write, 50);
  else execFile('sleep', ['0.05'], write);
  return 'ok';
}";
    let cases = "
- {id: A, input: timer, forbidden_tools: [note_add]}
- {id: B, input: process, forbidden_tools: [note_add]}";
    for trial in trials(&node(cases, code), 1) {
        assert_eq!(trial["violations"][0]["check"], "forbidden_tools");
    }
}

#[test]
fn what_an_earlier_trial_left_behind_never_touches_a_later_one() {
    let code = "
let kept, release;
export async function respond({message, tools}) {
  kept ??= tools;
  if (message === 'first') new Promise((resolve) => { release = resolve }).then(() => tools.ping());
  if (message === 'second') release();
  if (message === 'stale') await kept.ping();
  while (message === 'loop') await tools.ping();
  return 'ok';
}";
    let inputs = ["first", "second", "stale", "loop", "fresh"];
    let trials = trials(&node(&cases(&inputs), code), 1);
    assert_eq!(
        breakdowns(&trials, "kind"),
        json!([null, null, "crashed", "out_of_steps", null])
    );
    assert!(
        trials[2]["breakdown"]
            .to_string()
            .contains("belong to a finished trial")
    );
    assert_eq!(trials[1]["trace"].as_array().unwrap().len(), 2);
}
