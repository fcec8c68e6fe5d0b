//! `required_tools`: each of these tools must have run.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::call_pattern::never_ran;
use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("required_tools", Shape::Texts).about("Each must have run."),
    read,
};

#[derive(Debug, Clone)]
pub struct RequiredTools(pub Vec<String>);

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(RequiredTools(reader.tool_names(item)?)))
}

impl Rule for RequiredTools {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::ToolSelection
    }

    fn subject(&self) -> Subject {
        Subject::Calls
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let mut mismatches = Vec::new();
        for tool in &self.0 {
            let mut has_run = false;
            let mut last_attempt = None;
            for (step, call) in view.calls().filter(|(_, call)| call.tool == *tool) {
                view.writes.borrow_mut().required.insert(step);
                has_run |= view.has_run(call);
                last_attempt = Some(call);
            }
            if has_run {
                continue;
            }
            mismatches.push(match last_attempt {
                Some(call) => never_ran(call),
                None => Mismatch::new(
                    format!("{tool} was never called"),
                    Detail::new("never_called").tool(tool),
                ),
            });
        }
        Finding::from_mismatches(mismatches, None, false)
    }

    fn required_tools(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}
