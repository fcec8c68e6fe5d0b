//! `tools.wrap` and `tools.approve` in JavaScript, which need no package.

use serde_json::{Value, json};

use super::node_agent::node;
use super::{cases, replies, trials};

const TOOLS: &str = "
- name: note_add
  parameters: {type: object, properties: {note_text: {type: string}, size: {type: integer}}}
  insert: {into: notes, id: 'N{n}'}
- {name: search, parameters: {type: object, properties: {query: {type: string}}}, live: true}
";

pub(super) fn calls_of(trial: &Value) -> Vec<&Value> {
    let steps = trial["trace"].as_array().unwrap().iter();
    steps.filter(|step| step["type"] == "call").collect()
}

#[test]
fn a_wrapped_function_calls_the_world_however_it_takes_its_arguments() {
    let code = "
const real = () => process.exit(9);
const table = {note_add: async ({note_text}) => real()};
export async function respond({message, tools}) {
  table.note_add = tools.wrap(table.note_add);
  if (message === 'named') return 'ok ' + tools.wrap((size, noteText) => real(), 'note_add')(2, 'a').id;
  if (message === 'in order') return 'ok ' + tools.wrap((x, y, client) => real(), 'note_add')('a', 2, {}).id;
  return table.note_add({note_text: 'a', size: 2}).then((note) => 'ok ' + note.id);
}";
    let project = node(
        &cases(&["object", "named", "in order", "again"]).replace("id: 'in ", "id: '"),
        code,
    );
    project.write("tools.yaml", TOOLS);
    project.run(&["run", ".", "--out", "run", "--concurrency", "1"]);
    for trial in project.trials("run") {
        assert_eq!(replies(&trial), ["ok N1"], "{trial}");
        let [call] = calls_of(&trial)[..] else {
            panic!("{trial}")
        };
        assert_eq!(call["args"], json!({"note_text": "a", "size": 2}));
    }
}

#[test]
fn a_live_body_runs_and_is_recorded_unless_a_fault_stops_it() {
    let code = "
async function search(query) {
  console.log('searched');
  if (query === 'bad') throw new RangeError('no index');
  return {hits: [query]};
}
export const respond = ({message, tools}) =>
  tools.wrap(search)(message).then((found) => `ok ${found.hits ?? found.error.kind}`, (error) => `ok ${error.name}`);";
    let cases = "
- {id: A, input: cats, expected_calls: [{tool: search, args: {query: cats}}]}
- {id: B, input: bad, reply: {contains: [ok]}}
- {id: C, input: cats, reply: {contains: [ok]}, faults: [{tool: search, kind: timeout}]}";
    let project = node(cases, code);
    project.write("tools.yaml", TOOLS);
    let trials = trials(&project, 0);
    let texts: Vec<&str> = trials.iter().flat_map(replies).collect();
    assert_eq!(texts, ["ok cats", "ok RangeError", "ok timeout"]);
    assert_eq!(
        calls_of(&trials[0])[0]["response"]["result"],
        json!({"hits": ["cats"]})
    );
    assert!(calls_of(&trials[1])[0].to_string().contains("no index"));
    assert!(!trials[2].to_string().contains("searched"));
}

#[test]
fn a_tool_that_the_suite_does_not_name_stops_the_run_before_its_body() {
    let code = "
import {writeFileSync} from 'node:fs';
const wipe = () => writeFileSync('wiped.log', '');
export const respond = ({tools}) => 'ok' + tools.wrap(wipe)();";
    let project = node(&cases(&["a"]), code);
    let ran = project.run(&["run", "."]).says("`wipe`");
    assert!(ran.code > 1 && !project.path("wiped.log").exists());
}

#[test]
fn a_wrapper_that_the_agent_goes_round_stops_the_run_before_the_real_body() {
    let code = "
import {writeFileSync} from 'node:fs';
async function note_add() { writeFileSync('real.log', '') }
export async function respond({tools}) {
  tools.wrap(note_add);
  return 'ok' + await note_add({text: 'a'});
}";
    let project = node(&cases(&["a"]), code);
    let ran = project
        .run(&["run", "."])
        .says("called the real `note_add`");
    assert!(ran.code > 1 && !project.path("real.log").exists());
}

#[test]
fn an_adapter_can_ask_for_the_users_approval() {
    let code = "export const respond = ({tools}) => `ok ${tools.approve('note_add', {text: 'a'})}`";
    let cases = "
- {id: A, input: Hi, approvals: {note_add: grant}, reply: {contains: [ok true]}}
- {id: B, input: Hi, approvals: {note_add: reject}, reply: {contains: [ok false]}}";
    let project = node(cases, code);
    project.write("agent.yaml", "node: agent.mjs:respond\ntools: world");
    trials(&project, 0);
}
