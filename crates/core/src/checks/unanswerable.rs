//! `unanswerable: true`: the way that question-and-answer sets write `expect: abstain`.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_text::Stance;
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use super::expect::takes_one_of;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("unanswerable", Shape::Flag),
    read,
};

#[derive(Debug, Clone)]
pub struct Unanswerable;

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    if item.flag()? {
        Some(Box::new(Unanswerable))
    } else {
        None
    }
}

impl Rule for Unanswerable {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(true)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Grounding
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        takes_one_of(view, self.key(), self.stances())
    }

    fn stances(&self) -> &[Stance] {
        &[Stance::Abstain]
    }
}
