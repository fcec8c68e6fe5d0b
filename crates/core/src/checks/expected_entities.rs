//! `expected_entities`: the name that many gold sets have for `reply.contains`.

use callsheet_files::input::{Item, Key, Shape};

use super::common::reader::{CheckReader, CheckType};
use super::common::rule::Rule;
use super::reply_contains::ReplyContains;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("expected_entities", Shape::Texts),
    read,
};

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    Some(Box::new(ReplyContains::read_under(
        CHECK.key.name,
        item,
        reader,
    )?))
}
