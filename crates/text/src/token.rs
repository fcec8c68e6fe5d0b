//! Splits normalised text into words, ids and numbers. Punctuation yields no token.

use unicode_normalization::char::is_combining_mark;

use super::normalize::{is_among, leading_digits};
use super::numerals;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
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

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    /// A currency sign or '%' on a number; 'a' or 'p' on a time.
    pub unit: Option<char>,
}

impl Token {
    pub fn is_money(&self) -> bool {
        self.unit.is_some_and(numerals::is_currency)
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 5 + 1);
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = if c.is_ascii_digit() || starts_fraction(text, at) {
            if let Some(length) = list_marker(text, at) {
                at += length;
                continue;
            }
            numerals::read(text, at)
        } else if is_unspaced(c) {
            (Kind::Word, c.len_utf8())
        } else if c.is_alphanumeric() {
            word_or_id(rest)
        } else {
            at += c.len_utf8();
            continue;
        };
        let mut token = Token {
            kind,
            start: at,
            end: at + length,
            unit: None,
        };
        if matches!(kind, Kind::Number(_)) {
            numerals::take_signs(
                text,
                tokens.last().map_or(0, |last: &Token| last.end),
                &mut token,
            );
        }
        at = token.end;
        tokens.push(token);
    }
    tokens
}

fn starts_fraction(text: &str, at: usize) -> bool {
    text[at..]
        .strip_prefix('.')
        .is_some_and(|rest| leading_digits(rest) > 0)
        && (at == 0 || text[..at].ends_with([' ', '$']))
}

/// The length of the "4." that numbers a list item. It says nothing, so it is no token.
fn list_marker(text: &str, at: usize) -> Option<usize> {
    let digits = leading_digits(&text[at..]);
    let item = text[at + digits..]
        .strip_prefix(['.', ')'])?
        .strip_prefix([' ', '\t'])?;
    let before = text[..at].trim_end_matches([' ', '\t', '#', '>', '(']);
    let opens_line = before.is_empty() || before.ends_with('\n');
    let has_text = item
        .trim_start_matches(' ')
        .starts_with(|c: char| !c.is_whitespace());
    (digits <= 2 && opens_line && has_text).then_some(digits + 1)
}

fn word_or_id(rest: &str) -> (Kind, usize) {
    let letters = rest
        .find(|c: char| !is_word_char(c) || c.is_ascii_digit())
        .unwrap_or(rest.len());
    let (word, after) = rest.split_at(letters);
    if word.len() == 1 && (after.starts_with("++") || after.starts_with("# ") || after == "#") {
        return (
            Kind::Word,
            rest.len() - after.trim_start_matches(['+', '#']).len(),
        );
    }
    let digits = leading_digits(after);
    let is_version = word.eq_ignore_ascii_case("v")
        && after[digits..]
            .strip_prefix('.')
            .is_some_and(|minor| leading_digits(minor) > 0);
    if digits > 0 && (is_version || is_among(word, "usd eur gbp")) {
        return (Kind::Word, letters);
    }
    let run = run_length(rest);
    if rest[letters..run].contains(|c: char| c.is_ascii_digit()) {
        (Kind::Id, run)
    } else {
        (Kind::Word, letters)
    }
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
