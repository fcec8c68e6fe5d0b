//! `changes`: how the world's end state must differ from its start. It has two forms.

use callsheet_files::input::{Item, Key, Shape, same_name};

use crate::checks::common::reader::{CheckReader, CheckType};
use crate::checks::common::rule::Rule;

mod as_reference;
mod expected_change;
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
        item.each(|item| ExpectedChange::read(item, reader.parts)),
    )))
}
