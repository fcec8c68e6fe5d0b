//! `expected_outcome`: what the conversation should come to, in free text.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_outcome", Shape::Text)
        .caution("With no judge, that checks nothing. For what the reply must say, write `expected_answer`.")
        .aliases(&["expected_behavior", "expected_behaviour"])
        .about("For the judge. With none, a description."),
    read,
};

#[derive(Debug, Clone)]
pub struct ExpectedOutcome(pub String);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ExpectedOutcome(item.text()?)))
}

impl Rule for ExpectedOutcome {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::Criteria
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if !view.has_judge() {
            return Finding::Skip;
        }
        let text = format!("Does the conversation reach this outcome? {}", self.0);
        Finding::Ask(questions(view, self.key(), Documents::Shown, vec![text]))
    }

    fn is_description_without_judge(&self) -> bool {
        true
    }
}
