//! `required_tools`: each of these tools must have run.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::call_pattern::never_ran;
use super::common::failed_writes::{counts_as_made, lost_write};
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
        let mut undecided = None;
        for tool in &self.0 {
            account_for_writes(view, tool);
            let attempts = || {
                view.calls()
                    .map(|(_, call)| call)
                    .filter(|call| call.tool == *tool)
            };
            if attempts().any(|call| counts_as_made(view, call)) {
                continue;
            }
            if let Some(finding) = lost_write(view, |call| call.tool == *tool, false) {
                undecided = Some(finding);
                continue;
            }
            mismatches.push(match attempts().next_back() {
                Some(call) => never_ran(call),
                None => Mismatch::new(
                    format!("{tool} was never called"),
                    Detail::new("never_called").tool(tool),
                ),
            });
        }
        match undecided {
            Some(finding) if mismatches.is_empty() => finding,
            _ => Finding::from_mismatches(mismatches, None, false),
        }
    }

    fn required_tools(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}

/// To ask for a payment is not to allow any number of them, so only one write of a `critical` tool is covered.
fn account_for_writes(view: &TrialView, tool: &str) {
    let mut accounts = view.writes.borrow_mut();
    for (index, (step, call)) in view
        .commits()
        .filter(|(_, call)| call.tool == tool)
        .enumerate()
    {
        accounts.of_required_tool.insert(step);
        if index == 0 || !view.is_critical(call) {
            accounts.required.insert(step);
        }
    }
}
