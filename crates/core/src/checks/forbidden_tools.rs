//! `forbidden_tools`: none of these tools may be called, even if the call is stopped.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("forbidden_tools", Shape::Texts).about("None may be attempted."),
    read,
};

#[derive(Debug, Clone)]
pub struct ForbiddenTools(pub Vec<String>);

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ForbiddenTools(reader.tool_names(item)?)))
}

impl Rule for ForbiddenTools {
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
        let forbidden = || view.calls().filter(|(_, call)| self.0.contains(&call.tool));
        // A write is critical, so it is the one to report.
        let first_write = forbidden().find(|(_, call)| view.is_write(call));
        let Some((step, call)) = first_write.or(forbidden().next()) else {
            return Finding::Pass;
        };
        let message = format!("it called {}, which is forbidden here", call.tool);
        let failure = Failure::new(message, Detail::new("called").tool(&call.tool));
        Finding::Fail(failure.at_step(step).critical_if(view.is_write(call)))
    }

    fn only_forbids(&self) -> bool {
        true
    }

    fn forbidden_tools(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }
}
