//! Stand-ins: for each letter and digit of a value, another.
//!
//! They are drawn from a keyed hash of the value, so one value always gets the same one with no table to
//! keep, and without the key a guess at the real value cannot be checked.

use callsheet_files::digest::Digest;

use super::checksums::{is_iban, is_luhn};
use super::dates::{self, Day};
use super::decoded::fold;
use super::kind::PrivateKind;

/// The digits that the spellings of a phone number share.
const NATIONAL_DIGITS: usize = 9;

/// The secret from which stand-ins are drawn.
pub struct StandInKey(String);

impl StandInKey {
    const VARIABLE: &str = "CALLSHEET_SANITISE_KEY";
    const SHORTEST: usize = 32;

    /// The user's key if there is one, so that stand-ins are the same in every import. Otherwise a random
    /// one, which ends with the process.
    pub fn from_environment() -> Result<Self, String> {
        let given = std::env::var(Self::VARIABLE).ok();
        match given.filter(|key| !key.is_empty()) {
            Some(key) if key.len() >= Self::SHORTEST => Ok(Self(key)),
            Some(_) => Err(format!(
                "{} must have at least {} characters, or it could be guessed: make one with `openssl rand -hex 32`",
                Self::VARIABLE,
                Self::SHORTEST
            )),
            None => {
                let mut bytes = [0; 32];
                getrandom::fill(&mut bytes)
                    .map_err(|error| format!("the system gives no random numbers: {error}"))?;
                Ok(Self(format!("{bytes:?}")))
            }
        }
    }

    /// What takes the place of each letter and digit of `value`, in lower case: one character, except in a date.
    pub(super) fn stand_in(&self, value: &str, kind: PrivateKind) -> Vec<String> {
        let may_be_date = kind == PrivateKind::BirthDate
            || matches!(kind, PrivateKind::Field | PrivateKind::Pattern)
                && value.contains(['-', '/', ' ']);
        let dates = if may_be_date {
            dates::within(value)
        } else {
            Vec::new()
        };
        if let Some(date) = dates
            .iter()
            .find(|date| date.range.len() == value.trim().len())
        {
            return date.respelled(value, |day| self.day(day));
        }
        let folded = fold(value);
        let text = match kind {
            PrivateKind::Name => value
                .split(|c: char| !c.is_alphanumeric())
                .map(|word| self.scramble(&fold(word)))
                .collect(),
            PrivateKind::Email => self.email(value, &folded),
            _ if folded.bytes().all(|byte| byte.is_ascii_digit()) => self.number(&folded),
            _ if folded.is_ascii() && is_iban(&folded) => self.iban(&folded),
            _ => self.scramble(&folded),
        };
        text.chars().map(String::from).collect()
    }

    /// An address keeps a last part as short as `com` or `uk`.
    fn email(&self, value: &str, folded: &str) -> String {
        let ending = value
            .rsplit_once('.')
            .map_or(String::new(), |(_, ending)| fold(ending));
        let kept = if ending.len() <= 3 {
            ending.chars().count()
        } else {
            0
        };
        let scrambled = self.scramble(folded);
        let end = folded.chars().count() - kept;
        scrambled
            .chars()
            .take(end)
            .chain(folded.chars().skip(end))
            .collect()
    }

    /// An IBAN keeps its country, and passes its check.
    fn iban(&self, folded: &str) -> String {
        let scrambled = self.scramble(folded);
        for check in 2..99 {
            let iban = format!("{}{check:02}{}", &folded[..2], &scrambled[4..]);
            if is_iban(&iban) {
                return iban;
            }
        }
        scrambled
    }

    /// Endless 16-bit numbers that depend only on the key and the value.
    fn draws(&self, value: &str) -> impl Iterator<Item = u32> + use<> {
        let seed = Digest::default().text(&self.0).text(value).finish();
        (0u64..).flat_map(move |block| {
            let digest = Digest::default()
                .text(&seed)
                .bytes(&block.to_le_bytes())
                .finish();
            let bits = u128::from_str_radix(&digest, 16).unwrap_or_default();
            (0..8).map(move |part| u32::from((bits >> (16 * part)) as u16))
        })
    }

    /// Letters take turns as consonants and vowels, so that a name can be said. No digit is 0, so that a
    /// number stays a number.
    fn scramble(&self, folded: &str) -> String {
        let mut draws = self.draws(folded);
        loop {
            let mut other = String::new();
            for ((place, real), draw) in folded.chars().enumerate().zip(draws.by_ref()) {
                let pick = |from: &[u8]| char::from(from[draw as usize % from.len()]);
                other.push(match real {
                    _ if real.is_numeric() => pick(b"123456789"),
                    '\u{4e00}'..='\u{9fff}' => {
                        char::from_u32(0x4e00 + draw % 0x5000).unwrap_or('某')
                    }
                    _ if place % 2 == 0 => pick(b"bdfghjklmnprstvz"),
                    _ => pick(b"aeiou"),
                });
            }
            if other != folded || folded.is_empty() {
                return other;
            }
        }
    }

    /// A card keeps its first digit and passes its check. Other numbers agree in their last digits if the
    /// real ones do, as a phone number's spellings do.
    fn number(&self, digits: &str) -> String {
        if digits.len() >= 14 && is_luhn(digits) {
            let body = &self.scramble(digits)[1..digits.len() - 1];
            let mut checked = (0..10).map(|check| format!("{}{body}{check}", &digits[..1]));
            return checked.find(|card| is_luhn(card)).unwrap_or_default();
        }
        if digits.len() > 15 {
            return self.scramble(digits);
        }
        let split = digits.len().saturating_sub(NATIONAL_DIGITS);
        let leading = (0..split).map(|place| match &digits[..=place] {
            "0" | "00" => "0".to_owned(),
            "1" if digits.len() == 11 => "1".to_owned(),
            _ => self.scramble(&digits[place..])[..1].to_owned(),
        });
        leading.chain([self.scramble(&digits[split..])]).collect()
    }

    /// `03/04/1980` may be either of two days, so swapping a day and a month swaps them in the stand-in too.
    /// It then agrees with the date's other spellings whichever way it is read.
    fn day(&self, real: Day) -> Day {
        let (low, high) = (real.month.min(real.day), real.month.max(real.day));
        let mut draws = self.draws(&format!("{} {low} {high}", real.year));
        let mut next = |least: u32, count: u32| least + draws.next().unwrap_or(0) % count;
        loop {
            let (year, first) = (next(50, 50), next(1, 12));
            let second = match high {
                13.. => next(13, 16),
                _ if low == high => first,
                _ => (first + next(0, 11)) % 12 + 1,
            };
            if year != real.year && first != low {
                let (month, day) = if real.month == low {
                    (first, second)
                } else {
                    (second, first)
                };
                return Day { year, month, day };
            }
        }
    }
}
