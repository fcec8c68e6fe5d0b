//! What `tools.wrap` changes, which arguments it sends, and what the function's callers get.

use serde_json::json;

use super::node_agent::node;
use super::node_own_tools::calls_of;
use super::{cases, python, replies, trials};
use crate::support::Project;

const TOOLS: &str = "
- name: add
  parameters: {type: object, properties: {text: {type: string}, tag: {type: string}}, required: [text]}
  returns: {id: N1, size: 2, on: '2027-01-02'}
- {name: search, parameters: {type: object, properties: {text: {type: string}}}, live: true}
- {name: docs, parameters: {type: object, properties: {text: {type: string}}}, recorded: found}
";
const RECORDINGS: &str = r#"
found:
  - {id: 1, tool: docs, args: {text: list}, result: [{text: hi, score: 1}]}
  - {id: 2, tool: docs, args: {text: lookup}, error: 'LookupError: no index'}
  - {id: 3, tool: docs, args: {text: key}, error: "KeyError: 'k'"}
  - {id: 4, tool: docs, args: {text: own}, error: 'ShopError: closed'}
"#;

fn with_tools(project: Project) -> Project {
    project.write("tools.yaml", TOOLS);
    project.write("fixtures/notes.yaml", RECORDINGS);
    project
}

const DECORATED: &str = "
import functools
def retry(f):
    @functools.wraps(f)
    def again(*a, **k):
        try: return f(*a, **k)
        except TimeoutError: return f(*a, **k)
    return again
def bare(f, log=lambda: None):
    def call(text): log(); return f(text)
    return call
def passing(f): return lambda *a, **k: f(*a, **k)
class Counted:
    def __init__(self, f): self.f = f
    def __call__(self, *a, **k): return self.f(*a, **k)
KEPT = {}
def register(f):
    KEPT[f.__name__] = f
    return retry(f)
@retry
def retried(text): raise SystemExit
@functools.cache
def cached(text): raise SystemExit
@register
def registered(text): raise SystemExit
@bare
@passing
@register
def stacked(text): raise SystemExit
@Counted
@register
def counted(text): raise SystemExit
@functools.wraps(retried)
def borrowing(text): raise SystemExit
class Shop:
    def call(self, path, text): return path
partial = functools.partial(Shop().call, 'real')
def respond(message, tools):
    tools.wrap(globals()[message], 'add')
    return 'ok ' + KEPT.get(message, globals()[message])('a')['id'] + Shop().call('!', '')";

#[test]
fn the_innermost_body_is_changed_whatever_is_around_it() {
    let names = [
        "borrowing",
        "cached",
        "registered",
        "stacked",
        "counted",
        "partial",
    ];
    let again = "- {id: again, input: cached, reply: {contains: [ok]}}";
    let project = with_tools(python(&(cases(&names) + again), DECORATED));
    for trial in trials(&project, 0) {
        assert_eq!(replies(&trial), ["ok N1!"], "{trial}");
        assert_eq!(calls_of(&trial).len(), 1, "{trial}");
    }
}

#[test]
fn a_decorators_retry_reaches_the_world() {
    let case = "{id: A, input: retried, reply: {contains: [ok]}, faults: [{tool: add, kind: timeout, transport: true}]}";
    let trial = &trials(&with_tools(python(case, DECORATED)), 0)[0];
    assert_eq!(calls_of(trial).len(), 2, "{trial}");
}

#[test]
fn what_cannot_be_changed_in_place_stops_the_run() {
    let code = "
class Tool:
    def __call__(self, text): raise SystemExit
def either(f, g): return lambda *a, **k: f(*a, **k) or g(*a, **k)
GIVEN = {'object': Tool(), 'builtin': len, 'two': either(lambda: 1, lambda: 2)}
def respond(message, tools):
    try: tools.wrap(GIVEN[message], 'add')
    finally: return 'ok'";
    for (given, says) in [
        ("object", "cannot change `add` in place"),
        ("builtin", "cannot change `add` in place"),
        ("two", "which function is the body of `add`"),
    ] {
        let project = with_tools(python(&cases(&[given]), code));
        project.run(&["run", "."]).exits(3).says(says);
    }
}

#[test]
fn arguments_that_the_schema_does_not_name_stay_out_of_the_run() {
    let in_python = "
CLIENT = {'pass': 'hunter2'}
def respond(message, tools):
    tools.wrap(lambda client, text: 0, message)(CLIENT, 'a')
    tools.wrap(lambda **named: 0, message)(text='a', client=CLIENT)
    tools.wrap(lambda client, args: 0, message)(CLIENT, {'text': 'a'})
    return 'ok'";
    let in_node = "
const client = {pass: 'hunter2'};
export function respond({message, tools}) {
  tools.wrap((client, text) => 0, message)(client, 'a');
  tools.wrap((key, text) => 0, message)('hunter2', 'a');
  tools.wrap((client, words) => 0, message)(client, 'a');
  tools.wrap((args) => 0, message)({text: 'a', client});
  tools.wrap((client, args) => 0, message)(client, {text: 'a'});
  return 'ok';
}";
    let cases = cases(&["add", "search"]);
    for (project, count) in [(python(&cases, in_python), 3), (node(&cases, in_node), 5)] {
        let project = with_tools(project);
        project.run(&["run", ".", "--out", "run"]);
        for trial in project.trials("run") {
            let args: Vec<_> = calls_of(&trial).iter().map(|call| &call["args"]).collect();
            assert_eq!(args, vec![&json!({"text": "a"}); count], "{trial}");
        }
        assert!(!project.read("run/trials.jsonl").contains("hunter2"));
    }
}

const TYPED: &str = "
from __future__ import annotations
import dataclasses, datetime
@dataclasses.dataclass
class Doc: text: str
@dataclasses.dataclass
class Note:
    id: str
    on: datetime.date
class ShopError(Exception):
    def __init__(self, why, status): self.status = status
def docs(text: NotImported) -> list[Doc] | None: raise SystemExit
def add(text) -> Note: raise SystemExit
def misfit(text) -> list[Doc]: raise SystemExit
def respond(message, tools):
    if message == 'note': return f'ok {tools.wrap(add)(message).on.year}'
    if message == 'misfit': return tools.wrap(misfit, 'add')(message)[0].text
    try: return 'ok ' + tools.wrap(docs)(message)[0].text
    except (LookupError, ShopError) as error:
        if message == 'unrecorded': raise
        return f'ok {type(error).__name__} {error}'";

#[test]
fn results_and_recorded_exceptions_come_back_as_their_types() {
    let project = python(&cases(&["note", "list", "lookup", "key", "own"]), TYPED);
    let trials = trials(&with_tools(project), 0);
    let mut texts: Vec<&str> = trials.iter().flat_map(replies).collect();
    texts.sort_unstable();
    let expected = [
        "ok 2027",
        "ok KeyError 'k'",
        "ok LookupError no index",
        "ok ShopError closed",
        "ok hi",
    ];
    assert_eq!(texts, expected);
}

#[test]
fn an_answer_that_does_not_fit_the_type_is_not_the_agents_failure() {
    for input in ["misfit", "unrecorded"] {
        let project = with_tools(python(&cases(&[input]), TYPED));
        project.run(&["run", "."]).exits(3).says("does not fit");
    }
}

#[test]
fn a_recorded_exception_is_thrown_again_in_node() {
    let code = "
export function respond({message, tools}) {
  try { return tools.wrap((text) => 0, 'docs')(message) } catch (error) { return `ok ${error}` }
}";
    let trial = &trials(&with_tools(node(&cases(&["own"]), code)), 0)[0];
    assert_eq!(replies(trial), ["ok ShopError: closed"]);
}

#[test]
fn a_pause_that_leaves_no_reply_asks_for_the_cases_answer() {
    // This is what each framework's swap does at a pause.
    let code = "
from callsheet_worker.trial import trial
def respond(): return trial.approval('add', {'text': 'a'})";
    let project = with_tools(python(&cases(&["a"]), code));
    project
        .run(&["run", "."])
        .exits(3)
        .says("approvals: {add: grant}");
}
