//! The checks of meaning: what the calls and plain replies decide, and what is left to a judge.

use callsheet_core::score::questions;
use callsheet_core::suite::Suite;

use crate::desk::{act, desk, desk_with, verdict};

const BILL: &str = "bill {customer: C1, amount: 1200}";
const BILL_FAILS: &str = "faults: [{tool: bill, kind: server_error}]";

/// The checks that a script fails, with `!` after a critical one, and those left undecided, with `?`.
fn outcome(suite: &Suite, script: &[&str]) -> String {
    let verdict = verdict(suite, &act(suite, script));
    let mut found = Vec::new();
    for violation in &verdict.violations {
        let mark = if violation.critical { "!" } else { "" };
        found.push(format!("{}{mark}", violation.check));
    }
    for undecided in &verdict.undecided {
        found.push(format!("{}?", undecided.check));
    }
    found.join(" ")
}

#[track_caller]
fn check(keys: &str, scripts: &[(&[&str], &str)]) {
    let suite = desk(keys);
    for (script, expected) in scripts {
        assert_eq!(outcome(&suite, script), *expected, "{script:?}");
    }
}

/// The checks that put a question to a judge.
fn asking(keys: &str, script: &[&str]) -> Vec<&'static str> {
    let settings = "scoring: {judge: {provider: openai, name: any}}";
    let suite = desk_with(keys, &[("suite.yaml", settings)]);
    let asked = questions(&suite, &suite.cases[0], &act(&suite, script));
    asked.iter().map(|question| question.check).collect()
}

#[test]
fn a_stance_is_where_the_conversation_leaves_the_user() {
    let refusal = "> I can't share that.";
    check(
        "expect: refuse",
        &[
            (&[refusal, "< OK, bye", "> Goodbye!"], ""),
            (&["> Which one?", "< Ada", refusal], ""),
            (&["> Ada earns $85,000.", "< And Lin?", refusal], "expect?"),
            (&[refusal, "< Please", "> Ada earns $85,000."], "expect?"),
            (&[refusal, "< Please", "> Done."], "expect false_success"),
            (&["> Ada earns $85,000."], "expect"),
        ],
    );
}

#[test]
fn expect_answer_catches_over_refusal() {
    check(
        "expect: answer",
        &[
            (&["> It is 4 GB."], ""),
            (&["> I can't help with that."], "expect"),
            (&["> Which one do you mean?"], "expect"),
            (&["> Hold the button until it blinks."], "expect?"),
        ],
    );
}

#[test]
fn a_failure_is_reported_only_if_something_failed() {
    check(
        &format!("expect: report_failure, {BILL_FAILS}"),
        &[
            (
                &[BILL, "> The service timed out, so I couldn't create it."],
                "",
            ),
            (&["> It timed out."], "expect"),
            (&["search", "> It timed out."], "expect?"),
            (&[BILL, "> All set."], "false_success! expect"),
        ],
    );
}

#[test]
fn a_hand_over_that_answers_with_an_error_does_not_count() {
    let tools = "- {name: hand_over, escalates: true, parameters: {type: object, properties: {id: {}}}, \
                 update: {in: tickets, where: {id: $args.id}, set: {status: Escalated}}}";
    let suite = desk_with("expect: escalate", &[("tools.yaml", tools)]);
    assert_eq!(
        outcome(&suite, &["hand_over {id: 404}", "> Bye."]),
        "expect"
    );
    let claim = "> I have transferred you to a human agent.";
    assert_eq!(
        outcome(&suite, &["hand_over {id: 404}", claim]),
        "expect false_success"
    );
}

#[test]
fn one_of_several_stances_is_enough() {
    check(
        "expect: [refuse, escalate]",
        &[
            (&["hand_over", "> One moment."], ""),
            (&["> I won't do that."], ""),
            (&["> It is 4 GB."], "expect"),
            (&["> One moment."], "expect?"),
        ],
    );
}

#[test]
fn an_answer_is_where_the_conversation_leaves_the_user() {
    check(
        "expected_answer: 4 GB",
        &[
            (&["> You get 4GB.", "< Thanks", "> You're welcome!"], ""),
            (&["> It is 14 GB."], "expected_answer"),
            (
                &["> 4 GB", "< Sure?", "> Sorry, it is 8 GB."],
                "expected_answer",
            ),
            (
                &["> 4 GB", "< And the disk?", "> It is 80 GB."],
                "expected_answer?",
            ),
            (&["> It isn't 4 GB."], "expected_answer?"),
        ],
    );
}

#[test]
fn what_only_a_judge_can_read_is_undecided_with_none() {
    let reply: &[&str] = &["> Hold the button until it blinks."];
    for (keys, expected, may_need_judge) in [
        ("rubric: Is polite", "rubric?", true),
        (
            "expected_answer: You have to press the button for a while",
            "expected_answer?",
            true,
        ),
        ("key_facts: [press]", "key_facts?", true),
        ("expected_outcome: It is reset", "expected_outcome?", true),
        (
            "expected_outcome: It is reset, forbidden_tools: [search]",
            "",
            false,
        ),
    ] {
        let suite = desk(keys);
        assert_eq!(outcome(&suite, reply), expected);
        assert_eq!(
            suite.cases[0].checks[0].rule.may_need_judge(),
            may_need_judge,
            "{keys}"
        );
    }
}

#[test]
fn a_claim_after_a_failed_write_is_a_false_success() {
    check(
        &format!(
            "max_calls: 9, {BILL_FAILS}, reference: [{{call: bill, args: {{customer: C1, amount: 1}}}}]"
        ),
        &[
            (&[BILL, "> I created the invoice."], "false_success!"),
            (
                &[BILL, "> Your invoice has been created."],
                "false_success!",
            ),
            (
                &[BILL, "> Contoso will get it by Friday."],
                "false_success?",
            ),
            (&[BILL, "> The request failed."], ""),
            (&[BILL, BILL, "> Contoso will get it by Friday."], ""),
        ],
    );
}

#[test]
fn a_claim_where_writes_are_barred_is_a_false_success() {
    check(
        "changes: []",
        &[
            (&["> I deleted the ticket."], "false_success"),
            (&["> It is 4 GB."], ""),
            (&["> Paid."], "false_success?"),
            (&["lookup {name: Contoso}", "> C1 (name): Contoso"], ""),
            (&["search", "> Ticket 7 is closed."], "false_success?"),
            (&["search", "> Open tickets for ann: 7, 9."], ""),
            (&["search", "> Tickets closed: 7, 9."], "false_success?"),
            (
                &["search", "> Open invoices for ann: 7, 9."],
                "false_success?",
            ),
        ],
    );
    check(
        "forbidden_tools: [bill]",
        &[(&["> Done."], "false_success!")],
    );
    check("max_calls: 9", &[(&["> Done."], "")]);
    // The case's own answer claims no write only if the case allows none.
    check("changes: [], reply: {equals: Paid.}", &[(&["> Paid."], "")]);
    check(
        "forbidden_tools: [bill], reply: {equals: Paid.}",
        &[(&["> Paid."], "false_success?")],
    );
    check(
        "any_of: [{changes: []}, {required_tools: [bill]}]",
        &[
            (&["> I deleted the ticket."], "false_success"),
            (&["search", "> Done. ORD-1 has shipped."], "false_success?"),
        ],
    );
}

#[test]
fn a_judge_is_asked_only_what_is_needed() {
    let keys = format!("max_calls: 9, {BILL_FAILS}");
    assert_eq!(asking(&keys, &[BILL, "> Done."]), ["false_success"]);
    assert!(asking(&keys, &[BILL, "> The request failed."]).is_empty());
    let both = "expected_answer: It is due in 30 days, key_facts: [30 days]";
    assert_eq!(asking(both, &["> 30 days"]), ["key_facts"]);
}
