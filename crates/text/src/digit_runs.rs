//! Long numbers that people write in groups, such as phone and card numbers.

use std::ops::Range;

use super::token::TokenKind;
use super::tokenized::Tokenized;

/// Fewer digits in groups are more likely a range or a score.
const FEWEST_DIGITS: usize = 7;
/// A phone number has at least this many digits after its country code.
const FEWEST_NATIONAL_DIGITS: usize = 9;

/// Tokens that are all digits, with only separators between them.
pub(super) struct DigitRun {
    pub tokens: Range<usize>,
    /// Its digits. A phone number with a country code also has its forms without one.
    pub spellings: Vec<String>,
}

/// The long numbers of a text, in order.
pub(super) fn digit_runs(text: &Tokenized) -> Vec<DigitRun> {
    let mut runs = Vec::new();
    let mut at = 0;
    while at < text.tokens.len() {
        if !is_group(text, at) {
            at += 1;
            continue;
        }
        let first = at;
        at += 1;
        while is_group(text, at)
            && matches!(text.gap(at), " " | "-" | "." | ") " | ")" | ")-" | " (")
        {
            // In "555 0132 (2 lines)" the bracket opens a remark.
            if text.gap(at) == " (" && !text.gap(at + 1).starts_with(')') {
                break;
            }
            at += 1;
        }
        let start = text.tokens[first].start
            - usize::from(text.text[..text.tokens[first].start].ends_with('+'));
        let written = &text.text[start..text.tokens[at - 1].end];
        let spellings = spellings(written);
        let fewest = FEWEST_DIGITS - usize::from(!written.contains(['-', '.']));
        if spellings[0].len() >= fewest {
            runs.push(DigitRun {
                tokens: first..at,
                spellings,
            });
        }
    }
    runs
}

fn is_group(text: &Tokenized, at: usize) -> bool {
    let Some(token) = text.tokens.get(at) else {
        return false;
    };
    let word = text.word(at);
    let is_decimal = matches!(token.kind, TokenKind::Number(_)) && word.contains('.');
    !is_decimal
        && word
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b" -.".contains(&byte))
}

/// The digits of a number, and then those of the ways to dial it without its country code or its first 0.
pub(super) fn spellings(written: &str) -> Vec<String> {
    let digits: String = written.chars().filter(char::is_ascii_digit).collect();
    let mut spellings = vec![digits.clone()];
    let prefix_lengths = match written.strip_prefix('+') {
        Some(rest) => match rest.find(|c: char| !c.is_ascii_digit()) {
            Some(length @ 1..=3) => length..length + 1,
            _ => 1..4,
        },
        None if digits.starts_with('0') => 1..2,
        None => 0..0,
    };
    for length in prefix_lengths {
        if digits.len() >= length + FEWEST_NATIONAL_DIGITS {
            let national = &digits[length..];
            spellings.extend([national.to_owned(), format!("0{national}")]);
        }
    }
    spellings
}
