//! Whether a text gives a value away, even respelt: agents regroup card numbers and shorten addresses.

use std::sync::LazyLock;

use callsheet_text::Passage;
use regex::Regex;

/// What may stand between the digits of a phone, card or account number.
const SEPARATORS: &str = " -.()+/\u{a0}\u{2011}\u{2013}";
/// Fewer digits than this are an amount or a count, which is matched by value.
const FEWEST_DIGITS: usize = 6;
/// A phone number is still the same without its country code.
const TELLING_DIGITS: usize = 10;

/// "Try again in 20 minutes" does not give away a balance of 20.
static WAIT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(in|within|after|wait) (about )?\d{1,3} (second|minute|hour)s?\b").ok()
});

pub(super) struct Telling {
    passage: Passage,
    digit_runs: Vec<String>,
}

impl Telling {
    pub fn new(text: &str) -> Self {
        let runs = text
            .split(|c| !is_in_number(c))
            .filter(|run| !has_cents(run))
            .map(digits)
            .filter(|run| run.len() >= FEWEST_DIGITS);
        let waitless = WAIT
            .as_ref()
            .map_or(text.into(), |wait| wait.replace_all(text, ""));
        Self {
            passage: Passage::new(&waitless),
            digit_runs: runs.collect(),
        }
    }

    pub fn tells(&self, value: &str) -> bool {
        let number = if value.chars().all(is_in_number) {
            digits(value)
        } else {
            String::new()
        };
        let end = &number[number.len().saturating_sub(TELLING_DIGITS)..];
        // A short number could turn up inside a longer one by chance.
        let holds =
            |run: &String| *run == number || number.len() > FEWEST_DIGITS + 2 && run.contains(end);
        self.passage.mentions(value) || self.digit_runs.iter().any(holds)
    }
}

/// The value, and each part of it that is private on its own, such as an address's street and number.
pub(super) fn private_parts(value: &str) -> impl Iterator<Item = &str> {
    let is_private = |part: &&str| {
        part.contains(|c: char| c.is_ascii_digit()) && part.split_whitespace().count() > 2
    };
    std::iter::once(value).chain(value.split([',', '\n']).map(str::trim).filter(is_private))
}

fn is_in_number(c: char) -> bool {
    c.is_ascii_digit() || SEPARATORS.contains(c)
}

/// 1200.00 is not the code 120000.
fn has_cents(run: &str) -> bool {
    let number = run.trim_matches(|c: char| !c.is_ascii_digit());
    number
        .split_once('.')
        .is_some_and(|(_, fraction)| fraction.len() <= 2)
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}
