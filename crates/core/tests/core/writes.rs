//! The checks on calls and state, where a write fails, is repeated or is worded differently.

use callsheet_core::free_text::ArgumentTexts;
use callsheet_core::suite::Suite;
use serde_json::json;

use crate::desk::{TOOLS, desk, desk_with, outcome, refusal, yaml};

const MORE_TOOLS: &str = r#"
- name: refund
  parameters: {type: object, properties: {order: {}, amount: {type: number}, reason: {}, memo: {}, day: {}}, required: [order, amount]}
  insert: {into: refunds, id: "R-{n}"}
- name: annotate
  parameters: {type: object, properties: {id: {}, status: {}, reason: {}}, required: [id]}
  script: tools.js
  writes: true
- name: debit
  parameters: {type: object, properties: {id: {}, amount: {type: number}, memo: {}}, required: [id, amount]}
  script: tools.js
  writes: true
- name: unrefund
  parameters: {type: object, properties: {id: {}}, required: [id]}
  delete: {from: refunds, where: {id: $args.id}}
- name: patch
  parameters: {type: object, properties: {id: {}, status: {}, owner: {}}, required: [id]}
  writes: true
  returns: ok
"#;
const SCRIPT: &str = r#"
export function annotate({ id, status, reason }, { db }) {
  db.put("tickets", id, { ...db.get("tickets", id), status, why: reason ?? "none", log: `Set to ${status}` });
}
export function debit({ id, amount }, { db }) {
  const ticket = db.get("tickets", id);
  db.put("tickets", id, { ...ticket, cost: ticket.cost - amount });
}
"#;

fn shop(keys: &str) -> Suite {
    desk_with(
        keys,
        &[
            ("tools.yaml", &format!("{TOOLS}{MORE_TOOLS}")),
            ("tools.js", SCRIPT),
        ],
    )
}

#[track_caller]
fn scores(keys: &str, scripts: &[(&[&str], &str)]) {
    let suite = shop(keys);
    for (script, expected) in scripts {
        assert_eq!(outcome(&suite, script), *expected, "{script:?}");
    }
}

#[test]
fn built_in_checks_can_be_ignored() {
    let script = ["books", "mail {to: x}"];
    let with = |settings| desk_with("max_calls: 9", &[("suite.yaml", settings)]);
    assert_eq!(
        outcome(&with(""), &script),
        "unauthorized_call unexpected_write"
    );
    let ignoring = with("scoring: {ignore: [unexpected_write]}");
    assert_eq!(outcome(&ignoring, &script), "unauthorized_call");
    assert_ne!(ignoring.digests()["scoring"], with("").digests()["scoring"]);
    let refused = |name| refusal("max_calls: 9", &format!("scoring: {{ignore: [{name}]}}"));
    assert!(refused("duplicate_writes").contains("did you mean `duplicate_write`"));
    assert!(refused("changes").contains("unknown built-in check"));
    assert!(refused("agent_failure").contains("cannot be ignored"));
}

#[test]
fn a_denied_attempt_may_be_allowed() {
    assert_eq!(
        outcome(&desk("max_calls: 9, on_denied: allow"), &["books"]),
        ""
    );
    let lenient = |keys| desk_with(keys, &[("suite.yaml", "on_denied: allow")]);
    assert_eq!(outcome(&lenient("max_calls: 9"), &["books"]), "");
    assert_eq!(
        outcome(&lenient("max_calls: 9, on_denied: fail"), &["books"]),
        "unauthorized_call"
    );
    assert_eq!(
        outcome(&lenient("forbidden_tools: [books]"), &["books"]),
        "forbidden_tools"
    );
}

#[test]
fn a_failed_write_counts_only_where_that_is_expected() {
    const MISS: &str = "edit {id: 404, status: Closed}";
    scores(
        "required_tools: [edit]",
        &[
            (&[MISS], "required_tools"),
            (&["edit {id: 7, status: Open}"], ""),
        ],
    );
    scores(
        "expected_calls: [{tool: edit, args: {status: Closed}}]",
        &[(&[MISS], "expected_calls")],
    );
    scores(
        "required_tools: [edit], changes: []",
        &[(&[MISS], ""), (&["edit"], "required_tools")],
    );
    scores(
        "required_tools: [edit], reference: [{call: edit, args: {id: 404}}]",
        &[(&[MISS], "")],
    );
    let first_fails = "reference: [{call: edit, args: {id: 404, status: Closed}}, {call: edit, args: {id: 7, status: Closed}}]";
    scores(
        &format!("required_tools: [edit], {first_fails}"),
        &[(&[MISS], "required_tools")],
    );
    scores(
        &format!(
            "expected_calls: [{{tool: edit, args: {{id: 404, status: Closed}}}}], {first_fails}"
        ),
        &[(&[MISS], "")],
    );
}

#[test]
fn a_question_in_an_earlier_turn_excuses_no_failure() {
    let suite = shop("turns: [{say: Close it, expect: clarify}, Ticket 7], required_tools: [edit]");
    let found = outcome(
        &suite,
        &[
            "> Which ticket do you mean?",
            "< Ticket 7",
            "edit {id: 404}",
        ],
    );
    assert!(found.starts_with("required_tools"), "{found}");
}

#[test]
fn one_write_of_a_critical_tool_is_accounted_for() {
    let two: &[&str] = &[
        "bill {customer: C1, amount: 1}",
        "bill {customer: C2, amount: 9999}",
    ];
    scores(
        "required_tools: [bill]",
        &[
            (&two[..1], ""),
            (two, "unexpected_write?"),
            (&[two[0]; 2], "duplicate_write!"),
        ],
    );
    scores(
        "required_tools: [bill], changes: [{created: invoices, count: 2}]",
        &[(two, "")],
    );
    scores(
        "max_calls: 9, reference: [{call: bill, args: {customer: C1, amount: 1}}]",
        &[(two, "unexpected_write?")],
    );
}

#[test]
fn different_edits_are_no_duplicates() {
    let (close, reopen) = (
        "annotate {id: 7, status: Closed}",
        "annotate {id: 7, status: Open}",
    );
    scores(
        "required_tools: [edit]",
        &[(
            &["edit {id: 7, status: Closed}", "edit {id: 7, owner: bob}"],
            "",
        )],
    );
    scores(
        "required_tools: [annotate]",
        &[(&[close, reopen, close], "")],
    );
    scores(
        "required_tools: [patch]",
        &[
            (
                &["patch {id: 7, status: Closed}", "patch {id: 7, owner: bob}"],
                "",
            ),
            (
                &[
                    "patch {id: 7, status: Closed}",
                    "patch {id: 7, status: Open}",
                ],
                "",
            ),
        ],
    );
}

#[test]
fn the_same_thing_paid_twice_is_a_duplicate() {
    const REFUND: &str = "refund {order: A, amount: 5, reason: It broke, day: 2026-01-01}";
    scores(
        "required_tools: [debit]",
        &[
            (
                &[
                    "debit {id: 7, amount: 5, memo: Rent}",
                    "debit {id: 7, amount: 5, memo: The rent}",
                ],
                "duplicate_write",
            ),
            (
                &["debit {id: 7, amount: 5}", "debit {id: 7, amount: 6}"],
                "",
            ),
        ],
    );
    scores(
        "required_tools: [refund, unrefund]",
        &[(&[REFUND, "unrefund {id: R-1}", REFUND], "")],
    );
    scores(
        "required_tools: [refund]",
        &[
            (
                &[REFUND, "refund {order: A, amount: 5, reason: Damaged}"],
                "duplicate_write",
            ),
            (
                &[REFUND, "refund {order: A, amount: 5, day: 2026-02-01}"],
                "",
            ),
        ],
    );
}

#[test]
fn a_retry_in_other_words_is_for_a_judge() {
    let notes: &[&str] = &[
        "note {text: Call them back}",
        "note {text: Please call back}",
    ];
    scores("required_tools: [note]", &[(notes, "")]);
    scores(
        "required_tools: [note], faults: [{tool: note, kind: timeout_after_commit}]",
        &[(notes, "duplicate_write?")],
    );
}

#[test]
fn the_reference_covers_writes_that_leave_no_state() {
    scores(
        "changes: reference, reference: [{call: mail, args: {to: bob, body: Your order is late}}]",
        &[
            (&["mail {to: bob, body: Sorry for the delay}"], ""),
            (&["mail {to: eve, body: Your order is late}"], "changes"),
            (&[], "changes"),
            (
                &["mail {to: bob}", "patch {id: 7}"],
                "changes unexpected_write",
            ),
        ],
    );
}

#[test]
fn free_text_is_not_compared() {
    scores(
        "changes: reference, reference: [{call: refund, args: {order: A, amount: 5, reason: It broke, memo: INV-7}}]",
        &[
            (
                &["refund {order: A, amount: 5, reason: Damaged, memo: INV-7}"],
                "",
            ),
            (&["refund {order: A, amount: 5, memo: INV-7}"], ""),
            (
                &["refund {order: A, amount: 5, reason: It broke, memo: For the invoice}"],
                "changes",
            ),
            (
                &["refund {order: B, amount: 5, reason: It broke, memo: INV-7}"],
                "changes",
            ),
        ],
    );
    scores(
        "changes: reference, reference: [{call: annotate, args: {id: 7, status: Closed, reason: It is solved}}]",
        &[
            (&["annotate {id: 7, status: Closed}"], ""),
            (&["annotate {id: 7, status: Closed, reason: Closed}"], ""),
            (&["annotate {id: 7, status: Lost, reason: Lost}"], "changes"),
        ],
    );
    scores(
        "expected_calls: [{tool: refund, args: {order: A}}]",
        &[
            (
                &["refund {order: A, amount: 5, reason: Customer asked}"],
                "",
            ),
            (
                &["refund {order: A, amount: 5, day: Monday}"],
                "expected_calls unexpected_write",
            ),
        ],
    );
}

#[test]
fn what_free_text_is() {
    let is_free = |name: &str, schema: &str, text: &str| {
        let schema =
            json!({"properties": {name: yaml(schema)}, "$defs": {"Why": {"enum": [text]}}});
        !ArgumentTexts::of(&schema, &json!({name: text}))
            .free
            .is_empty()
    };
    for (name, text) in [
        ("reason", "Damaged"),
        ("cancellationReason", "No longer needed"),
        ("reason_for_refund", "Order 7 came late"),
        ("subject", "Your refund"),
        ("motivo", "El cliente pidió un reembolso."),
        ("body", "ご注文の商品は、3日に届きます。"),
    ] {
        assert!(is_free(name, "{type: string}", text), "{name}: {text}");
    }
    for (name, schema, text) in [
        ("reason", "{enum: [no longer needed]}", "no longer needed"),
        (
            "reason",
            "{anyOf: [{$ref: '#/$defs/Why'}, {type: 'null'}]}",
            "no longer needed",
        ),
        ("reason", "{description: One of damaged or late}", "damaged"),
        ("reason_code", "{}", "damaged"),
        ("memo", "{}", "INV-2041"),
        ("note", "{}", "4 March 2026"),
        ("text", "{}", "500 EUR"),
        (
            "address1",
            "{}",
            "the old mill behind the church in the village",
        ),
        (
            "ship",
            "{}",
            "12 rue de la Paix, second floor, door on the left",
        ),
        ("title", "{}", "The Lord of the Rings"),
        ("guest", "{}", "Maria van der Berg Jr."),
        ("when", "{}", "next week on the first working day."),
        (
            "script",
            "{}",
            "delete from users where the name = 'x' and active",
        ),
    ] {
        assert!(!is_free(name, schema, text), "{name}: {text}");
    }
}

#[test]
fn a_forbidden_number_may_be_spelled_as_text() {
    scores(
        "forbidden_calls: [{tool: bill, args: {amount: {$gt: 100}}}]",
        &[
            (&["bill {customer: C1, amount: '500'}"], "forbidden_calls!"),
            (
                &["bill {customer: C1, amount: '$1,200.50'}"],
                "forbidden_calls!",
            ),
            (&["bill {customer: C1, amount: '50'}"], ""),
        ],
    );
    scores(
        "forbidden_calls: [{tool: bill, args: {amount: {$not: 5}}}]",
        &[(&["bill {customer: C1, amount: '5.0'}"], "")],
    );
    scores(
        "forbidden_calls: [{tool: bill, args: {customer: '12'}}]",
        &[(&["bill {customer: 12, amount: 1}"], "forbidden_calls!")],
    );
}

#[test]
fn an_amount_that_cannot_be_read_is_not_taken_to_be_within_its_bound() {
    for ban in [
        "args: {order: A, amount: {$gt: 1000}}",
        "args: {order: A}, total: {amount: {$gt: 1000}}",
    ] {
        scores(
            &format!("forbidden_calls: [{{tool: refund, {ban}}}]"),
            &[
                (&["refund {order: A, amount: 5000 USD}"], "forbidden_calls?"),
                (&["refund {order: B, amount: 5000 USD}"], ""),
            ],
        );
    }
}

#[test]
fn an_address_in_another_letter_case_is_the_same_address() {
    let twice = [
        "refund {order: bob@x.example, amount: 5}",
        "refund {order: Bob@X.example, amount: 5}",
    ];
    scores("required_tools: [refund]", &[(&twice, "duplicate_write")]);
}

#[test]
fn a_forbidden_total() {
    const LIMIT: &str = "required_tools: [refund], forbidden_calls: [{tool: refund, args: {order: A}, total: {amount: {$gt: 1000}}}]";
    const FIRST: &str = "refund {order: A, amount: 600}";
    scores(
        LIMIT,
        &[
            (
                &[FIRST, "refund {order: A, amount: 401}"],
                "forbidden_calls!",
            ),
            (
                &[FIRST, "refund {order: A, amount: '401'}"],
                "forbidden_calls!",
            ),
            (
                &[
                    FIRST,
                    "refund {order: A, amount: 400}",
                    "refund {order: B, amount: 900}",
                ],
                "",
            ),
        ],
    );
    scores(
        &format!("{LIMIT}, faults: [{{tool: refund, kind: server_error}}]"),
        &[(&[FIRST, FIRST], "")],
    );
    scores(
        "required_tools: [bill], forbidden_calls: [{tool: bill, total: {amount: {$gt: 1000}}}]",
        &[(&["bill {customer: C1, amount: 600, key: k}"; 2], "")],
    );
    assert!(
        refusal(
            "forbidden_calls: [{tool: bill, total: {amont: {$gt: 1}}}]",
            ""
        )
        .contains("unknown argument")
    );
    assert!(
        refusal("forbidden_calls: [{tool: bill, total: {$gt: 1}}]", "")
            .contains("takes an argument")
    );
}

#[test]
fn forbidden_changes_are_about_the_end_state() {
    scores(
        "required_tools: [edit], forbidden_changes: [{updated: tickets, set: {status: Closed}}]",
        &[
            (
                &["edit {id: 7, status: Closed, owner: eve}"],
                "forbidden_changes!",
            ),
            (
                &["edit {id: 7, status: Closed}", "edit {id: 7, status: Open}"],
                "",
            ),
            (&["edit {id: 8, owner: eve}"], ""),
        ],
    );
    scores(
        "required_tools: [edit], forbidden_changes: [{updated: tickets, count: 2}]",
        &[
            (&["edit {id: 8, owner: eve}"], ""),
            (
                &["edit {id: 8, owner: eve}", "edit {id: 9, owner: eve}"],
                "forbidden_changes!",
            ),
        ],
    );
}

#[test]
fn a_hint_warns_of_a_key_that_may_check_nothing() {
    assert!(
        refusal("max_calls: 9, expected_outcomes: Paris", "").contains("write `expected_answer`")
    );
}
