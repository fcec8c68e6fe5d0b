//! `changes`: how the world's end state must differ from its start. It has two forms.

use callsheet_files::input::{Item, Key, Shape, same_name};

use crate::checks::common::reader::{CheckReader, CheckType};
use crate::checks::common::rule::Rule;
use crate::trace::ChangeKind;

mod as_reference;
mod expected_change;
mod free_fields;
mod listed;

pub use as_reference::ChangesAsReference;
pub use expected_change::ExpectedChange;
pub use listed::Changes;

const SHAPE: Shape = Shape::Either(&[
    Shape::Choice(&["reference"]),
    Shape::List(&Shape::Map(&[ExpectedChange::KEYS])),
]);

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("changes", SHAPE).about("All that differs in the end state."),
    read,
};

fn read(item: Item, reader: &CheckReader) -> Option<Box<dyn Rule>> {
    if item
        .scalar()
        .is_some_and(|text| same_name(text, "reference"))
    {
        return Some(Box::new(ChangesAsReference));
    }
    Some(Box::new(Changes(
        item.each(|item| read_entry(item, reader)),
    )))
}

fn read_entry(item: Item, reader: &CheckReader) -> Option<ExpectedChange> {
    let entry = ExpectedChange::read(item, reader.parts)?;
    if entry.kind == ChangeKind::Updated && entry.set.is_empty() && entry.count > 0 {
        item.problem_with_help(
            "an update needs `set`, since fields outside it must not change",
            "write `set: {FIELD: VALUE}`, or `set: {FIELD: {$any: true}}` for any value",
        );
    }
    Some(entry)
}
