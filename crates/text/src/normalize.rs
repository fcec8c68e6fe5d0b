//! One spelling for characters that read the same.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use unicode_normalization::UnicodeNormalization;

/// The zero of each set of decimal digits outside ASCII, in order. The other nine digits follow it.
const ZEROS: [u32; 65] = [
    0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6,
    0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50,
    0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650,
    0x116c0, 0x11730, 0x118e0, 0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50,
    0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0,
];

/// NFKC with plain digits, quotes and hyphens, and without Markdown's bold, code and escape marks.
pub(super) fn normalize(text: &str) -> String {
    let text = &*without_json_escapes(text);
    if text.is_ascii() && !text.contains(['*', '`', '\\']) {
        return text.to_owned();
    }
    let text: &str = &text.chars().map(plain_digit).collect::<String>();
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

/// The ASCII form of a digit of any script, or of an Arabic decimal or thousands mark.
fn plain_digit(c: char) -> char {
    match c {
        '\u{66b}' => '.',
        '\u{66c}' => ',',
        _ if c.is_ascii() => c,
        _ => {
            let code = u32::from(c);
            let zero = ZEROS[..ZEROS.partition_point(|&zero| zero <= code)].last();
            zero.and_then(|zero| char::from_digit(code - zero, 10))
                .unwrap_or(c)
        }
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
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let is_space = |byte: &u8| *byte == b' ';
    let Some(first) = word.first() else {
        return list.split(is_space).any(<[u8]>::is_empty);
    };
    // Every word of a text is looked up in several lists, so only the entries with its first letter are read.
    let mut starts =
        memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list);
    starts.any(|start| {
        let (before, rest) = list.split_at(start);
        before.last().is_none_or(is_space)
            && rest
                .split(is_space)
                .next()
                .is_some_and(|entry| entry.eq_ignore_ascii_case(word))
    })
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
