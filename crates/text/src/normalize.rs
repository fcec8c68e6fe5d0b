//! One spelling for characters that read the same.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use unicode_normalization::UnicodeNormalization;

/// NFKC with plain quotes and hyphens, and without Markdown's bold, code and escape marks.
pub(super) fn normalize(text: &str) -> String {
    let text = &*without_json_escapes(text);
    if text.is_ascii() && !text.contains(['*', '`', '\\']) {
        return text.to_owned();
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let after_digit = plain.ends_with(|c: char| c.is_ascii_digit());
        match c {
            '*' | '`' => {
                rest = rest.trim_start_matches(['*', '`']);
                // "2*3" is not 23.
                if plain.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric)
                {
                    plain.push(' ');
                }
            }
            '\\' if rest.starts_with(|c: char| c.is_ascii_punctuation()) => {}
            _ if c.is_ascii() => plain.push(c),
            '‘' | '’' | 'ʼ' | '´' => plain.push('\''),
            '“' | '”' | '„' => plain.push('"'),
            // Between two ids, as in "INV-1–INV-3", an en dash joins nothing.
            '–' if after_digit && rest.starts_with(char::is_alphabetic) => plain.push(c),
            '\u{2010}'..='\u{2013}' | '−' => plain.push('-'),
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => {}
            '\u{a0}' | '\u{2009}' | '\u{202f}' if after_digit && leading_digits(rest) == 3 => {
                plain.push(',')
            }
            // NFKC would turn these into letters and digits of the word before them.
            '™' | '℠' => plain.push(' '),
            '¹' | '²' | '³' | '⁰'..='⁹' | '¼'..='¾' if after_digit => {
                plain.extend([' ', c])
            }
            // A full-width comma ends a clause and never groups thousands.
            '，' => plain.push_str(", "),
            _ => plain.push(c),
        }
    }
    if plain.is_ascii() {
        plain
    } else {
        plain.nfkc().collect()
    }
}

/// A text that is JSON, or has a block of it, with what each escape stands for. "\\n1)" is no id "n1".
fn without_json_escapes(text: &str) -> Cow<'_, str> {
    let is_json = || {
        let mut parts = std::iter::once(text).chain(text.split("```").skip(1));
        parts
            .any(|part| serde_json::from_str::<IgnoredAny>(part.trim_start_matches("json")).is_ok())
    };
    if !text.contains('\\') || !is_json() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('"') {
        plain.push_str(&rest[..=at]);
        let mut strings = serde_json::Deserializer::from_str(&rest[at..]).into_iter::<String>();
        if let Some(Ok(string)) = strings.next() {
            plain.extend([&string, "\""]);
            rest = &rest[at + strings.byte_offset()..];
        } else {
            rest = &rest[at + 1..];
        }
    }
    plain.push_str(rest);
    Cow::Owned(plain)
}

/// The text in lower case and in one Unicode form.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    }
}

/// How many digits a text starts with.
pub(super) fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Whether `word` is in a list of words parted by spaces, whatever its case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes()
        .split(|&byte| byte == b' ')
        .any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn same_but_for_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    // Upper case, because it unites "ß" with "ss" and the two Greek sigmas.
    a.chars()
        .flat_map(char::to_uppercase)
        .eq(b.chars().flat_map(char::to_uppercase))
}
