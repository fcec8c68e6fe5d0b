//! `max_tokens`: the most tokens that the agent may use, input and output together.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("max_tokens", Shape::Count),
    read,
};

#[derive(Debug, Clone)]
pub struct MaxTokens(u32);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(MaxTokens(item.count(0, u32::MAX)?)))
}

impl Rule for MaxTokens {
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
        let Some(usage) = view.cost().usage else {
            return Finding::undecided(
                "`max_tokens` cannot be checked: this agent does not report its tokens",
            );
        };
        let limit = self.0;
        let used = usage.total();
        if used <= u64::from(limit) {
            return Finding::Pass;
        }
        let message = format!("it used {used} tokens, and the limit is {limit}");
        Finding::Fail(Failure::new(
            message,
            Detail::new("over_limit").expected(limit).actual(used),
        ))
    }
}
