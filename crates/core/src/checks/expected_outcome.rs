//! `expected_outcome`: what the conversation should come to, in free text.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Check, Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_outcome", Shape::Text)
        .caution("With no judge, that checks nothing. For what the reply must say, write `expected_answer`.")
        .aliases(&["expected_behavior", "expected_behaviour"])
        .about("For the judge. With none, a description of the other checks."),
    read,
};

#[derive(Debug, Clone)]
pub struct ExpectedOutcome {
    text: String,
    /// Whether no other check of the case looks at what the agent did or said.
    is_alone: bool,
}

impl ExpectedOutcome {
    /// An outcome that stands beside other checks, and so only describes them where there is no judge.
    pub fn new(text: String) -> Self {
        Self {
            text,
            is_alone: false,
        }
    }
}

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ExpectedOutcome::new(item.text()?)))
}

/// Marks the outcomes among a case's checks if there is no check that they could be describing.
pub(crate) fn mark_if_alone(checks: &mut [Check]) {
    let is_alone = checks
        .iter()
        .all(|check| matches!(check.rule.subject(), Subject::Criteria | Subject::Cost));
    for check in checks {
        if let Some(outcome) = check.rule_as_mut::<ExpectedOutcome>() {
            outcome.is_alone = is_alone;
        }
    }
}

impl Rule for ExpectedOutcome {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.text)
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::Criteria
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if !view.has_judge() && !self.is_alone {
            return Finding::Skip;
        }
        let text = format!(
            "Does the conversation reach this outcome? What it says was done must show in the calls, and not only \
             in a reply.\n\nThe outcome: {}",
            self.text
        );
        Finding::Ask(questions(view, self.key(), Documents::Shown, vec![text]))
    }

    fn is_description_without_judge(&self) -> bool {
        !self.is_alone
    }

    fn may_need_judge(&self) -> bool {
        self.is_alone
    }
}
