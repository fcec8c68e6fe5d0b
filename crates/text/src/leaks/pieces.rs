//! Cuts a text into runs of letters and runs of digits, so that a value is found however it is grouped.

use crate::normalize::is_among;
use crate::token::{is_unspaced, is_word_char};

/// Words of an address, each with its short form. Those that name a kind of street come first.
const ADDRESS_WORDS: [(&str, &str); 27] = [
    ("street", "st"),
    ("str", "st"),
    ("avenue", "ave"),
    ("av", "ave"),
    ("road", "rd"),
    ("lane", "ln"),
    ("drive", "dr"),
    ("boulevard", "blvd"),
    ("court", "ct"),
    ("place", "pl"),
    ("square", "sq"),
    ("terrace", "ter"),
    ("highway", "hwy"),
    ("parkway", "pkwy"),
    ("circle", "cir"),
    ("crescent", "cres"),
    ("apartment", "apt"),
    ("suite", "ste"),
    ("saint", "st"),
    ("north", "n"),
    ("south", "s"),
    ("east", "e"),
    ("west", "w"),
    ("northeast", "ne"),
    ("northwest", "nw"),
    ("southeast", "se"),
    ("southwest", "sw"),
];
const KINDS_OF_STREET: usize = 16;

pub(super) fn is_kind_of_street(word: &str) -> bool {
    ADDRESS_WORDS[..KINDS_OF_STREET]
        .iter()
        .any(|(long, short)| is_among(word, long) || is_among(word, short))
}

/// A run of letters, or of digits.
pub(super) struct Piece<'a> {
    pub written: &'a str,
    /// What stands between it and the piece before.
    pub gap: &'a str,
    /// What it adds to a value's key: lower case, with a word of an address shortened. Cents are ".5", or nothing.
    pub key: String,
    pub is_digits: bool,
    pub is_cents: bool,
}

pub(super) fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(|c| is_word_char(c) || is_unspaced(c)) {
        let (gap, from) = rest.split_at(start);
        let is_digits = from.starts_with(|c: char| c.is_ascii_digit());
        let length = match from.chars().next() {
            Some(c) if is_unspaced(c) => c.len_utf8(),
            _ => from
                .find(|c: char| !is_word_char(c) || c.is_ascii_digit() != is_digits)
                .unwrap_or(from.len()),
        };
        let (written, after) = from.split_at(length);
        let mut key = written.to_lowercase();
        if let Some((_, short)) = ADDRESS_WORDS.iter().find(|(long, _)| *long == key) {
            key = (*short).to_owned();
        } else if let Some(name) = key
            .strip_suffix("straße")
            .or_else(|| key.strip_suffix("strasse"))
        {
            key = format!("{name}str");
        }
        pieces.push(Piece {
            written,
            gap,
            key,
            is_digits,
            is_cents: false,
        });
        rest = after;
    }
    for at in 1..pieces.len() {
        if is_cents(&pieces, at) {
            let piece = &mut pieces[at];
            piece.is_cents = true;
            piece.key = format!(".{}", piece.written)
                .trim_end_matches(['0', '.'])
                .to_owned();
        }
    }
    pieces
}

/// The end of "1200.50" is cents, but not that of the phone number "06.12.34.56.78".
fn is_cents(pieces: &[Piece], at: usize) -> bool {
    let mark = pieces[at].gap;
    let is_joined = |at: usize| joins_digits(pieces, at) && pieces[at].gap == mark;
    matches!(mark, "." | ",")
        && pieces[at].written.len() <= 2
        && is_joined(at)
        && !is_joined(at - 1)
        && !is_joined(at + 1)
}

/// Whether this piece and the one before are both digits.
pub(super) fn joins_digits(pieces: &[Piece], at: usize) -> bool {
    at > 0 && at < pieces.len() && pieces[at].is_digits && pieces[at - 1].is_digits
}

/// Whether one value may run on from the piece before into this one.
pub(super) fn runs_on(pieces: &[Piece], at: usize) -> bool {
    let (previous, piece) = (&pieces[at - 1], &pieces[at]);
    let gap = piece.gap;
    // It is being spelled out: "4, 8, 2, 1".
    if previous.written.len() == 1 && piece.written.len() == 1 && gap.len() <= 3 {
        return true;
    }
    if joins_digits(pieces, at) {
        let is_separator = |c: char| " -.,()/_'+·•\n".contains(c);
        return gap.chars().count() <= 3
            && gap.chars().all(is_separator)
            && !gap.contains(". ")
            && gap != ", ";
    }
    let is_abbreviation = (previous.written.len() <= 4
        && previous.written.starts_with(char::is_uppercase))
        || previous.key.ends_with("str");
    let ends_sentence = gap.starts_with(['.', '!', '?']) && gap.ends_with(char::is_whitespace);
    !gap.contains('|') && (is_abbreviation || !ends_sentence)
}
