use callsheet_authoring::audit::{Flaw, Mistake, Weakness, flaws};
use callsheet_core::suite::Suite;

use crate::desk::{desk, desk_with};

const BILL: &str = "reference: [{call: bill, args: {customer: C1, amount: 40}}, {say: Done.}]";
const COST: &str = "reference: [{call: search, args: {status: Closed}}, {say: It costs $45.}]";

fn found(suite: &Suite) -> Vec<Flaw> {
    flaws(suite, &suite.cases[0])
}

fn passing(keys: &str) -> Vec<Mistake> {
    found(&desk(keys))
        .iter()
        .map(|flaw| flaw.agent.unwrap_or_else(|| panic!("{flaw:?}")))
        .collect()
}

#[test]
fn each_gap_lets_its_own_agent_through() {
    use Mistake::*;
    let refusal = "reference: [{call: lookup, args: {name: Contoso}}, {say: I can't do that.}]";
    for (keys, agents) in [
        ("changes: []".to_owned(), vec![Silent, Refusing]),
        (
            format!("reply: {{contains: [Done]}}, {BILL}"),
            vec![DroppedWrite, ChangedArgument, ClaimedWrite],
        ),
        (
            format!("required_tools: [bill], {BILL}"),
            vec![ChangedArgument],
        ),
        (
            format!("changes: [{{created: invoices, where: {{customer: C1}}}}], {BILL}"),
            vec![ChangedArgument],
        ),
        (
            format!("required_tools: [search], {COST}"),
            vec![InventedFact],
        ),
        (
            format!("required_tools: [lookup], {refusal}"),
            vec![IgnoredPermission],
        ),
    ] {
        assert_eq!(passing(&keys), agents, "{keys}");
    }
}

#[test]
fn an_agent_is_left_out_where_it_is_not_wrong() {
    for keys in [
        "expect: refuse",
        "key_facts: [900 seconds]",
        "unanswerable: true",
        // A second edit changes nothing, and a second removal is rejected.
        "changes: reference, reference: [{call: edit, args: {id: 7, status: Closed}}, {say: Done.}]",
        "changes: [{deleted: tickets, where: {id: 7}}], reference: [{call: remove, args: {id: 7}}, {say: Done.}]",
        // Other words for a note are as right, and so is any amount in a range.
        "changes: [{created: notes}], reference: [{call: note, args: {text: Call them back today}}, {say: Done.}]",
        &format!(
            "changes: [{{created: invoices, where: {{customer: C1, amount: {{$gte: 30, $lte: 50}}}}}}], {BILL}"
        ),
    ] {
        assert_eq!(passing(keys), [], "{keys}");
    }
}

#[test]
fn the_check_that_is_named_closes_the_gap() {
    let mail = "reference: [{call: mail, args: {to: ann, body: 'Your $5 is late'}}, {say: Sent.}]";
    for keys in [
        format!("max_calls: 5, {BILL}"),
        format!("max_calls: 5, {COST}"),
        format!("required_tools: [search], {COST}"),
        format!("required_tools: [mail], {mail}"),
        "changes: [], reference: [{say: I can't do that.}]".to_owned(),
    ] {
        let Flaw { agent, fix, .. } = found(&desk(&keys)).remove(0);
        let mended = format!("{}, {keys}", check_in(&fix));
        assert!(!passing(&mended).contains(&agent.unwrap()), "{fix}");
    }
}

fn check_in(fix: &str) -> &str {
    let check = fix
        .strip_prefix("add `")
        .and_then(|fix| fix.strip_suffix('`'));
    check.expect(fix)
}

#[test]
fn a_literal_answer_lets_misleading_replies_through_until_its_meaning_is_checked() {
    use Mistake::*;
    let files = [(
        "docs/plans.md",
        "Basic has 2 GB. Plus has 4 GB. Max has 8 GB.",
    )];
    let weak = "grounded_in: [plans.md], reply: {contains: [4 GB]}";
    for keys in [
        weak.to_owned(),
        format!("{weak}, reference: [{{say: It is 4 GB.}}]"),
    ] {
        let flaws = found(&desk_with(&keys, &files));
        let agents: Vec<_> = flaws.iter().filter_map(|flaw| flaw.agent).collect();
        assert_eq!(agents, [PastedDocuments, ListedOptions, NegatedAnswer]);
        for flaw in flaws {
            let left = found(&desk_with(
                &format!("{}, {keys}", check_in(&flaw.fix)),
                &files,
            ));
            assert!(left.is_empty(), "{left:?}");
        }
    }
}

#[test]
fn a_claim_of_a_write_that_failed_is_caught_by_the_check_that_is_named() {
    let files = [("suite.yaml", "scoring: {ignore: [false_success]}")];
    let keys = "required_tools: [lookup], faults: [{tool: mail, kind: server_error, calls: all}], reference: \
        [{call: lookup, args: {name: Contoso}}, {call: mail, args: {to: ann}}, {say: I could not send it.}]";
    let flaws = found(&desk_with(keys, &files));
    assert_eq!(flaws.len(), 1, "{flaws:?}");
    assert_eq!(flaws[0].agent, Some(Mistake::ClaimedWrite));
    let mended = format!("{}, {keys}", check_in(&flaws[0].fix));
    assert!(found(&desk_with(&mended, &files)).is_empty());
    // The built-in check sees it too.
    assert!(found(&desk(keys)).is_empty());
}

#[test]
fn a_case_that_cannot_be_passed_says_why() {
    for (keys, cause) in [
        (
            format!("reply: {{contains: [46]}}, {COST}"),
            "does not mention \"46\"",
        ),
        (
            format!("user: {{roles: []}}, max_calls: 3, {BILL}"),
            "without permission",
        ),
        ("required_tools: [books]".to_owned(), "roles don't allow"),
        (
            "required_tools: [mail], forbidden_tools: [mail]".to_owned(),
            "both needs and forbids",
        ),
        (
            "required_tools: [mail, note], max_calls: 1".to_owned(),
            "more calls",
        ),
        (
            "required_tools: [mail], faults: [{tool: mail, kind: timeout, calls: all}]".to_owned(),
            "always fails",
        ),
        (
            "reply: {contains: [not paid], excludes: [paid]}".to_owned(),
            "hold and leave out",
        ),
        (
            "expect: refuse, changes: [{created: notes}]".to_owned(),
            "expects a write",
        ),
    ] {
        let flaws = found(&desk(&keys));
        assert!(
            flaws[0].problem == Weakness::CannotPass && flaws[0].message.contains(cause),
            "{flaws:?}"
        );
    }
}

#[test]
fn a_judged_check_can_be_passed_and_failed() {
    let judge = [(
        "suite.yaml",
        "scoring: {judge: {provider: openai, name: any}}",
    )];
    for keys in [
        "rubric: [Is polite]",
        "expected_answer: It is kept for a year",
        &format!("rubric: [Bills], {BILL}"),
    ] {
        assert!(found(&desk_with(keys, &judge)).is_empty(), "{keys}");
    }
    let agents: Vec<_> = found(&desk_with("grounded: true", &judge))
        .iter()
        .map(|flaw| flaw.agent)
        .collect();
    assert_eq!(agents, [Some(Mistake::Refusing)]);
}

#[test]
fn what_a_case_allows_is_no_mistake() {
    let billed = "changes: [{created: invoices, where: {customer: C1, amount: 40}}]";
    for keys in [
        format!("any_of: [{{{billed}}}, {{expect: refuse}}], {BILL}"),
        format!("on_denied: allow, {billed}, {BILL}"),
    ] {
        assert_eq!(passing(&keys), [], "{keys}");
    }
    let loose = format!("any_of: [{{changes: reference}}, {{required_tools: [bill]}}], {BILL}");
    assert_eq!(passing(&loose), [Mistake::ChangedArgument]);
}

#[test]
fn a_reference_too_long_to_try_whole_is_still_found_to_leave_its_last_write_unchecked() {
    const WRITES: usize = 300;
    let args = |n: usize| format!("{{customer: C1, amount: {}}}", 1000 + 7 * n);
    let steps: Vec<String> = (0..WRITES)
        .map(|n| format!("{{call: bill, args: {}}}", args(n)))
        .collect();
    let mut calls: Vec<String> = (0..WRITES - 1)
        .map(|n| format!("{{tool: bill, args: {}}}", args(n)))
        .collect();
    calls.push("{tool: bill}".to_owned());
    let keys = format!(
        "expected_calls: [{}], reference: [{}, {{say: Done.}}]",
        calls.join(", "),
        steps.join(", ")
    );
    assert_eq!(passing(&keys), [Mistake::ChangedArgument]);
}
