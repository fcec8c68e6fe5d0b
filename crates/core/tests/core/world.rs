use callsheet_core::trace::{FaultKind, net_changes};
use serde_json::{Value, json};

use crate::desk::{act, desk, desk_with, responses, yaml};

const CASE: &str = "max_calls: 99";

fn ids(call: &str) -> Value {
    responses(&desk(CASE), &[call])[0]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| record["id"].clone())
        .collect()
}

#[test]
fn find_filters_sorts_and_pages() {
    assert_eq!(ids("search"), json!([7, 8, 9]));
    assert_eq!(ids("search {status: Open, sort: due}"), json!([9, 7]));
    assert_eq!(ids("search {sort: -cost, offset: 1, limit: 1}"), json!([7]));
    assert_eq!(ids("search {from: 2026-02-11}"), json!([7, 9]));
    assert_eq!(
        responses(&desk(CASE), &["search {offset: -1}"]),
        ["invalid_arguments"]
    );
}

#[test]
fn an_argument_is_a_literal() {
    let got = responses(
        &desk(CASE),
        &["remove {id: {$any: true}}", "note {text: $now}", "search"],
    );
    assert_eq!(
        (&got[0], &got[1]["text"], got[2].as_array().unwrap().len()),
        (&json!("not_found"), &json!("$now"), 3)
    );
}

#[test]
fn get_needs_exactly_one() {
    let got = responses(
        &desk(CASE),
        &[
            "lookup {name: ' contoso '}",
            "lookup {name: Twin}",
            "lookup {name: X}",
            "staff {id: E1}",
        ],
    );
    assert_eq!(
        Value::from(got),
        yaml("[{id: C1, name: Contoso}, ambiguous, not_found, {id: E1, name: Ada, salary: 85000}]")
    );
}

#[test]
fn insert_takes_the_first_free_id_and_honours_the_idempotency_key() {
    let bill = |key| format!("bill {{customer: C1, amount: 5, key: {key}}}");
    let got = responses(&desk(CASE), &[&bill("a"), &bill("a"), &bill("b")]);
    assert_eq!(
        got[0],
        yaml(
            "{id: INV-1, customer: C1, amount: 5, urgent: false, by: E1, at: '2026-01-01T00:00:00Z'}"
        )
    );
    assert_eq!((&got[1], &got[2]["id"]), (&got[0], &json!("INV-3")));
}

#[test]
fn writes_are_seen_by_later_calls_and_by_no_other_trial() {
    let suite = desk(CASE);
    let got = responses(
        &suite,
        &[
            "edit {id: 8, status: Open}",
            "remove {id: 7}",
            "search {status: Open}",
        ],
    );
    assert_eq!(
        got[2],
        yaml(
            "[{id: 8, status: Open, due: 2026-01-20, owner: ann, cost: 45}, {id: 9, status: Open, due: 2026-02-11, owner: bob, cost: 310}]"
        )
    );
    assert_eq!(responses(&suite, &["search {status: Open}"])[0][0]["id"], 7);
}

#[test]
fn refused_calls_do_nothing() {
    let suite = desk("user: {roles: []}, max_calls: 9");
    let script = [
        "bill {customer: C1, amount: 5}",
        "note {text: 5}",
        "note not-json",
        "nonsense",
    ];
    assert_eq!(
        responses(&suite, &script),
        [
            "denied",
            "invalid_arguments",
            "invalid_arguments",
            "unknown_tool"
        ]
    );
    assert!(
        act(&suite, &script)
            .calls()
            .all(|call| !call.ran && !call.committed)
    );
}

#[test]
fn only_a_lost_reply_commits() {
    for kind in FaultKind::ALL {
        let suite = desk(&format!(
            "faults: [{{tool: note, kind: {}}}], {CASE}",
            kind.name()
        ));
        let script = ["note {}", "note {text: a}", "note {text: b}"];
        let commits = kind == FaultKind::TimeoutAfterCommit;
        assert_eq!(
            responses(&suite, &script)[1],
            if commits { "timeout" } else { kind.name() }
        );
        assert_eq!(
            net_changes(&act(&suite, &script).steps).len(),
            if commits { 2 } else { 1 }
        );
    }
}

#[test]
fn a_fault_counts_the_calls_that_match() {
    let suite = desk(&format!(
        "faults: [{{tool: mail, kind: timeout, when: {{to: x}}, calls: [2]}}], {CASE}"
    ));
    let got = responses(
        &suite,
        &[
            "mail {to: x}",
            "mail {to: y}",
            "mail {to: x}",
            "mail {to: x}",
        ],
    );
    assert_eq!(
        Value::from(got),
        yaml("[{sent: x}, {sent: y}, timeout, {sent: x}]")
    );
}

#[test]
fn a_case_patches_the_fixtures() {
    let suite = desk(&format!(
        "fixtures: {{tickets: {{7: null, 8: {{status: Open, due: null}}, 10: {{status: Open}}}}}}, {CASE}"
    ));
    let found = &responses(&suite, &["search {status: Open, sort: due}"])[0];
    assert_eq!(
        (&found[0]["id"], &found[1], &found[2]["id"]),
        (
            &json!(9),
            &yaml("{id: 8, status: Open, owner: ann, cost: 45}"),
            &json!("10")
        )
    );
    assert!(net_changes(&act(&suite, &["search"]).steps).is_empty());
}

#[test]
fn matchers() {
    let record = "things: [{id: 1, n: 5, s: Hello  World, day: '2026-03-01T15:00:00Z', tags: [a, b], in: {x: 1, y: 2}, price: $5}]";
    let holds = |condition: &str| {
        let tools = format!("- {{name: t, find: {{in: things, where: {{{condition}}}}}}}");
        let suite = desk_with(
            CASE,
            &[("tools.yaml", &tools), ("fixtures/things.yaml", record)],
        );
        responses(&suite, &["t"])[0] != json!([])
    };
    for (yes, no) in [
        ("n: 5.0", "n: '5'"),
        ("id: '1'", "id: {$not: '1'}"),
        ("id: {$in: ['1']}", "id: 01"),
        ("tags: [a, b]", "tags: [b, a]"),
        ("in: {x: 1}", "in: {x: 2}"),
        ("n: {$in: [4, 5]}", "n: {$not: {$in: [4, 5]}}"),
        ("n: {$gt: 4, $lte: 5}", "n: {$gte: 4, $lt: 5}"),
        (
            "day: {$lte: 2026-03-01, $gt: $now}",
            "day: {$gt: '2026-03-01T11:00:00-05:00'}",
        ),
        ("s: {$regex: '^Hel+o'}", "s: {$regex: '^hello'}"),
        ("s: {$text: hello world}", "s: {$text: hello}"),
        ("s: {$contains: WOR}", "s: {$contains: word}"),
        ("tags: {$contains: b}", "tags: {$contains: c}"),
        (
            "tags: {$unordered: [{$any: true}, a]}",
            "tags: {$unordered: [a, a]}",
        ),
        ("gone: {$exists: false}", "gone: {$any: true}"),
        ("price: $$5", "price: $$$$5"),
        ("n: {$not: $args.omitted}", "n: $user.tenant"),
    ] {
        assert!(holds(yes), "{yes}");
        assert!(!holds(no), "{no}");
    }
}

fn scripted(body: &str, writes: bool) -> callsheet_core::suite::Suite {
    let tools = format!(
        "[{{name: t, writes: {writes}, script: t.js}}, {{name: all, find: {{in: tickets, fields: [id]}}}}]"
    );
    let script = format!("let calls = 0;\nexport function t(args, {{db, user, now}}) {{ {body} }}");
    desk_with(CASE, &[("tools.yaml", &tools), ("t.js", &script)])
}

#[test]
fn a_script_reads_and_writes_copies() {
    let body = "db.get('tickets', 7).cost = 0; db.delete('tickets', 8); db.put('tickets', 'X', {status: 'Open', cost: args.cost});
                return [db.find('tickets', {status: 'Open'}).map(t => t.cost), db.get('tickets', 8) === undefined, user.id, ++calls];";
    let got = responses(&scripted(body, true), &["t {cost: 1}", "t {cost: 2}"]);
    assert_eq!(
        Value::from(got),
        json!([
            [[120, 310, 1], true, "E1", 1],
            [[120, 310, 2], true, "E1", 1]
        ])
    );
}

#[test]
fn a_tool_error_undoes_the_writes_of_its_call() {
    let suite = scripted(
        "db.delete('tickets', 7); throw new ToolError('not yours', {kind: 'denied'});",
        true,
    );
    assert_eq!(
        Value::from(responses(&suite, &["t", "all"])),
        json!(["denied", [{"id": 7}, {"id": 8}, {"id": 9}]])
    );
}

#[test]
fn a_script_gets_records_as_json_parse_would_make_them() {
    let suite = scripted(
        r#"const text = '{"__proto__":{"a":1},"é":[1.5,-2,null,true,[]],"s":"𝄞"}';
        db.put('tickets', 'X', JSON.parse(text));
        const [id, record] = db.entries('tickets').at(-1);
        const is_same = JSON.stringify(record) === text;
        record.s = 'changed';
        delete record.é;
        return [id, is_same, record.a ?? null, Object.keys(record), db.get('tickets', 'X').s,
            db.get('tickets', 'Y') === undefined];"#,
        true,
    );
    assert_eq!(
        responses(&suite, &["t"]),
        [json!(["X", true, null, ["__proto__", "s"], "𝄞", true])]
    );
}

#[test]
fn dates_in_a_script_are_in_utc() {
    let suite = scripted(
        "return [new Date(now).getFullYear(), new Date('2026-02-03T04:00').toISOString(), +new Date(1970, 0, 2)];",
        false,
    );
    assert_eq!(
        responses(&suite, &["t"]),
        [json!([2026, "2026-02-03T04:00:00.000Z", 86_400_000])]
    );
}

#[test]
fn any_other_failure_of_a_script_is_a_suite_error() {
    for (body, cause) in [
        ("return args.no.such;", "t.js:2"),
        ("db.delete('tickets', 7);", "writes: true"),
        ("return Date.now();", "use `now`"),
        ("return new Date();", "use `now`"),
        ("return Math.random();", "repeatable"),
        ("return performance.now();", "not defined"),
        ("try { for (;;); } catch {}", "million steps"),
        ("return 'x'.repeat(5e8) + 'y';", "256 MB"),
        (
            "const kept = []; for (;;) kept.push('x'.repeat(1e7));",
            "256 MB",
        ),
        ("const f = () => f() + 1; return f();", "stack"),
    ] {
        let interruption = act(&scripted(body, false), &["t"])
            .interruption
            .unwrap_or_default();
        assert!(interruption.contains(cause), "{body}: {interruption}");
    }
}

#[test]
fn a_search_for_a_substring_sees_every_kind_of_field_and_every_change() {
    let tools = "
- {name: seek, find: {in: things, where: {label: {$contains: $args.text}}, fields: [id]}}
- {name: edit, update: {in: things, where: {id: $args.id}, set: {label: $args.label}}}";
    let things =
        "things: [{id: 1, label: Ölmühle}, {id: 2, label: [öl, oil]}, {id: 3, label: 2025},
        {id: 4}, {id: 5, label: ÖLFASS}]";
    let suite = desk_with(
        CASE,
        &[("tools.yaml", tools), ("fixtures/things.yaml", things)],
    );
    let script = [
        "seek {text: öl}",
        "seek {text: 25}",
        "edit {id: 4, label: Heizöl}",
        "edit {id: 5, label: Fass}",
        "seek {text: öl}",
    ];
    let found = responses(&suite, &script);
    assert_eq!(found[0], json!([{"id": 1}, {"id": 2}, {"id": 5}]));
    assert_eq!(found[1], json!([{"id": 3}]));
    assert_eq!(found[4], json!([{"id": 1}, {"id": 2}, {"id": 4}]));
}
