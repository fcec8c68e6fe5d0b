//! What a token is, and which characters belong to one.

use unicode_normalization::char::is_combining_mark;

use super::normalize::leading_digits;

/// What a token stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Word,
    /// Has digits, but is no quantity: "INV-1", "007", "1.2.3", "2026-03-03".
    Id,
    Number(f64),
    Ordinal,
    /// Seconds since midnight.
    Time(u32),
    /// A word that its neighbour has taken as its unit: "USD", "percent", "pm".
    Unit,
}

/// A word, an id or a number, with its place in the text in bytes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// A currency sign or '%' on a number; 'a' or 'p' on a time. A currency that a word names has '¤'.
    pub unit: Option<char>,
    /// How its currency is spelled: "$", "KES" or "euros".
    pub currency: Option<&'static str>,
}

impl Token {
    pub fn is_money(&self) -> bool {
        self.unit.is_some_and(is_currency)
    }
}

pub(super) fn is_currency(c: char) -> bool {
    matches!(c, '$' | '€' | '£' | '¥' | '₹' | '₩' | '₦' | '₪' | '¤')
}

/// The length of the letters and digits that '-', '_' and a '.' between digits hold together.
pub(super) fn run_length(text: &str) -> usize {
    // More than any id has; keeps an endless chain of hyphens from being rescanned at each word.
    const MOST_JOINTS: usize = 16;
    let mut joints = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| !is_word_char(c)) {
        let after = &text[at + c.len_utf8()..];
        let joins = match c {
            '-' | '_' => after.starts_with(is_word_char),
            '.' => {
                leading_digits(after) > 0 && (at == 0 || text.as_bytes()[at - 1].is_ascii_digit())
            }
            _ => false,
        };
        joints += 1;
        if !joins || joints > MOST_JOINTS {
            return at;
        }
    }
    text.len()
}

/// Whether a character can be part of a word, in a script that puts spaces between words.
pub(super) fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
}

/// Scripts in which no space marks where a word ends, so that each character is a token. Korean is
/// here because its particles attach to the word.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{109f}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3041}'..='\u{30ff}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
    )
}
