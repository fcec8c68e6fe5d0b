//! `todo`: checks that are yet to be written. It is always undecided, so the case can fail but cannot pass.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::reader::{CheckReader, CheckType, non_empty};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("todo", Shape::Texts)
        .about("Checks that are yet to be written. The case cannot pass while it has one."),
    read,
};

#[derive(Debug, Clone)]
pub struct Todo(Vec<String>);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(Todo(non_empty(item.each(Item::text))?)))
}

impl Rule for Todo {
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

    fn evaluate(&self, _: &TrialView) -> Finding {
        Finding::undecided(format!(
            "write a check in place of the case's `todo`, or delete it: {}",
            listed(&self.0, "; ")
        ))
    }
}
