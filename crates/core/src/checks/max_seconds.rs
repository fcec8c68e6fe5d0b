//! `max_seconds`: the most time that the agent may take.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("max_seconds", Shape::Number),
    read,
};

#[derive(Debug, Clone)]
pub struct MaxSeconds(f64);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(MaxSeconds(item.number(0.0, 86_400.0)?)))
}

impl Rule for MaxSeconds {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Efficiency
    }

    fn subject(&self) -> Subject {
        Subject::Cost
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let Some(seconds) = view.cost().seconds else {
            return Finding::undecided(
                "`max_seconds` cannot be checked: this agent does not report its time",
            );
        };
        let limit = self.0;
        if seconds <= limit {
            return Finding::Pass;
        }
        let message = format!("it took {seconds:.2} s, and the limit is {limit} s");
        Finding::Fail(Failure::new(
            message,
            Detail::new("over_limit").expected(limit).actual(seconds),
        ))
    }
}
