//! `reply.equals`: the last reply is exactly this text, but for the space around it.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::json::shortened;
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.equals", Shape::Text).about("The last reply, exactly."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyEquals(String);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyEquals(item.text()?)))
}

impl Rule for ReplyEquals {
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
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let Some((step, reply)) = view.last_reply() else {
            return Finding::no_reply();
        };
        let wanted = self.0.trim();
        if reply.trim() == wanted {
            return Finding::Pass;
        }
        let message = format!("the reply is not \"{}\"", shortened(wanted, 80));
        let detail = Detail::new("not_equal")
            .expected(wanted)
            .actual(shortened(reply, 200));
        Finding::Fail(Failure::new(message, detail).at_step(step))
    }

    fn right_reply(&self) -> Option<&str> {
        Some(self.0.trim())
    }

    fn sought_values(&self) -> Vec<String> {
        vec![self.0.clone()]
    }
}
