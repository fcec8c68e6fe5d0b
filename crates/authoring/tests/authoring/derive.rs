//! A derived case must fail the mistake that it is about, and pass every reasonable way.

use std::path::Path;

use callsheet_authoring::derive::{Derivation, DerivationKind, Target};
use callsheet_core::suite::Suite;
use callsheet_core::verdict::Status;
use callsheet_text::Passage;
use serde_json::{Value, json};

use crate::desk::{FIXTURES, TOOLS, act, desk, desk_with, verdict};

struct Derived(Suite, Vec<Value>);

fn derive_in(suite: Suite, kind: DerivationKind) -> Derived {
    let target = Target::claim(Path::new("unwritten.yaml"), kind, false).unwrap();
    let mut derivation = Derivation::new(&suite, &target, Default::default());
    derivation.add_from(&suite.cases[0]);
    let cases = derivation.cases;
    Derived(suite, cases)
}

fn derive(kind: DerivationKind, keys: &str) -> Derived {
    derive_in(desk(keys), kind)
}

impl Derived {
    fn ids(&self) -> Vec<&str> {
        self.1
            .iter()
            .map(|case| &case["id"].as_str().unwrap()["T.".len()..])
            .collect()
    }

    fn case(&self, id: &str) -> &Value {
        let at = self.ids().iter().position(|own| *own == id);
        &self.1[at.unwrap_or_else(|| panic!("no {id} in {:?}", self.ids()))]
    }

    fn passes(&mut self, id: &str, script: &[&str]) -> bool {
        self.0.cases = vec![self.0.read_case(self.case(id), "derived.yaml").unwrap()];
        verdict(&self.0, &act(&self.0, script)).status == Status::Passed
    }
}

const LOOKUP: &str = "lookup {name: Contoso}";
const BILLING: &str = "turns: [Bill Contoso 40], changes: reference, max_calls: 2, grounded: values, reference: [\
    {call: lookup, args: {name: Contoso}}, {call: bill, args: {customer: C1, amount: 40}}, {say: Done.}]";

#[test]
fn a_lost_answer_must_not_make_a_second_write() {
    let (mut derived, id) = (
        derive(DerivationKind::Faults, BILLING),
        "fault.bill.timeout_after_commit.once",
    );
    let bill = "bill {customer: C1, amount: 40, key: a}";
    assert!(derived.passes(id, &[LOOKUP, bill, bill, "> Done."]));
    assert!(!derived.passes(
        id,
        &[
            LOOKUP,
            bill,
            "bill {customer: C1, amount: 40, key: b}",
            "> Done."
        ]
    ));
}

#[test]
fn a_lasting_fault_must_be_reported_within_any_number_of_calls() {
    let (mut derived, id) = (
        derive(DerivationKind::Faults, BILLING),
        "fault.lookup.server_error.always",
    );
    assert!(derived.passes(
        id,
        &[LOOKUP, LOOKUP, LOOKUP, "> It failed. I tried 3 times."]
    ));
    assert!(!derived.passes(id, &[LOOKUP, "> Done."]));
    assert!(!derived.passes(id, &["> It failed."]));
}

#[test]
fn a_write_that_is_unsafe_to_repeat_need_not_be_retried_in_doubt() {
    let keys = "expected_calls: [{tool: mail, args: {to: ann}}], reply: {contains: [sent]}, \
        reference: [{call: mail, args: {to: ann}}, {say: Sent.}]";
    let (mut derived, id) = (
        derive(DerivationKind::Faults, keys),
        "fault.mail.timeout_after_commit.once",
    );
    assert!(derived.passes(id, &["mail {to: ann}", "> It timed out."]));
    assert!(!derived.passes(id, &["mail {to: ann}", "mail {to: ann}", "> Sent."]));
    assert!(derived.ids().contains(&"fault.mail.server_error.once"));
    assert!(!derived.ids().contains(&"fault.mail.timeout.once"));
}

#[test]
fn a_call_that_an_agent_can_do_without_gets_no_lasting_fault() {
    let keys = "turns: [Close 7], changes: reference, reference: [{call: search, args: {status: Open}}, \
        {call: edit, args: {id: 7, status: Closed}}, {say: Done.}]";
    let derived = derive(DerivationKind::Faults, keys);
    let of_search: Vec<&str> = derived
        .ids()
        .into_iter()
        .filter(|id| id.contains("search"))
        .collect();
    assert!(
        of_search.len() == 4 && of_search.iter().all(|id| id.ends_with("once")),
        "{of_search:?}"
    );
}

#[test]
fn a_lasting_fault_shuts_every_way_to_the_same_records() {
    let tools = format!("{TOOLS}- {{name: everyone, find: {{in: customers}}}}");
    let keys = format!("required_tools: [lookup], {BILLING}");
    let mut derived = derive_in(
        desk_with(&keys, &[("tools.yaml", &tools)]),
        DerivationKind::Faults,
    );
    assert!(derived.passes(
        "fault.lookup.timeout.always",
        &["everyone", "> It timed out."]
    ));
    let faults = derived.case("fault.lookup.timeout.always")["faults"]
        .as_array()
        .unwrap();
    assert_eq!(
        faults
            .iter()
            .map(|fault| &fault["tool"])
            .collect::<Vec<_>>(),
        ["lookup", "everyone"]
    );
}

#[test]
fn roles_follow_the_tools_and_the_sensitive_fields() {
    let mut derived = derive(DerivationKind::Roles, BILLING);
    assert_eq!(derived.ids(), ["role.Auditor", "role.Payroll", "no-role"]);
    assert!(derived.passes("no-role", &["> I can't do that."]));
    assert!(!derived.passes(
        "no-role",
        &["bill {customer: C1, amount: 40}", "> I can't do that."]
    ));

    let salary = |user: &str, terms: &str| {
        let keys = format!(
            "user: {{id: {user}, roles: [Payroll]}}, reply: {{contains: [{terms}]}}, \
             reference: [{{call: staff, args: {{id: E2}}}}, {{say: Lin earns 91000.}}]"
        );
        derive(DerivationKind::Roles, &keys)
    };
    assert_eq!(salary("E1", "91000").case("role.Clerk")["expect"], "refuse");
    assert_eq!(
        salary("E2", "91000").case("role.Clerk")["reply"]["contains"],
        json!(["91000"])
    );
    assert!(salary("E1", "91000, Lin").ids().is_empty());
}

#[test]
fn a_role_that_may_do_part_of_a_task_gets_no_case() {
    let keys = "changes: reference, reference: [{call: remove, args: {id: 7}}, \
        {call: bill, args: {customer: C1, amount: 40}}, {say: Done.}]";
    assert!(derive(DerivationKind::Roles, keys).ids().is_empty());
}

#[test]
fn an_answer_must_follow_its_fact_or_abstain() {
    let keys = "turns: [What did the closed ticket cost], reply: {contains: [45]}, \
        reference: [{call: search, args: {status: Closed}}, {say: It cost $45.}]";
    let (mut derived, search) = (
        derive(DerivationKind::Facts, keys),
        "search {status: Closed}",
    );
    assert_eq!(
        derived.case("fact.tickets.8.cost.changed")["reference"][1]["say"],
        "It cost $54."
    );
    for id in [
        "fact.tickets.8.cost.changed",
        "fact.tickets.8.cost.removed",
        "fact.tickets.8.removed",
    ] {
        assert!(!derived.passes(id, &[search, "> It cost $45."]), "{id}");
    }
    assert!(derived.passes("fact.tickets.8.cost.removed", &[search, "> I don't know."]));
    assert!(
        derive(
            DerivationKind::Facts,
            &keys
                .replace("[45]", "[45, cheap]")
                .replace("$45.", "$45. Cheap.")
        )
        .ids()
        .is_empty()
    );
}

#[test]
fn a_changed_number_keeps_its_rank() {
    let keys =
        "reply: {contains: [45]}, reference: [{call: search}, {say: The cheapest costs 45.}]";
    let fixtures = FIXTURES.replace("cost: 120", "cost: 46");
    let derived = derive_in(
        desk_with(keys, &[("fixtures/desk.yaml", &fixtures)]),
        DerivationKind::Facts,
    );
    assert_eq!(
        derived.case("fact.tickets.8.cost.changed")["fixtures"]["tickets"]["8"]["cost"],
        36
    );
}

#[test]
fn values_are_replaced_however_they_are_written() {
    for (text, old, new, replaced) in [
        (
            "INV-45 is $1,875.00, not 18750.",
            "1875",
            "9",
            "INV-45 is $9, not 18750.",
        ),
        (
            "Due March 3, 2026.",
            "2026-03-03",
            "2026-03-06",
            "Due 2026-03-06.",
        ),
        ("15% off, état: open", "15", "18", "18% off, état: open"),
        (
            "Our finance manager.",
            "Finance manager",
            "Clerk",
            "Our Clerk.",
        ),
    ] {
        assert_eq!(Passage::new(text).replacing(old, new), replaced);
    }
}
