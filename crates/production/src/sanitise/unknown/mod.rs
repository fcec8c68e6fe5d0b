//! Finds whatever in a text is not known to be safe: all but common words, amounts, times and dates.

mod cues;
mod names;
mod numbers;
mod numerals;
mod rarer;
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
        cues::find(&mut tokens);
        unspaced::find(&mut tokens);
    }
    rarer::recognise(&mut tokens);
    streets::find(&mut tokens);
    numbers::find(&mut tokens, dates);
    names::find(&mut tokens);
    streets::find_house_numbers(&mut tokens);
    tokens.found
}
