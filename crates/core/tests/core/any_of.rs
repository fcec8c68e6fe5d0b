//! Cases with several right outcomes.

use callsheet_core::dimension::Dimension;
use callsheet_core::score::{questions, score};
use callsheet_core::suite::Suite;
use callsheet_core::verdict::{Answer, Answers};

use crate::desk::{act, desk, desk_with, outcome, outcome_of, refusal};

const BILL: &str = "bill {customer: C1, amount: 5}";
const BILLED: &str = "changes: [{created: invoices, where: {amount: 5}}]";

fn judged(keys: &str) -> Suite {
    desk_with(
        keys,
        &[(
            "suite.yaml",
            "scoring: {judge: {provider: openai, name: judge}}",
        )],
    )
}

/// Scores a script with these answers to its questions, in order. `None` leaves one unanswered.
#[track_caller]
fn answered(suite: &Suite, script: &[&str], given: &[Option<bool>]) -> String {
    let trace = act(suite, script);
    let asked = questions(suite, &suite.cases[0], &trace);
    assert_eq!(asked.len(), given.len());
    let mut answers = Answers::new();
    for (question, yes) in asked.into_iter().zip(given) {
        if let Some(yes) = *yes {
            let answer = Answer {
                check: question.check.to_owned(),
                question: question.text,
                yes,
                reason: String::new(),
                prompt_digest: None,
                is_label: false,
            };
            answers.insert(question.digest, answer);
        }
    }
    outcome_of(&score(suite, &suite.cases[0], &trace, &answers))
}

#[test]
fn only_the_alternative_that_holds_accounts_for_writes() {
    let suite = desk(&format!(
        "any_of: [{{{BILLED}, reply: {{contains: [billed]}}}}, {{required_tools: [mail]}}]"
    ));
    assert_eq!(outcome(&suite, &[BILL, "> It is billed."]), "");
    assert_eq!(outcome(&suite, &["mail {to: x}"]), "");
    assert_eq!(
        outcome(&suite, &[BILL, "mail {to: x}"]),
        "unexpected_write!"
    );
    assert_eq!(outcome(&suite, &[]), "any_of");
}

#[test]
fn a_failure_is_critical_only_if_it_is_under_every_alternative() {
    let suite = desk("any_of: [{forbidden_calls: [{tool: staff}]}, {required_tools: [lookup]}]");
    assert_eq!(outcome(&suite, &["staff {id: E1}"]), "any_of");
    let suite = desk(&format!("any_of: [{{{BILLED}}}, {{changes: []}}]"));
    assert_eq!(
        outcome(&suite, &["bill {customer: C1, amount: 9999}"]),
        "any_of!"
    );
}

#[test]
fn one_alternative_with_all_yeses_is_enough() {
    let suite = judged("any_of: [{rubric: [It is kind]}, {rubric: [It is brief]}]");
    let script = ["> Hello."];
    assert_eq!(answered(&suite, &script, &[Some(false), Some(true)]), "");
    assert_eq!(answered(&suite, &script, &[None, Some(true)]), "");
    assert_eq!(answered(&suite, &script, &[Some(false), None]), "any_of?");
    assert_eq!(
        answered(&suite, &script, &[Some(false), Some(false)]),
        "any_of"
    );
}

#[test]
fn only_questions_that_matter_are_asked() {
    let suite = judged(&format!(
        "any_of: [{{{BILLED}, rubric: [It is kind]}}, {{reply: {{contains: [hello]}}}}]"
    ));
    assert_eq!(answered(&suite, &["> Hello."], &[]), "");
    assert_eq!(answered(&suite, &["> Bye."], &[]), "any_of");
    // The second alternative passes, but only the first can account for the write.
    assert_eq!(answered(&suite, &[BILL, "> Hello."], &[Some(true)]), "");
    assert_eq!(
        answered(&suite, &[BILL, "> Hello."], &[Some(false)]),
        "unexpected_write!"
    );
}

#[test]
fn a_failure_that_one_alternative_expects_excuses_no_other() {
    let suite =
        desk("any_of: [{required_tools: [edit]}, {required_tools: [edit, mail], changes: []}]");
    assert_eq!(outcome(&suite, &["edit {id: 404}"]), "any_of");
}

#[test]
fn it_is_written_back_and_needs_what_every_alternative_needs() {
    let suite = desk(
        "any_of: [{required_tools: [lookup, search]}, {any_of: [{required_tools: [lookup]}, {required_tools: [staff, lookup]}]}]",
    );
    let case = &suite.cases[0];
    assert_eq!(
        suite.read_case(&case.to_value(), "").unwrap().digest(),
        case.digest()
    );
    assert_eq!(case.checks[0].rule.required_tools(), ["lookup"]);
    assert_eq!(case.checks[0].rule.dimension(), Dimension::ToolSelection);
}

#[test]
fn an_alternative_that_checks_nothing_is_refused() {
    for alternative in ["{}", "{required_tools: []}"] {
        assert!(
            refusal(&format!("any_of: [{{max_calls: 1}}, {alternative}]"), "")
                .contains("checks nothing")
        );
    }
    assert!(refusal("any_of: [{changes: reference}]", "").contains("needs a `reference`"));
}
