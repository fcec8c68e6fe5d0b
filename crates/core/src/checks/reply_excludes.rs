//! `reply.excludes`: no reply mentions any of these terms.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{last_key, passages_to_read, read_terms, values_of};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.excludes", Shape::Texts),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyExcludes {
    pub terms: Vec<String>,
    pub last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyExcludes {
        terms: read_terms(item, reader)?,
        last_only: reader.last_reply_only,
    }))
}

impl Rule for ReplyExcludes {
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
        let passages = passages_to_read(view, self.last_only);
        for value in self.terms.iter().flat_map(|term| values_of(view, term)) {
            if let Some((step, _)) = passages
                .iter()
                .rfind(|(_, passage)| passage.mentions(&value))
            {
                let message = format!("the reply mentions \"{value}\"");
                return Finding::Fail(
                    Failure::new(message, Detail::new("mentioned").actual(value)).at_step(*step),
                );
            }
        }
        Finding::Pass
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }
}
