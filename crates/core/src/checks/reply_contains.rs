//! `reply.contains`: each of these terms is mentioned in some reply.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::{Value, json};

use super::common::finding::Finding;
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{last_key, mentions_all, read_terms};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.contains", Shape::Texts).about("Whole words, and numbers by value."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyContains {
    /// `expected_entities` is the same check under another key.
    key: &'static str,
    pub terms: Vec<String>,
    pub last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyContains::read_under(
        CHECK.key.name,
        item,
        reader,
    )?))
}

impl ReplyContains {
    pub fn new(terms: Vec<String>) -> Self {
        Self {
            key: CHECK.key.name,
            terms,
            last_only: false,
        }
    }

    pub(super) fn read_under(key: &'static str, item: Item, reader: &CheckReader) -> Option<Self> {
        Some(Self {
            key,
            terms: read_terms(item, reader)?,
            last_only: reader.last_reply_only,
        })
    }
}

impl Rule for ReplyContains {
    fn key(&self) -> &'static str {
        self.key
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
        mentions_all(view, &self.terms, self.last_only)
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }

    fn sought_values(&self) -> Vec<String> {
        self.terms.clone()
    }
}
