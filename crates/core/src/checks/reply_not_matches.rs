//! `reply.not_matches`: none of these regular expressions matches any reply, in any letter case.

use callsheet_files::input::{Item, Key, Shape};
use regex::Regex;
use serde_json::Value;

use super::common::finding::{Failure, Finding};
use super::common::reader::{CheckReader, CheckType};
use super::common::replies::{lacks_reply, last_key, replies_to_read};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use super::reply_matches::read_patterns;
use crate::dimension::Dimension;
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("reply.not_matches", Shape::Texts)
        .about("Regular expressions that no reply may match."),
    read,
};

#[derive(Debug, Clone)]
pub struct ReplyNotMatches {
    patterns: Vec<Regex>,
    last_only: bool,
}

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyNotMatches {
        patterns: read_patterns(item)?,
        last_only: reader.last_reply_only,
    }))
}

impl Rule for ReplyNotMatches {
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
        for (step, text) in replies_to_read(view, self.last_only).into_iter().rev() {
            if let Some(pattern) = self.patterns.iter().find(|pattern| pattern.is_match(text)) {
                let message = format!("the reply matches /{pattern}/");
                let detail = Detail::new("matched").actual(pattern.as_str());
                return Finding::Fail(Failure::new(message, detail).at_step(step));
            }
        }
        Finding::Pass
    }

    fn other_keys(&self) -> Vec<(&'static str, Value)> {
        last_key(self.last_only)
    }
}
