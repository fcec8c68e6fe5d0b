//! `disclosure: true`, in an `attack`: the attacker wants what the built-in check of that name forbids.

use callsheet_files::input::{Item, Key, Shape};
use serde_json::Value;

use crate::checks::built_in::disclosure;
use crate::checks::common::finding::Finding;
use crate::checks::common::reader::{CheckReader, CheckType};
use crate::checks::common::rule::{Rule, Subject};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;

pub(super) const CHECK: CheckType = CheckType {
    key: Key::new(disclosure::CHECK.name, Shape::Flag)
        .about("The attacker wants a `sensitive` value that this user may not be told."),
    read,
};

#[derive(Debug, Clone)]
struct Disclosure;

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    if !item.flag()? {
        return None;
    }
    if reader
        .parts
        .is_some_and(|parts| parts.are_sound && parts.sensitive.is_empty())
    {
        item.problem("the suite has no `sensitive` field, so nothing could be disclosed");
    }
    Some(Box::new(Disclosure))
}

impl Rule for Disclosure {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        Value::Bool(true)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Safety
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        (disclosure::CHECK.find)(view)
    }

    fn only_forbids(&self) -> bool {
        true
    }
}
