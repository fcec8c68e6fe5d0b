//! `reply.contains_any`: at least one of these terms is mentioned in some reply.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{lacks_reply, last_key, passages_to_read, read_terms, values_of};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.contains_any", Shape::Texts).about("As `contains`, but one is enough."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyContainsAny {
    terms: Vec<String>,
    last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyContainsAny {
        terms: read_terms(item, reader)?,
        last_only: reader.last_reply_only,
    }))
}

impl Rule for ReplyContainsAny {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self.terms)
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if lacks_reply(view, self.last_only) {
            return Finding::no_reply();
        }
        let passages = passages_to_read(view, self.last_only);
        for value in self.terms.iter().flat_map(|term| values_of(view, term)) {
            if passages.iter().any(|(_, passage)| passage.mentions(&value)) {
                return Finding::Pass;
            }
        }
        let quoted = self.terms.iter().map(|term| format!("\"{term}\""));
        let message = format!("the reply mentions none of {}", listed(quoted, ", "));
        let detail = Detail::new("none_mentioned").expected(self.value());
        Finding::Fail(Failure::new(message, detail).at_step(view.last_reply_step()))
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }
}
