use callsheet_core::suite::{Case, Suite};
use callsheet_files::output;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::desk::{desk, desk_with, load, yaml};

pub fn cases(name: &str, content: impl AsRef<[u8]>) -> Vec<Value> {
    let suite = load(&[(&format!("cases/{name}"), content.as_ref())])
        .unwrap_or_else(|problems| panic!("{name}: {problems}"));
    suite.cases.iter().map(Case::to_value).collect()
}

pub fn problems(files: &[(&str, &str)]) -> String {
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .collect();
    load(&files)
        .err()
        .expect("the suite was accepted")
        .to_string()
}

#[test]
fn every_format_gives_the_same_cases() {
    let expected = [
        json!({"id": "007", "input": "Which version, é?", "required_tools": ["lookup", "search"], "expected_answer": "1.10"}),
        json!({"id": "2", "user": {"roles": ["Clerk"]}, "input": "Paid?", "reply": {"contains": ["1,200", "C1"]}, "expected_answer": "no"}),
    ];
    let yaml =
        "- {id: 007, userInput: 'Which version, é?', requiredTools: [lookup, search], expected_answer: 1.10}
- {id: 2, question: Paid?, user: {roles: Clerk}, reply.contains: ['1,200', C1], expected_answer: no}";
    let csv = "Gold set\n\nID,Question,Required tools,Expected Answer,reply.contains,User roles\n\
        007,\"Which version, é?\",\"lookup, search\",1.10,,\n,,,,,\n2,Paid?,,no,\"1,200; C1\",Clerk\n";
    let semicolons = "id;input;required_tools;expected_answer;reply;user\r\n007;Which version, é?;[lookup, search];1.10\r\n\
        2;Paid?;;no;{contains: ['1,200', C1]};{roles: [Clerk]}\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{csv}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(cases("a.yaml", yaml), expected);
    assert_eq!(
        cases(
            "a.json",
            format!("{:#}", json!(expected)).replace("\"1.10\"", "1.10")
        ),
        expected
    );
    assert_eq!(
        cases(
            "a.jsonl",
            format!("\u{feff}{}\r\n\r\n{}", expected[0], expected[1])
        ),
        expected
    );
    assert_eq!(cases("deep/er/a.CSV", csv), expected);
    assert_eq!(cases("a.csv", semicolons), expected);
    assert_eq!(cases("a.csv", utf16), expected);
    assert_eq!(cases("a.xlsx", include_bytes!("gold.xlsx")), expected);
}

#[test]
fn all_problems_are_reported_at_once_with_their_line_and_a_fix() {
    let cases = "- id: A
  input: Hi
  requird_tools: [lookup]
- id: B
  input: Hi
  forbidden_tools: [remov]
  expected_calls: [{tool: bill, args: {amuont: 1}}]
  changes: [{created: invoice}]
  faults: [{tool: bill, kind: timeout_after_comit}]
- {id: A, input: Hi, max_calls: 1}
- {id: C, input: Hi}
- {id: D, input: Hi, expected_answer: Payment is due within the month by transfer}
- {id: E, input: Hi, rubric: Is polite, user: {roles: [clerk]}}
";
    let said = problems(&[
        ("cases/a.yaml", cases),
        (
            "cases/b.json",
            "[\n{\"id\": 1,\n\"input\": [],\n\"max_calls\": 1}]",
        ),
        ("cases/c.csv", "id,input\n\nX,\"open\nY,b"),
    ]);
    for expected in [
        "cases/a.yaml:3: unknown key `requird_tools`\n  │ requird_tools: [lookup]\n  └ did you mean `required_tools`?",
        "a.yaml:6: unknown tool `remov`",
        "did you mean `amount`?",
        "did you mean `invoices`?",
        "did you mean `timeout_after_commit`?",
        "a.yaml:10: the id `A` is already used at cases/a.yaml:1",
        "a.yaml:11: the case `C` checks nothing",
        "did you mean `Clerk`?",
        "b.json:3: `input` must be text",
        "c.csv:3: a quote that opens a cell here is never closed",
    ] {
        assert!(said.contains(expected), "no `{expected}` in:\n{said}");
    }
    assert!(said.starts_with("10 problems"), "{said}");
}

#[test]
fn slips_in_tools_fixtures_and_settings_are_problems() {
    for (file, text, expected) in [
        (
            "tools.yaml",
            "- {name: t, parameters: {properties: {id: {}}}, get: {in: tickets, where: {id: $args.ID}}}",
            "did you mean `id`?",
        ),
        (
            "tools.yaml",
            "- {name: t, get: {in: ticket}}",
            "did you mean `tickets`?",
        ),
        (
            "tools.yaml",
            "- {name: t, get: {in: tickets, where: {n: {$gre: 1}}}}",
            "did you mean `$gte`?",
        ),
        (
            "tools.yaml",
            "- {name: t, returns: 1, get: {in: tickets}}",
            "not both",
        ),
        (
            "tools.yaml",
            "- {name: t, parameters: {type: objet}, returns: 1}",
            "not a valid JSON Schema",
        ),
        (
            "tools.yaml",
            "- {name: t, script: gone.js}",
            "gone.js: cannot read it",
        ),
        (
            "fixtures/more.json",
            "{\"a\": [\n{\"id\": 1},\n{\"id\": \"1\"}]}",
            "more.json:3: `a` has two records with the id `1`",
        ),
        (
            "fixtures/more.json",
            "{\"a\": [{\"name\": 1}]}",
            "has no `id`",
        ),
        (
            "fixtures/more.yaml",
            "tickets: {7: {}}",
            "already has a record `7`",
        ),
        (
            "suite.yaml",
            "sensitive: {employees.salry: {}}",
            "did you mean `salary`?",
        ),
        (
            "suite.yaml",
            "gate: {tolerances: {safty: 0}}",
            "did you mean `safety`?",
        ),
        (
            "suite.yaml",
            "gate: {min_pass_rate: 90}",
            "a number from 0 to 1",
        ),
        ("suite.yaml", "clock: 01/02/2026", "an ISO date"),
        (
            "suite.yaml",
            "name: a\nname: b",
            "suite.yaml:2: the key `name` is given twice",
        ),
        ("cases/b.xls", "", "save it as"),
    ] {
        let said = problems(&[
            ("cases/a.yaml", "{id: A, input: Hi, max_calls: 1}"),
            (file, text),
        ]);
        assert!(
            said.contains(expected) && !said.contains(" problems"),
            "{text}: {said}"
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(problems(&[("cases/a.json", &deep)]).contains("nested more than 64"));
    assert!(problems(&[("cases/a.yaml", &deep)]).contains("cases/a.yaml:1"));
    let laughs: String = (1..12)
        .map(|n| {
            format!(
                "- &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 10].join(", ")
            )
        })
        .collect();
    assert!(
        problems(&[(
            "cases/a.yaml",
            &format!("- &a0 {}\n{laughs}", "ha".repeat(100))
        )])
        .contains("aliases in this file expand")
    );
}

const RICH_CASE: &str = "category: c, tags: [a], source: known-failure, critical: true, repeats: 2, metadata: {x: [1]},
    history: [{role: user, content: Hi}], turns: [{say: One, expect: [clarify, refuse]}, Two], variations: [Uno, [Eins, Zwei]],
    fixtures: {tickets: {7: null}}, faults: [{tool: bill, kind: timeout, calls: all, when: {amount: 1}}],
    expected_calls: [{tool: bill, args: {amount: 1}, after: lookup}], changes: [{updated: tickets, set: {a: 1}, count: 2}],
    reply: {contains: [a], matches: [b], last: true, json: {a: 1}, schema: {type: object}}, unanswerable: true,
    key_facts: [k], expected_answer: A long answer that needs its facts, max_seconds: 1.5, reference: [{call: search}, {say: Hi}]";

#[test]
fn a_written_case_reads_back_the_same() {
    let suite = desk(RICH_CASE);
    let written = suite.cases[0].to_value();
    assert_eq!(
        suite.read_case(&written, "made").unwrap().to_value(),
        written
    );
    assert_eq!(cases("a.yaml", output::yaml(&json!([written]))), [written]);
    assert_eq!(
        (suite.cases[0].user_turns(1), suite.cases[0].user_turns(2)),
        (vec!["Uno", "Two"], vec!["Eins", "Zwei"])
    );
}

#[test]
fn digests_follow_content_and_not_layout() {
    let with = |files: &[(&str, &str)]| desk_with("max_calls: 1", files);
    let differing = |left: &Suite, right: &Suite| -> Vec<String> {
        left.digests()
            .into_iter()
            .filter(|(part, digest)| right.digests()[part] != *digest)
            .map(|(part, _)| part)
            .collect()
    };
    let base = with(&[("fixtures/x.json", r#"{"a": [{"id": 1, "n": 2}]}"#)]);
    let settings = format!(
        "name: other\ngate: {{tolerance: 0.5}}\r\n{}",
        crate::desk::SETTINGS
    );
    assert!(
        differing(
            &base,
            &with(&[
                ("fixtures/y.yaml", "a:\n- n: 2.0 # two\n  id: 1"),
                ("suite.yaml", &settings)
            ])
        )
        .is_empty()
    );
    assert_eq!(
        differing(
            &base,
            &with(&[("fixtures/x.json", r#"{"a": [{"id": 1, "n": 3}]}"#)])
        ),
        ["fixtures"]
    );
    let (one, two) = (desk("maxCalls: 1"), desk("max_calls: 2"));
    assert_eq!(one.cases[0].digest(), base.cases[0].digest());
    assert_ne!(one.cases[0].digest(), two.cases[0].digest());
    assert_eq!(one.cases[0].task_digest(), two.cases[0].task_digest());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn yaml_that_we_write_reads_back_the_same(value in any_value()) {
        prop_assert_eq!(&yaml(&output::yaml(&value)), &value);
        prop_assert_eq!(&yaml(&output::inline_yaml(&value)), &value);
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || {
        prop_oneof![
            "(?s).{0,12}",
            "[-a0-9 .,:#?'e]{0,6}",
            "no|null|~|True|007|1\\.10|2026-01-01|<<|[a-z ,]{100}"
        ]
    };
    let leaf = prop_oneof![
        text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        Just(json!(1.5)),
        Just(json!(true)),
        Just(Value::Null)
    ];
    leaf.prop_recursive(4, 30, 4, move |inner| {
        let map =
            prop::collection::btree_map(text(), inner.clone(), 0..4).prop_map(Value::from_iter);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            map
        ]
    })
}

#[test]
fn a_matcher_that_no_call_could_meet_is_a_problem() {
    for (call, expected) in [
        (
            "bill, args: {amount: {gt: 100}}",
            "an operator starts with `$`",
        ),
        ("bill, args: {customer: 4155550199}", "quote text"),
        ("bill, args: {amount: {$in: [1, '2']}}", "takes no quotes"),
        (
            "search, args: {status: open}",
            "expected one of [Open, Closed]",
        ),
    ] {
        let case = format!("{{id: A, input: Hi, forbidden_calls: [{{tool: {call}}}]}}");
        assert!(
            problems(&[("cases/a.yaml", &case)]).contains(expected),
            "{call}"
        );
    }
}

#[test]
fn a_case_is_read_the_same_among_others_that_spell_a_part_alike() {
    let written = [
        "key_facts: [red], expected_answer: It is red",
        "key_facts: [red], expected_answer: Red and round",
        "expected_answer: It cannot be said from these pages",
        "expected_answer: It cannot be said from these pages, unanswerable: true",
        "reply: {contains: [red]}",
        "reply: {contains: [red], last: true}",
        "reply: {excludes: [red]}",
        "expected_outcome: It is billed",
        "expected_outcome: It is billed, required_tools: [bill]",
        "changes: [{deleted: tickets, where: {id: 7}}]",
        "changes: [{deleted: tickets, where: {id: '7'}}]",
        "max_calls: 1, user: {a: 1, b: 2}, reference: [{say: a}, {say: b}]",
        "max_calls: 1, user: {b: 2, a: 1}, reference: [{say: ab}]",
    ];
    let lines: Vec<String> = (written.iter().enumerate())
        .map(|(id, keys)| format!("- {{id: {id}, input: Hi, {keys}}}\n"))
        .collect();
    let read = |text: String| load(&[("cases/a.yaml", text.as_bytes())]).unwrap().cases;
    for (index, among_others) in read(lines.concat()).iter().enumerate() {
        let alone = read("\n".repeat(index) + &lines[index]);
        assert_eq!(format!("{among_others:?}"), format!("{:?}", alone[0]));
    }
}

#[test]
fn a_mistake_that_cases_repeat_is_reported_for_each() {
    let case = "input: Hi, required_tools: [bil], reference: [{call: serch}]";
    let text = format!("- {{id: A, {case}}}\n- {{id: B, {case}}}");
    let found = problems(&[("cases/a.yaml", &text)]);
    assert_eq!(found.matches("unknown tool `bil`").count(), 2, "{found}");
    assert_eq!(found.matches("unknown tool `serch`").count(), 2, "{found}");
}

#[test]
fn a_long_list_of_cases_keeps_each_with_its_line() {
    for count in [1000, 2001] {
        let cases: Vec<String> = (0..count)
            .map(|id| json!({"id": id, "input": "Hi", "max_calls": 1}).to_string())
            .collect();
        let text = format!("[{}]", cases.join(",\n"));
        for name in ["cases/a.json", "cases/a.yaml"] {
            let suite = load(&[(name, text.as_bytes())]).unwrap();
            assert_eq!(suite.cases.len(), count);
            for (index, case) in suite.cases.iter().enumerate() {
                assert_eq!((&case.id, case.line), (&index.to_string(), index + 1));
            }
        }
    }
}
