//! `reply.schema`: the last reply is JSON that fits a JSON Schema.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::check_json;
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::json_schema::Schema;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.schema", Shape::OBJECT).about("A JSON Schema of the last reply."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplySchema(Schema);

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplySchema(Schema::read(item)?)))
}

impl Rule for ReplySchema {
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
        check_json(view, |value| {
            let cause = self.0.check(value).err()?;
            Some(Mismatch::new(
                cause,
                Detail::new("breaks_schema").actual(value.clone()),
            ))
        })
    }
}
