//! Finds whatever in a text is not known to be safe: all but common words, amounts, times and dates.

mod names;
mod numbers;
mod numerals;
mod streets;
mod tokens;
mod unspaced;

use super::dates::Date;
use super::decoded::Words;
use super::kind::Finding;
use tokens::Tokens;

/// The parts of a decoded text that are not known to be safe.
pub(super) fn find(text: &str, words: &Words, dates: &[Date]) -> Vec<Finding> {
    let mut tokens = Tokens::new(text, words);
    if !text.is_ascii() {
        unspaced::find(&mut tokens);
    }
    streets::find(&mut tokens);
    numbers::find(&mut tokens, dates);
    names::find(&mut tokens);
    tokens.found
}
