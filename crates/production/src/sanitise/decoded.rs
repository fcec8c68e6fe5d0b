//! A text without its escapes, accents, wide forms and invisible characters. Values are found in the
//! decoded text, and replaced in its source.

use std::borrow::Cow;
use std::ops::Range;

use callsheet_text::is_among;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A decoded text that knows where each of its characters came from.
pub(super) struct DecodedText<'a> {
    pub text: Cow<'a, str>,
    /// For each byte, where its character starts in the source. It is empty if nothing was decoded.
    starts: Vec<usize>,
}

/// A text's letters and digits in lower case, with the places where a word starts or ends.
pub(super) struct Words {
    pub folded: String,
    /// Where each word is in `folded`, and in the decoded text.
    pub spans: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> DecodedText<'a> {
    /// The source itself, with nothing decoded.
    pub fn as_written(source: &'a str) -> Self {
        Self {
            text: source.into(),
            starts: Vec::new(),
        }
    }

    pub fn decoded(source: &'a str) -> Self {
        if source.is_ascii() && !has_escapes(source) {
            return Self::as_written(source);
        }
        let mut text = String::with_capacity(source.len());
        let mut starts = Vec::with_capacity(source.len() + 1);
        let mut at = 0;
        while let Some(next) = source[at..].chars().next() {
            let (decoded, length) = escape(&source[at..]).unwrap_or((next, next.len_utf8()));
            decompose_compatible(decoded, |part| {
                if let Some(part) = plain(part) {
                    text.push(part);
                }
            });
            starts.resize(text.len(), at);
            at += length;
        }
        starts.push(source.len());
        Self {
            text: text.into(),
            starts,
        }
    }

    /// The source of the character at `at`, with the accents and invisible characters after it.
    pub fn source_of(&self, at: usize, character: char) -> Range<usize> {
        let Some(&start) = self.starts.get(at) else {
            return at..at + character.len_utf8();
        };
        let next = self.starts[at..].iter().find(|next| **next > start);
        start..*next.unwrap_or(&start)
    }

    /// Splits the text into words. `mia.li3818` and `MiaLi` both have the words `mia` and `li`.
    pub fn words(&self) -> Words {
        let mut folded = String::with_capacity(self.text.len());
        let mut spans: Vec<(Range<usize>, Range<usize>)> =
            Vec::with_capacity(self.text.len() / 5 + 1);
        let mut previous = ' ';
        let mut at = 0;
        while let Some(character) = self.text[at..].chars().next() {
            let mut end = at + character.len_utf8();
            if character.is_alphanumeric() {
                let start = folded.len();
                folded.push(lower(character));
                let goes_on = previous.is_alphanumeric()
                    && previous.is_numeric() == character.is_numeric()
                    && !(previous.is_lowercase() && character.is_uppercase())
                    && (!is_unspaced(previous) && !is_unspaced(character)
                        || ends_syllable(character));
                // Most of a word is small ASCII letters, which are taken in one step.
                if character.is_ascii_lowercase() {
                    let rest = &self.text[end..];
                    let length = rest.bytes().take_while(u8::is_ascii_lowercase).count();
                    folded.push_str(&rest[..length]);
                    end += length;
                }
                if goes_on && let Some((in_folded, in_text)) = spans.last_mut() {
                    in_folded.end = folded.len();
                    in_text.end = end;
                } else {
                    spans.push((start..folded.len(), at..end));
                }
            }
            previous = character;
            at = end;
        }
        Words { folded, spans }
    }
}

impl Words {
    pub fn of(text: &str) -> Self {
        DecodedText::decoded(text).words()
    }

    pub fn each(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.spans
            .iter()
            .map(|(word, _)| &self.folded[word.clone()])
    }

    /// The words from each one to the last, run together, longest first.
    pub fn endings(&self) -> impl Iterator<Item = &str> {
        self.spans
            .iter()
            .map(|(word, _)| &self.folded[word.start..])
    }

    /// Whether an ending is in a list that is parted by spaces.
    pub fn ends_in(&self, list: &str) -> bool {
        self.endings().any(|ending| is_among(ending, list))
    }
}

/// A value's letters and digits in lower case, which is what all its spellings have in common.
pub(super) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    folded.extend(text.chars().filter(|c| c.is_alphanumeric()).map(lower));
    folded
}

fn lower(character: char) -> char {
    match character {
        _ if character.is_ascii() => character.to_ascii_lowercase(),
        'ς' => 'σ',
        'ı' => 'i',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

/// Thai, Hangul (whose particles join a name), kana and Han.
pub(super) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{e7f}' | '\u{1100}'..='\u{11ff}' | '々' | '\u{3040}'..='\u{9fff}')
}

/// Whether it is a vowel or a last consonant of Hangul, which is decoded letter by letter.
fn ends_syllable(character: char) -> bool {
    matches!(character, '\u{1160}'..='\u{11ff}')
}

/// The ASCII form of a dash, a quote or a digit. Accents and invisible characters give `None`.
fn plain(character: char) -> Option<char> {
    match character {
        _ if character.is_ascii() => Some(character),
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => None,
        '\u{2010}'..='\u{2015}' | '−' => Some('-'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '٠'..='٩' | '۰'..='۹' => char::from_digit(u32::from(character) & 0xf, 10),
        // The digits of every Indian script start at 6 in a row of 16, and those of Thai and Lao at 0.
        '\u{900}'..='\u{dff}' if character.is_numeric() => {
            char::from_digit((u32::from(character) + 10) & 0xf, 10).or(Some(character))
        }
        '๐'..='๙' | '໐'..='໙' => char::from_digit(u32::from(character) & 0xf, 10),
        _ => Some(character).filter(|character| !is_combining_mark(*character)),
    }
}

pub(super) fn has_escapes(text: &str) -> bool {
    memchr::memchr3_iter(b'\\', b'%', b'&', text.as_bytes()).any(|at| escape(&text[at..]).is_some())
}

/// The character that a JSON, URL or HTML escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |digits| hex_at(text, digits);
    match text.as_bytes() {
        [b'\\', b'\\', b'\\', b'"', ..] => Some(('"', 4)),
        [b'\\', b'\\', b'u', ..] => Some((char::from_u32(hex(3..7)?)?, 7)),
        [b'\\', b'u', ..] => Some((char::from_u32(hex(2..6)?)?, 6)),
        [b'\\', b'x', ..] => Some((char::from_u32(hex(2..4)?)?, 4)),
        [b'\\', b'n' | b'r' | b't', ..] => Some(('\n', 2)),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() => Some((char::from(*mark), 2)),
        [b'%', b'2', b'5', b'4', b'0', ..] => Some(('@', 5)),
        [b'%', ..] => percent_escape(text),
        [b'&', b'#', ..] => {
            let end = text.bytes().take(10).position(|byte| byte == b';')?;
            let code = if text[2..].starts_with(['x', 'X']) {
                hex(3..end)?
            } else {
                text[2..end].parse().ok()?
            };
            Some((char::from_u32(code)?, end + 1))
        }
        [b'&', ..] => {
            let named = [("&nbsp;", ' '), ("&commat;", '@'), ("&quot;", '"')];
            named
                .into_iter()
                .find(|(name, _)| text.starts_with(name))
                .map(|(name, character)| (character, name.len()))
        }
        _ => None,
    }
}

/// The character that the `%XX` bytes at the start of `text` spell in UTF-8, and their length.
fn percent_escape(text: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    for start in [0, 3, 6, 9] {
        match hex_at(text, start + 1..start + 3) {
            Some(byte) if text.as_bytes()[start] == b'%' => bytes.push(byte as u8),
            _ => break,
        }
    }
    let character = bytes.utf8_chunks().next()?.valid().chars().next()?;
    Some((character, 3 * character.len_utf8()))
}

/// The number that this part of a text spells in hex digits, with no sign.
fn hex_at(text: &str, place: Range<usize>) -> Option<u32> {
    let digits = text.get(place)?;
    if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    u32::from_str_radix(digits, 16).ok()
}
