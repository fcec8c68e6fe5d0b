//! Ordinal numbers, in figures or in English words.

use super::normalize::{is_among, leading_digits};
use super::token::TokenKind;
use super::tokenized::Tokenized;

const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";

/// The value of a word such as "third".
pub(super) fn spelled_ordinal(word: &str) -> Option<u32> {
    if word.eq_ignore_ascii_case("thirtieth") {
        return Some(30);
    }
    let place = ORDINALS
        .split(' ')
        .position(|name| name.eq_ignore_ascii_case(word))?;
    Some(place as u32 + 1)
}

/// The value of a token such as "2nd", "second" or "twenty-second".
pub(super) fn ordinal(text: &Tokenized, at: usize) -> Option<u32> {
    let word = text.word(at);
    match text.tokens.get(at)?.kind {
        TokenKind::Ordinal => match word.split_once(['-', ' ']) {
            Some((tens, units)) => {
                let tens = if tens.eq_ignore_ascii_case("twenty") {
                    20
                } else {
                    30
                };
                Some(tens + spelled_ordinal(units)?)
            }
            None => word[..leading_digits(word)].parse().ok(),
        },
        // "One second" is a time, and "a third" a share.
        TokenKind::Word if is_among(text.previous_word(at), "a per one 1") => None,
        TokenKind::Word => spelled_ordinal(word),
        _ => None,
    }
}
