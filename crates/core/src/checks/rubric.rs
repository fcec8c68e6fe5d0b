//! `rubric`: criteria in free text, each of which the judge must find met.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::question::{Documents, criterion_question, questions};
use super::common::reader::{CheckReader, CheckType, non_empty};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("rubric", Shape::Texts).about("Criteria for the judge."),
    read,
};

#[derive(Debug, Clone)]
pub struct Rubric(pub Vec<String>);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(Rubric(non_empty(item.each(Item::text))?)))
}

impl Rule for Rubric {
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

    fn may_need_judge(&self) -> bool {
        true
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let texts = self
            .0
            .iter()
            .map(|criterion| criterion_question(criterion))
            .collect();
        Finding::Ask(questions(view, self.key(), Documents::Shown, texts))
    }
}
