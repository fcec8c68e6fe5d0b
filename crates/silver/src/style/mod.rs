//! Measures how a set of cases is written, so that a batch can follow gold and be shown beside it.

mod form;
mod language;
mod measure;
mod sample;

pub(crate) use form::Form;
pub(crate) use language::languages;
pub use measure::{Likeness, Style};
pub(crate) use sample::{
    FEWEST_TO_FOLLOW, Sample, ends_in_mark, gold_to_follow, starts_with_capital, word_count,
};
