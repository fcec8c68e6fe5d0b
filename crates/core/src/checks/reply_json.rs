//! `reply.json`: the last reply is JSON that fits a matcher.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::json::for_each_leaf;
use callsheet_files::output::inline_yaml;
use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::check_json;
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::matcher::{Arguments, Matcher};
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.json", Shape::Any).about("A matcher of the last reply's JSON."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyJson(pub Matcher);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyJson(Matcher::read(item, Arguments::None))))
}

impl Rule for ReplyJson {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::StructuredOutput
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        check_json(view, |value| self.mismatch(view, value))
    }

    fn sought_values(&self) -> Vec<String> {
        let mut values = Vec::new();
        for_each_leaf(self.0.pattern(), &mut |_, leaf| {
            values.push(leaf.into_owned())
        });
        values
    }
}

impl ReplyJson {
    fn mismatch(&self, view: &TrialView, value: &Value) -> Option<Mismatch> {
        if self.0.matches(value, view.bindings()) {
            return None;
        }
        let mut messages = Vec::new();
        let mut details = Vec::new();
        for (field, wanted) in self.0.mismatches(value, view.bindings()) {
            messages.push(format!("{field} is not {}", inline_yaml(wanted)));
            let detail = |cause| Detail::new(cause).field(field).expected(wanted.clone());
            details.push(match value.get(field) {
                Some(found) => detail("wrong_value").actual(found.clone()),
                None => detail("missing_value"),
            });
        }
        if messages.is_empty() {
            // The matcher is not a map, so no one field is to blame.
            let wanted = self.0.pattern();
            let detail = Detail::new("wrong_value")
                .expected(wanted.clone())
                .actual(value.clone());
            return Some(Mismatch::new(
                format!("expected {}", inline_yaml(wanted)),
                detail,
            ));
        }
        Some(Mismatch {
            message: listed(messages, ", "),
            details,
        })
    }
}
