//! `reply.matches`: each of these regular expressions matches some reply, in any letter case.

use callsheet_files::input::{Item, Key, Shape};
use regex::Regex;
use serde_json::Value;

use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType, non_empty};
use super::common::replies::{lacks_reply, last_key, replies_to_read};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::matcher::read_regex;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.matches", Shape::Texts).about("Regular expressions."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyMatches {
    patterns: Vec<Regex>,
    last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyMatches {
        patterns: read_patterns(item)?,
        last_only: reader.last_reply_only,
    }))
}

pub(super) fn read_patterns(item: Item) -> Option<Vec<Regex>> {
    // A table's cell such as `[0-9]+` is one pattern, although it starts like a list.
    let is_one_pattern = item.scalar().is_some_and(|text| !text.starts_with("[\""));
    let items = if is_one_pattern {
        vec![item]
    } else {
        item.list()
    };
    let patterns = items
        .into_iter()
        .filter_map(|item| read_regex(item, true))
        .collect();
    non_empty(patterns)
}

impl Rule for ReplyMatches {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        self.patterns.iter().map(Regex::as_str).collect()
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
        let replies = replies_to_read(view, self.last_only);
        let mut mismatches = Vec::new();
        for pattern in &self.patterns {
            if !replies.iter().any(|(_, text)| pattern.is_match(text)) {
                let detail = Detail::new("not_matched").expected(pattern.as_str());
                mismatches.push(Mismatch::new(
                    format!("the reply does not match /{pattern}/"),
                    detail,
                ));
            }
        }
        Finding::from_mismatches(mismatches, view.last_reply_step(), false)
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }
}
