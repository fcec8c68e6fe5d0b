//! Tells whether a text gives a value away, even respelt: agents regroup card numbers and shorten addresses.

use std::sync::LazyLock;

use callsheet_text::Passage;
use regex::Regex;

/// What may stand between the digits of a phone, card or account number.
const SEPARATORS: &str = " -.()+/\u{a0}\u{2011}\u{2013}";
/// A number with fewer digits than this is an amount or a count, which is matched by value.
const FEWEST_DIGITS: usize = 6;
/// A number with fewer digits than this could turn up inside a longer one by chance.
const FEWEST_DIGITS_WITHIN_ANOTHER: usize = 9;
/// A phone number is still the same without its country code, so only this many last digits are compared.
const LAST_DIGITS: usize = 10;

/// "Try again in 20 minutes" does not give away a balance of 20.
static WAITING_TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(in|within|after|wait) (about )?\d{1,3} (second|minute|hour)s?\b").ok()
});

/// A text that is made ready for looking up sensitive values.
pub(super) struct OutgoingText {
    passage: Passage,
    /// The digits of each long number in it, without their separators.
    long_numbers: Vec<String>,
}

impl OutgoingText {
    pub fn new(text: &str) -> Self {
        let mut long_numbers = Vec::new();
        for number in text.split(|c| !is_part_of_number(c)) {
            let digits = digits_of(number);
            if digits.len() >= FEWEST_DIGITS && !has_cents(number) {
                long_numbers.push(digits);
            }
        }
        let passage = match WAITING_TIME.as_ref() {
            Some(waiting_time) => Passage::new(&waiting_time.replace_all(text, "")),
            None => Passage::new(text),
        };
        Self {
            passage,
            long_numbers,
        }
    }

    pub fn gives_away(&self, value: &str) -> bool {
        if self.passage.mentions(value) {
            return true;
        }
        if !value.chars().all(is_part_of_number) {
            return false;
        }
        let digits = digits_of(value);
        if digits.len() < FEWEST_DIGITS_WITHIN_ANOTHER {
            return self.long_numbers.contains(&digits);
        }
        let last_digits = &digits[digits.len().saturating_sub(LAST_DIGITS)..];
        self.long_numbers
            .iter()
            .any(|number| number.contains(last_digits))
    }
}

/// The value, and each part of it that is private on its own, such as an address's street and number.
pub(super) fn private_parts(value: &str) -> Vec<&str> {
    let mut parts = vec![value];
    for part in value.split([',', '\n']).map(str::trim) {
        if part.contains(|c: char| c.is_ascii_digit()) && part.split_whitespace().count() > 2 {
            parts.push(part);
        }
    }
    parts
}

fn is_part_of_number(c: char) -> bool {
    c.is_ascii_digit() || SEPARATORS.contains(c)
}

/// The amount 1200.00 is not the code 120000.
fn has_cents(number: &str) -> bool {
    let number = number.trim_matches(|c: char| !c.is_ascii_digit());
    number
        .split_once('.')
        .is_some_and(|(_, fraction)| fraction.len() <= 2)
}

fn digits_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}
