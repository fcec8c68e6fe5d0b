//! Recorded results that differ from the world's, and data that scripts pass on.

use callsheet_core::drift::is_drift;
use callsheet_core::trace::{Response, Step, ToolError};
use serde_json::json;

use crate::desk::{act, desk, desk_with, outcome_of, responses, verdict};

#[test]
fn a_difference_of_format_is_no_drift() {
    let order = Response::Result(
        json!({"id": 7, "total": 49.5, "day": "2026-01-31", "paid": false, "note": "Ann's 5 kg", "ref": null}),
    );
    for recorded in [
        r#"{ "total": 49.50, "id": "7", "paid": false, "day": "2026-01-31", "note": "Ann's  5.0 kg" }"#,
        r#"{'id': 7, 'total': 49.5, 'day': '2026-01-31', 'paid': False, 'note': "Ann's 5 kg", 'ref': None}"#,
        r"Order(id=7, total=Decimal('49.50'), day=datetime.date(2026, 1, 31), paid=False, note='Ann\'s 5 kg')",
        "day: '2026-01-31'\nid: 7\nnote: Ann's 5\n  kg\npaid: false\ntotal: 49.5",
        r#"[{"type": "text", "text": "{\"id\":7,\"total\":49.5,\"day\":\"2026-01-31\",\"paid\":false,\"note\":\"Ann's 5 kg\"}"}]"#,
        r#"{"ok": true, "result": {"id":7,"total":49.5,"day":"2026-01-31","paid":false,"note":"Ann's 5 kg"}}"#,
    ] {
        assert!(!is_drift(&order, recorded), "{recorded}");
        assert!(
            is_drift(&order, &recorded.replace("49.5", "48.5")),
            "{recorded}"
        );
    }
    assert!(is_drift(&order, "ValueError: no such order"));
    assert!(is_drift(&Response::Result(json!("007")), "7"));
    assert!(is_drift(
        &Response::Result(json!({"status": "sent", "text": "a"})),
        r#"{"status": "queued", "text": "a"}"#
    ));
    assert!(is_drift(
        &Response::Result(json!({"open": [1]})),
        r#"{"closed": [1]}"#
    ));
}

#[test]
fn an_error_drifts_only_from_a_success() {
    let error = Response::Error(ToolError::new("not_found", "no record in orders matches"));
    for recorded in [
        "ValueError: Order 3 not found.",
        r#"{"error": {"code": 404}}"#,
        "{'success': False}",
        "No such order",
    ] {
        assert!(!is_drift(&error, recorded), "{recorded}");
    }
    for recorded in [
        "sent",
        "{'message': 'Paid 5.0'}",
        r#"{"id": 3, "error": null}"#,
        r#"{"id": 3, "note": "failed twice"}"#,
    ] {
        assert!(is_drift(&error, recorded), "{recorded}");
    }
}

#[test]
fn a_write_that_only_the_recording_made_leaves_its_checks_undecided() {
    for (keys, expected) in [
        ("changes: []", "changes? unexpected_write?"),
        (
            "required_tools: [bill]",
            "required_tools? unexpected_write?",
        ),
    ] {
        let suite = desk(keys);
        let mut trace = act(&suite, &["bill {customer: C1, amount: '500'}"]);
        let Some(Step::Call(call)) = trace.steps.last_mut() else {
            panic!("no call")
        };
        call.drift = Some("sent".to_owned());
        assert_eq!(outcome_of(&verdict(&suite, &trace)), expected);
    }
}

#[test]
fn scripts_read_keys_and_pass_records_on_unchanged() {
    const FIRST: &str = r#"{"big":12345678901234567891,"sizes":{"9000000001":1,"20":2,"3":3}}"#;
    const SECOND: &str = r#"{"big":12345678901234567892}"#;
    let script = r#"
        export const list = (_, { db }) => db.entries("items");
        export function mark(_, { db }) { db.put("items", "b", { ...db.all("items")[1], seen: true }); }
    "#;
    let suite = desk_with(
        "max_calls: 9",
        &[
            (
                "tools.yaml",
                "[{name: list, script: tools.js}, {name: mark, script: tools.js, writes: true}]",
            ),
            ("tools.js", script),
            (
                "fixtures/items.json",
                &format!(r#"{{"items": {{"a": {FIRST}, "b": {SECOND}}}}}"#),
            ),
        ],
    );
    let got = responses(&suite, &["list", "mark", "list"]);
    assert_eq!(
        got[0].to_string(),
        format!(r#"[["a",{FIRST}],["b",{SECOND}]]"#)
    );
    assert_eq!(
        got[2][1][1].to_string(),
        SECOND.replace('}', r#","seen":true}"#)
    );
}
