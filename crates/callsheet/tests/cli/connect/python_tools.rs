use serde_json::{Value, json};

use super::{SAYS_OK, cases, python, replies, trials};

#[test]
fn tools_are_functions_with_signatures_and_docstrings() {
    let code = "
import inspect
def respond(tools):
    search = tools['mail-search']
    assert [search] == tools and search is tools.mail_search
    print(inspect.signature(search), inspect.getdoc(search))
    assert search('a@b', tags=None) == 'found'
    return search(limit='many')['error']['kind'] + ' ok'
";
    let project = python(SAYS_OK, code);
    project.write(
        "tools.yaml",
        "
- name: mail-search
  description: Find mail.
  parameters:
    type: object
    properties:
      limit: {type: integer, default: 5, maximum: 9}
      from: {type: string, description: The sender.}
      tags: {type: array, items: {enum: [a, b]}}
    required: [from]
  returns: found",
    );
    let trial = trials(&project, 0).remove(0);
    let log = trial["log"].as_str().unwrap();
    assert!(
        log.starts_with("(from_: str, limit: int = 5, tags: ")
            && log.contains("Literal['a', 'b']]"),
        "{log}"
    );
    assert!(
        log.contains(
            "Find mail.\n\nArgs:\n    from_: The sender.\n    limit: Schema: {\"maximum\": 9}"
        ),
        "{log}"
    );
    assert_eq!(
        (&trial["trace"][1]["args"], &trial["trace"][2]["args"]),
        (&json!({"from": "a@b"}), &json!({"limit": "many"}))
    );
    assert_eq!(replies(&trial), ["invalid_arguments ok"]);
}

#[test]
fn threads_get_their_own_answers() {
    let code = "
from concurrent.futures import ThreadPoolExecutor
def respond(tools):
    texts = [f'é{n}' for n in range(40)]
    assert [note['text'] for note in ThreadPoolExecutor(8).map(tools.note_add, texts)] == texts
    return 'ok'
";
    trials(
        &python(
            "{id: A, input: Hi, changes: [{created: notes, count: 40}]}",
            code,
        ),
        0,
    );
}

#[test]
fn a_write_in_the_background_is_scored() {
    let code = "
import threading
def respond(tools):
    threading.Timer(0.05, lambda: tools.note_add('late')).start()
    return 'ok'
";
    let trials = trials(
        &python("{id: A, input: Hi, forbidden_tools: [note_add]}", code),
        1,
    );
    assert_eq!(trials[0]["violations"][0]["check"], "forbidden_tools");
}

#[test]
fn an_earlier_trials_tools_are_dead_and_a_loop_is_stopped() {
    let code = "
kept = []
def respond(message, tools):
    kept.append(tools)
    while message == 'loop': tools.ping()
    return kept[0].ping() + ' ok'
";
    let trials = trials(
        &python(&cases(&["first", "stale", "loop", "fresh"]), code),
        1,
    );
    let kinds: Value = trials
        .iter()
        .map(|trial| trial["breakdown"]["kind"].clone())
        .collect();
    assert_eq!(kinds, json!([null, "crashed", "out_of_steps", null]));
    assert!(
        trials[1]["breakdown"]["message"]
            .as_str()
            .unwrap()
            .contains("belong to a finished trial")
    );
    assert_eq!(trials[1]["trace"].as_array().unwrap().len(), 1);
}
