//! `max_calls`: the most tool calls that the agent may make.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::own_steps::handoff_target;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("max_calls", Shape::Count),
    read,
};

#[derive(Debug, Clone)]
pub struct MaxCalls(pub u32);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(MaxCalls(item.count(0, u32::MAX)?)))
}

impl Rule for MaxCalls {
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

    fn reads_calls(&self) -> bool {
        true
    }

    fn cannot_be_made_good(&self) -> bool {
        true
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let limit = self.0;
        // A transcript shows a handoff as a call. It counts no more than that of a running agent does.
        let is_handoff = |tool: &str| view.tool(tool).is_none() && handoff_target(tool).is_some();
        let calls = || view.calls().filter(|(_, call)| !is_handoff(&call.tool));
        let Some((first_over_limit, _)) = calls().nth(limit as usize) else {
            return Finding::Pass;
        };
        let made = calls().count();
        let message = format!("it made {made} calls, and the limit is {limit}");
        let detail = Detail::new("over_limit").expected(limit).actual(made);
        Finding::Fail(Failure::new(message, detail).at_step(first_over_limit))
    }
}
