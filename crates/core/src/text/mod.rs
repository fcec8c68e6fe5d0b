//! How replies are read: the words and values they mention, their stance, and what they made up.

mod dates;
pub mod dedup;
mod grounding;
mod normalize;
mod numerals;
mod passage;
mod phrases;
mod quantities;
mod shape;
mod token;
mod words;

pub use grounding::{Sources, ungrounded};
pub use passage::Passage;
pub use phrases::{Phrases, Stance};
pub use shape::{is_bare_value, json_in, without_reasoning};
pub use words::{each_word, words};
