//! What a verdict says about its undecided checks.

use callsheet_core::score::{questions, score};
use callsheet_core::verdict::{Answers, Status};
use serde_json::json;

use crate::desk::{act, desk_with};

#[test]
fn the_score_range_is_reached_when_every_answer_is_no_or_yes() {
    let files = [(
        "suite.yaml",
        "scoring: {judge: {provider: openai, name: any}}",
    )];
    for keys in ["max_calls: 1", "required_tools: [search]", "critical: true"] {
        let keys =
            format!("{keys}, rubric: [Is kind], expected_answer: There is nothing to do today");
        let suite = desk_with(&keys, &files);
        let (case, trace) = (&suite.cases[0], act(&suite, &["> Rest."]));
        let score_with = |yes: bool| {
            let answer = json!({"check": "", "question": "", "yes": yes, "reason": ""});
            let mut answers = Answers::new();
            for question in questions(&suite, case, &trace) {
                answers.insert(
                    question.digest,
                    serde_json::from_value(answer.clone()).unwrap(),
                );
            }
            score(&suite, case, &trace, &answers).score
        };
        let open = score(&suite, case, &trace, &Answers::new());
        assert_eq!(
            open.score_range,
            Some([score_with(false), score_with(true)]),
            "{keys}"
        );
        assert_eq!(open.is_undecided(), open.status == Status::Error);
        assert!(open.undecided.iter().all(|check| !check.needs_judge));
    }
}
