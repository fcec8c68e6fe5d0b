//! `key_facts`: the facts that a right reply holds. It makes one rule with the case's `expected_answer`.

use callsheet_files::input::{Item, Key, Shape};

use super::common::reader::{CheckReader, CheckType, non_empty};
use super::common::replies::check_unambiguous;
use super::common::rule::Rule;
use super::expected_answer::ExpectedAnswer;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("key_facts", Shape::Texts),
    read,
};

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    let key_facts = non_empty(item.names())?;
    for fact in &key_facts {
        check_unambiguous(item, fact);
    }
    Some(Box::new(ExpectedAnswer {
        answer: reader.other_keys().text("expected_answer"),
        key_facts,
        describes_stance: false,
    }))
}
