//! Reads users' files: YAML, JSON, JSON Lines, CSV and Excel.
//!
//! Every format becomes the same tree of nodes that know their line. A scalar keeps the text that
//! was typed until a reader says what it wants, which is how the id `007` and the answer `1.10`
//! survive. Readers note a problem and go on, so that one pass reports them all.

mod cell_list;
mod commas;
mod documents;
mod fields;
mod file;
mod folder;
mod item;
pub mod json;
mod keys;
mod lost_text;
mod node;
mod place;
mod problem;
mod source;
mod table;
mod typos;
mod workbook;
mod yaml;

pub use documents::{
    Edit, read_document, read_edited_document, read_export, read_records, read_value, yaml_value,
};
pub use fields::{Fields, Hints};
pub use file::{MAX_FILE_BYTES, extension, read_bytes, read_text};
pub use folder::{files_below, name_below};
pub use item::Item;
pub use keys::{Key, Keys, Shape, key_names, same_name};
pub use node::MAX_DEPTH;
pub use place::Place;
pub use problem::{Problem, Problems, suggestion};
pub use table::Header;
