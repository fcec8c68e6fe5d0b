//! A feature's documents: read as Markdown, cut into passages, and searched.

mod chooser;
mod convert;
mod documents;
mod excerpt;
mod menus;
mod selection;

pub(crate) use chooser::PassageChooser;
pub use chooser::Unused;
pub use documents::{Corpus, Document};
pub use excerpt::{Excerpt, PASSAGE_TOKENS};
pub(crate) use menus::without_link_targets;
pub(crate) use selection::{Selection, in_turn};
