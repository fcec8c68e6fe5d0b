//! A batch follows its gold, from passages that fit.

use serde_json::{Value, json};

use super::{checked, exchange, project, review, silver, varied, with, writes};
use crate::support::Project;
use crate::support::model::ScriptedModel;

const GOLD: &str = "
- {id: g1, input: 'What is the late fee?', expected_answer: 2%}
- {id: g2, input: 'Can I pay on a Sunday?', unanswerable: true}
- {id: g3, input: grace period, expected_answer: 3 days}
- {id: g4, input: '¿Cuánto tengo que pagar si me retraso con la cuota de este mes, y hasta cuándo puedo hacerlo sin ningún recargo?', expected_answer: 2%}
- id: g5
  history: [{role: user, content: Is there a fee}, {role: assistant, content: 'Yes.'}]
  input: 'How much?'
  expected_answer: 2%
";

fn seeds(project: &Project) -> Vec<Value> {
    silver(project, "generate --batch-out r.jsonl").exits(0);
    let plan: Value = serde_json::from_str(&project.read("batches/loans/1/plan.json")).unwrap();
    plan["seeds"].as_array().unwrap().clone()
}

fn forms_with(seeds: &[Value], text: &str) -> usize {
    let forms = seeds
        .iter()
        .flat_map(|seed| seed["forms"].as_array().unwrap());
    forms
        .filter(|form| form.as_str().unwrap().contains(text))
        .count()
}

#[test]
fn exchanges_are_asked_for_in_golds_shapes_but_for_the_harder_share() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 10);
    project.write("gold.yaml", GOLD);
    project.write("personas/vendor.yaml", "role: Sells fish");
    let with_harder = seeds(&project);
    assert_eq!(forms_with(&with_harder, "one turn, no follow_up"), 24);
    // The harder ones take the one long case, and leave each short one its share.
    assert_eq!(forms_with(&with_harder, "about 8 words"), 0);

    project.write(
        "silver.yaml",
        project.read("silver.yaml") + "harder_share: 0",
    );
    let all = seeds(&project);
    for (text, count) in [
        (
            "about 2 words a turn; starts in lower case; has no punctuation",
            6,
        ),
        ("ends in punctuation", 24),
        ("a history of 1", 6),
        ("the documents do not answer it", 6),
        ("a yes-or-no question", 6),
        ("in Spanish", 6),
    ] {
        assert_eq!(forms_with(&all, text), count, "{text}");
    }

    // A persona is given only what it could have typed.
    project.write(
        "personas/vendor.yaml",
        "role: Sells fish\nend_punctuation: false",
    );
    assert_eq!(forms_with(&seeds(&project), "a few keywords"), 30);
}

#[test]
fn history_and_whole_personas_reach_a_suite_that_has_a_judge() {
    let model = checked(|_| {
        let earlier =
            json!({"history": [{"user": "i am late", "agent": "I see."}, {"user": "alone"}]});
        writes([
            with(exchange("what now"), earlier),
            with(exchange("fine"), json!({"follow_up": "Find out how much"})),
        ])
    });
    let project = project(&model, 1);
    project.write("gold.yaml", GOLD);
    project.write(
        "suites/loans/suite.yaml",
        "name: mine\nscoring: {weights: {task_success: 2}}\n",
    );
    silver(&project, "grow")
        .exits(0)
        .says("the batch does not follow gold");
    let style = &silver(&project, "gate --json").json()["style"];
    assert_eq!(
        [
            &style["gold"]["median_words"],
            &style["gold"]["punctuated"],
            &style["gold"]["with_history"]
        ],
        [5.0, 0.8, 0.2]
    );
    assert_eq!(
        style["gold"]["forms"],
        json!({"open_question": 0.4, "yes_or_no": 0.2, "other_question": 0.2, "keywords": 0.2})
    );
    assert_eq!(style["batch"]["with_history"], 0.5);
    review(&project, "a\na\n")
        .exits(0)
        .says("Agent said I see.");
    silver(&project, "freeze --version 1 -m x --waive-calibration x").exits(0);
    let cases = project.read("suites/loans/cases/batch-1.yaml");
    for text in [
        "content: I see.",
        "never_says: [penalty, arrears]",
        "end_punctuation: false",
        "max_words: 25",
    ] {
        assert!(cases.contains(text), "{text} in {cases}");
    }
    assert!(!cases.contains("alone"));
    let settings = project.read("suites/loans/suite.yaml");
    assert!(
        settings.contains("judge:") && settings.contains("task_success: 2"),
        "{settings}"
    );
}

#[test]
fn passages_fit_their_seed_and_hold_no_menu_or_footer() {
    let model = ScriptedModel::start(varied);
    let project = project(&model, 0);
    project.write(
        "silver.yaml",
        project.read("silver.yaml") + "passage_tokens: 600",
    );
    let frame =
        "Home\n\nAbout us\nOur Branches\n[Careers](jobs.html) | [News](news.html)\nContact\n";
    let list = "Bring these:\nPassport\nPhoto\nPayslip\nLease\nLetter\n";
    for page in 0..12 {
        let subject = if page < 3 { "Floods" } else { "Savings" };
        let body = format!("{subject} are covered in part {page}. ").repeat(10);
        let list = if page == 0 { list } else { "" };
        let text = format!(
            "# Page\n{frame}{body}\n{list}## More\nNone {page}.\nWas this page helpful to you?\n"
        );
        project.write(&format!("docs/{page}.md"), text);
    }
    project.write("scenarios/flood.yaml", "situation: Floods");
    let passages = seeds(&project)[0]["passages"].to_string();
    assert_eq!(
        passages.matches("Floods are covered").count(),
        30,
        "{passages}"
    );
    assert!(passages.contains("Payslip"));
    assert!(
        !passages.contains("Our Branches") && !passages.contains("helpful"),
        "{passages}"
    );
}

#[test]
fn documents_that_gold_does_not_cite_come_first() {
    for cited in ["a", "b"] {
        let model = ScriptedModel::start(varied);
        let project = project(&model, 0);
        project.write(
            "silver.yaml",
            project.read("silver.yaml") + "passage_tokens: 600",
        );
        for page in ["a", "b"] {
            let text = format!("Floods are covered in part {page}. ").repeat(45);
            project.write(&format!("docs/{page}.md"), text);
        }
        project.write(
            "gold.yaml",
            format!(
                "- {{id: g1, input: floods, expected_answer: Covered, grounded_in: [{cited}.md]}}"
            ),
        );
        project.write("scenarios/flood.yaml", "situation: Floods");
        let passages = seeds(&project)[0]["passages"].to_string();
        assert!(passages.contains("Floods are covered"), "{passages}");
        assert!(!passages.contains(&format!("{cited}.md")), "{passages}");
    }
}
