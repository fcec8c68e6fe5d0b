//! Splits normalised text into words, ids and numbers. Punctuation yields no token.

use super::currencies::is_currency_code;
use super::normalize::leading_digits;
use super::numerals;
use super::token::{Token, TokenKind, is_unspaced, is_word_char, run_length};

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
            (TokenKind::Word, c.len_utf8())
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
            currency: None,
        };
        if matches!(kind, TokenKind::Number(_)) {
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

/// Whether a number such as ".5" starts here.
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

/// The kind and the length of a token that starts with a letter. "C++" and "C#" are one word each,
/// and the number in "v1.2" or "USD50" is left for the next token.
fn word_or_id(rest: &str) -> (TokenKind, usize) {
    let letters = rest
        .find(|c: char| !is_word_char(c) || c.is_ascii_digit())
        .unwrap_or(rest.len());
    let (word, after) = rest.split_at(letters);
    if word.len() == 1 && (after.starts_with("++") || after.starts_with("# ") || after == "#") {
        return (
            TokenKind::Word,
            rest.len() - after.trim_start_matches(['+', '#']).len(),
        );
    }
    let digits = leading_digits(after);
    let is_version = word.eq_ignore_ascii_case("v")
        && after[digits..]
            .strip_prefix('.')
            .is_some_and(|minor| leading_digits(minor) > 0);
    // "KES4X7" is a booking code, and "CHF1.2k" an amount.
    let is_amount = || {
        let tail = after[digits..].trim_start_matches(['k', 'K']);
        !tail.starts_with(char::is_alphanumeric)
            && !after.starts_with('0')
            && is_currency_code(word)
    };
    if digits > 0 && (is_version || is_amount()) {
        return (TokenKind::Word, letters);
    }
    let run = run_length(rest);
    if rest[letters..run].contains(|c: char| c.is_ascii_digit()) {
        (TokenKind::Id, run)
    } else {
        (TokenKind::Word, letters)
    }
}
