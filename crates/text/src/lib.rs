//! How replies are read: the words and values they mention, their stance, and what they made up.

mod ambiguity;
pub mod calendar;
mod dates;
pub mod dedup;
mod figures;
mod grounding;
mod marking;
mod measures;
mod normalize;
mod numerals;
mod passage;
mod phrases;
mod qualifiers;
mod quantities;
mod reasoning;
pub mod search;
mod shape;
mod slug;
mod splitting;
mod token;
mod tokenized;
mod tokenizer;
mod words;
mod yes_no;

pub use ambiguity::ambiguity;
pub use grounding::{Sources, ungrounded};
pub use marking::marked;
pub use normalize::{folded, is_among};
pub use passage::Passage;
pub use phrases::{Phrases, Stance};
pub use reasoning::without_reasoning;
pub use shape::{is_bare_value, json_in};
pub use slug::slug;
pub use splitting::split_into_passages;
pub use words::{each_word, words};
pub use yes_no::{bare_yes_or_no, yes_or_no};
