//! Files that were not written for Callsheet, and what is said of their mistakes.

use serde_json::{Value, json};

use crate::desk::refusal;
use crate::loading::{cases, problems};

fn ids(name: &str, content: &str) -> Vec<Value> {
    cases(name, content)
        .iter()
        .map(|case| case["id"].clone())
        .collect()
}

#[test]
fn a_sheet_of_questions_and_answers_loads_as_it_is() {
    let csv =
        "Our gold set;;\n\nQuestion;Answer;Notes\nIdaho in short?;ID;From Ana\nHow much?;4 GB;\n";
    assert_eq!(
        cases("a.csv", csv),
        [
            json!({"id": "case-1781ec1e7a07", "input": "Idaho in short?", "expected_answer": "ID", "metadata": {"notes": "From Ana"}}),
            json!({"id": "case-15c62c1b678e", "input": "How much?", "expected_answer": "4 GB"}),
        ]
    );
}

#[test]
fn a_default_id_changes_only_with_who_says_what() {
    let first = ids("a.csv", "question,answer\nOne?,1\nTwo?,2");
    let edited = ids(
        "b.yaml",
        "- {input: Zero?, answer: 0}\n- {input: 'Two? ', answer: 3, tags: [x]}\n- {input: One?, max_calls: 1}",
    );
    assert_eq!([&edited[2], &edited[1]], [&first[0], &first[1]]);

    let equal = ids(
        "a.yaml",
        "- {input: One?, answer: 1}
- {input: One?, answer: 1, user: {roles: [Clerk]}}
- {input: One?, answer: 1, history: [{role: user, content: Hi}]}
- {input: One?, answer: uno}
- {input: One?, answer: eins}",
    );
    let id = first[0].as_str().unwrap();
    assert_eq!(equal[0], id);
    assert!(
        equal[1..3]
            .iter()
            .all(|other| !other.as_str().unwrap().starts_with(id))
    );
    assert_eq!(equal[3..], [format!("{id}-2"), format!("{id}-3")]);
}

#[test]
fn an_export_with_nulls_and_a_list_under_cases_load() {
    let expected = [json!({"id": "A", "input": "Hi", "expected_answer": "Yes"})];
    let export = r#"[{"id": "A", "input": "Hi", "actual_output": null, "answer": null, "expected_output": "Yes",
        "ground_truth": null, "context": null, "turns": null}]"#;
    assert_eq!(cases("a.json", export), expected);
    let wrapped = "description: Ours\ncases:\n  - {id: A, input: Hi, ground_truth: Yes}";
    assert_eq!(cases("a.yaml", wrapped), expected);
}

#[test]
fn what_could_lose_a_check_or_a_word_is_refused() {
    for (keys, expected) in [
        (
            "answer: A, ground_truth: B",
            "`ground_truth` and `answer` are the same key",
        ),
        ("max_calls: 1, and more", "unknown key `and more`"),
        (
            "reference: Paris",
            "for the right answer, write `expected_answer`",
        ),
        (
            "max_calls: 1, notes: a, metadata: {notes: b}",
            "are the same key",
        ),
    ] {
        let said = refusal(keys, "");
        assert!(said.contains(expected), "{keys}: {said}");
    }
    let said = problems(&[(
        "cases/a.yaml",
        "defaults: {max_calls: 1}\ncases: [{input: Hi, answer: A}]",
    )]);
    assert!(
        said.contains("unknown key `defaults`") && said.contains("suite.yaml"),
        "{said}"
    );
}

#[test]
fn a_hint_is_a_slip_of_the_fingers_or_has_the_same_meaning() {
    for (keys, hint) in [
        ("equals: A", "did you mean `reply.equals`?"),
        ("reply: {equal: A}", "did you mean `reply.equals`?"),
        ("reply: {not_match: A}", "did you mean `reply.not_matches`?"),
        ("expected_ouptut: A", "did you mean `expected_answer`?"),
        ("requierd_tols: [bill]", "did you mean `required_tools`?"),
        ("reply: {includes: A}", "write `reply.contains`"),
        ("reply: {not_contains: A}", "write `reply.excludes`"),
        ("expected: A", "write `expected_answer`"),
        ("expected_tools: [bill]", "write `required_tools`"),
        ("actual_output: A", "`callsheet convert`"),
    ] {
        let said = refusal(keys, "");
        assert!(said.contains(hint), "{keys}: {said}");
    }
    for keys in [
        "min_calls: 1",
        "answerable: true",
        "allowed_tools: [bill]",
        "forbidden_words: [a]",
        "reply: {not_equals: A}",
        "reply: {contains_none: A}",
        "reply: {json: {a: {$nin: [1]}}}",
        "max_calls: 1, faults: [{tool: bill, kind: timeout_before_commit}]",
    ] {
        let said = refusal(keys, "");
        assert!(
            said.contains("expected one of") && !said.contains("did you mean"),
            "{keys}: {said}"
        );
    }
}

#[test]
fn a_wrong_key_is_reported_as_often_in_many_rows_as_in_one() {
    for (name, header, row) in [
        (
            "a.jsonl",
            "",
            "{\"input\": \"Hi\", \"answer\": \"A\", \"owner\": \"Ana\"}\n",
        ),
        (
            "a.jsonl",
            "",
            "{\"input\": \"Hi\", \"answer\": \"A\", \"ground_truth\": \"B\"}\n",
        ),
        ("a.yaml", "", "- {prompt: Hi, answer: A}\n"),
        (
            "a.yaml",
            "",
            "- {input: Hi, expected_calls: [{name: bill}]}\n",
        ),
        ("a.csv", "Question,Expected\n", "Hi,A\n"),
    ] {
        let said = |rows| {
            problems(&[(
                &format!("cases/{name}"),
                &format!("{header}{}", row.repeat(rows)),
            )])
        };
        assert_eq!(said(50), said(1));
    }
    let said = problems(&[("cases/a.csv", "Question,Expected\nHi,A")]);
    assert!(
        said.contains("`expected_answer`") && !said.contains("metadata"),
        "{said}"
    );
}

#[test]
fn input_may_be_a_map_but_a_cell_stays_text() {
    let expected = [json!({"id": "A", "input": {"city": "Oslo", "days": 3}, "max_calls": 1})];
    assert_eq!(
        cases(
            "a.yaml",
            "{id: A, input: {city: Oslo, days: 3}, max_calls: 1}"
        ),
        expected
    );
    assert_eq!(
        cases("a.csv", "id,input.city,input.days,max_calls\nA,Oslo,3,1"),
        expected
    );
    assert_eq!(
        cases("a.csv", "id,input,max_calls\nA,{a: 1},1")[0]["input"],
        "{a: 1}"
    );
    for (case, expected) in [
        ("{input: {name}, max_calls: 1}", "`input` must be text"),
        (
            "{input: {a: 1}, variations: [Hi], max_calls: 1}",
            "this `input` is a map",
        ),
        ("{input: Hi, input.a: 1, max_calls: 1}", "not both"),
    ] {
        let said = problems(&[("cases/a.yaml", case)]);
        assert!(said.contains(expected), "{case}: {said}");
    }
}
