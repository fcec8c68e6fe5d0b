//! Stand-ins: for each letter and digit of a value, another.
//!
//! They are drawn from a keyed hash of the value, so one value always gets the same one with no table to
//! keep, and without the key a guess at the real value cannot be checked.

use std::net::Ipv4Addr;

use callsheet_files::digest::Digest;

use super::checksums::{is_iban, is_luhn};
use super::dates::{self, Day};
use super::decoded::fold;
use super::kind::PrivateKind;
use super::lexicon::look_up;
use super::roles::Role;

/// The digits that the spellings of a phone number share.
const NATIONAL_DIGITS: usize = 9;
/// The characters that make a Chinese or Japanese address read as one.
const ADDRESS_SIGNS: &str = "区區市町村路街巷弄号號番丁目栋幢室单元楼住在是";

/// What may stand in for a character in even and in odd places, so that a word stays in its script.
fn alphabet(real: char) -> [&'static str; 2] {
    match real {
        _ if real.is_numeric() => ["123456789"; 2],
        '\u{370}'..='\u{3ff}' => ["βγδκλμνπρτ", "αεηιο"],
        '\u{400}'..='\u{52f}' => ["бвгдзклмнпрст", "аеиоу"],
        '\u{590}'..='\u{5ff}' => ["בגדזחלרשת", "אויה"],
        '\u{600}'..='\u{6ff}' => ["بتجحدرزسعفقكلمن", "اويرلم"],
        '\u{900}'..='\u{97f}' => ["कगचजतदनपबमरलवसह"; 2],
        '\u{e00}'..='\u{e7f}' => ["กคงจชดตทนบปพมยรลวส"; 2],
        '\u{1100}'..='\u{115f}' => {
            ["\u{1100}\u{1102}\u{1103}\u{1106}\u{1107}\u{1109}\u{110b}\u{110c}\u{1112}"; 2]
        }
        '\u{1160}'..='\u{11a7}' => ["\u{1161}\u{1165}\u{1167}\u{1169}\u{116e}\u{1175}"; 2],
        '\u{11a8}'..='\u{11ff}' => ["\u{11a8}\u{11ab}\u{11af}\u{11b7}\u{11bc}"; 2],
        '\u{3040}'..='\u{309f}' => ["あかきさしたとなのはまみやゆりる"; 2],
        '\u{30a0}'..='\u{30ff}' => ["アカキサシタトナノハマミヤユリル"; 2],
        '々' | '\u{3400}'..='\u{9fff}' => [
            "林森高石田山川江金白方安宋唐夏秋原松竹井池谷岩島",
            "明文美英平和光正春清永志子元真良千花月雪青宇浩佳",
        ],
        _ => ["bdfghjklmnprstvz", "aeiou"],
    }
}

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
                let mut bytes = [0; 16];
                getrandom::fill(&mut bytes)
                    .map_err(|error| format!("the system gives no random numbers: {error}"))?;
                Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
            }
        }
    }

    /// If `value` is a date, what takes the place of each of its letters and digits, in lower case.
    pub(super) fn date(&self, value: &str, kind: PrivateKind) -> Option<Vec<String>> {
        let may_be_date = kind == PrivateKind::BirthDate
            || matches!(kind, PrivateKind::Field | PrivateKind::Pattern)
                && value.contains(['-', '/', ' ']);
        if !may_be_date {
            return None;
        }
        let dates = dates::within(value);
        let date = dates
            .iter()
            .find(|date| date.range.len() == value.trim().len())?;
        Some(date.respelled(value, |day| self.day(day)))
    }

    /// A character for each letter and digit of `value`, in lower case.
    pub(super) fn stand_in(&self, value: &str, kind: PrivateKind) -> String {
        let folded = fold(value);
        let is_number = folded.bytes().all(|byte| byte.is_ascii_digit());
        let is_postcode = folded.len() <= 7 && folded.contains(char::is_numeric);
        match kind {
            _ if value.parse::<Ipv4Addr>().is_ok() => self.ip_address(value, &folded),
            PrivateKind::BirthDate if folded.len() <= 4 => self.word(&folded, kind),
            PrivateKind::Address if is_postcode => self.scramble(&folded),
            PrivateKind::Address if !is_number => self.address(value),
            PrivateKind::Name | PrivateKind::Word | PrivateKind::BirthDate if !is_number => {
                let words = value.split(|c: char| !c.is_alphanumeric());
                words.map(|word| self.word(&fold(word), kind)).collect()
            }
            PrivateKind::Email => self.email(value, &folded),
            _ if is_number => self.number(&folded),
            _ if folded.is_ascii() && is_iban(&folded) => self.iban(&folded),
            _ if folded.len() >= 12 && folded.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                self.hex(&folded)
            }
            _ => self.scramble(&folded),
        }
    }

    /// No part of an IP address is above 255.
    fn ip_address(&self, value: &str, digits: &str) -> String {
        let mut other = self.scramble(digits);
        let mut at = 0;
        for part in value.split('.') {
            if part.len() == 3 {
                other.replace_range(at..=at, "1");
            }
            at += part.len();
        }
        other
    }

    /// In "12 Park Road" and "4 Green Acres", the first word names the street, though it could end one.
    fn address(&self, value: &str) -> String {
        let mut other = String::new();
        let mut is_named = false;
        for word in value.split(|c: char| !c.is_alphanumeric()).map(fold) {
            let entry = look_up(&word);
            if !is_named && entry.is(Role::StreetAfter) && !entry.is(Role::StreetBefore) {
                other += &self.scramble(&word);
            } else {
                other += &self.word(&word, PrivateKind::Address);
            }
            is_named |= word.contains(char::is_alphabetic);
        }
        other
    }

    /// One word of a name, an address or a date. A street stays a street, and a month a month.
    fn word(&self, folded: &str, kind: PrivateKind) -> String {
        let is_number = folded.starts_with(char::is_numeric);
        let roles: &[Role] = match kind {
            _ if folded.is_empty() => return String::new(),
            PrivateKind::BirthDate if is_number && folded.len() == 4 => {
                return format!(
                    "19{}",
                    self.scramble(&folded.chars().skip(2).collect::<String>())
                );
            }
            PrivateKind::BirthDate if is_number && folded.len() == 2 => {
                return format!("1{}", self.scramble(folded.get(1..).unwrap_or("0")));
            }
            PrivateKind::BirthDate => &[Role::Month, Role::Particle],
            PrivateKind::Address => &[
                Role::StreetAfter,
                Role::StreetBefore,
                Role::Dwelling,
                Role::Particle,
            ],
            _ => &[],
        };
        if roles.iter().any(|role| look_up(folded).is(*role)) {
            return folded.to_owned();
        }
        let other = self.scramble(folded);
        if kind != PrivateKind::Address || folded.is_ascii() {
            return other;
        }
        let pairs = folded.chars().zip(other.chars());
        pairs
            .map(|(real, new)| {
                if ADDRESS_SIGNS.contains(real) {
                    real
                } else {
                    new
                }
            })
            .collect()
    }

    /// Hex digits stay so, and a UUID keeps its version and variant.
    fn hex(&self, folded: &str) -> String {
        let pairs = folded.chars().zip(self.draws(folded)).enumerate();
        let digit = |(place, (real, draw))| match place {
            12 | 16 if folded.len() == 32 => real,
            _ => char::from_digit(draw % 16, 16).unwrap_or(real),
        };
        pairs.map(digit).collect()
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
        let scrambled = self.scramble_with_ending(folded);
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
            let mut other = String::with_capacity(folded.len());
            for ((place, real), draw) in folded.chars().enumerate().zip(draws.by_ref()) {
                let letters = alphabet(real)[place % 2];
                if real.is_ascii() {
                    other.push(letters.as_bytes()[draw as usize % letters.len()].into());
                } else {
                    other.extend(letters.chars().nth(draw as usize % letters.chars().count()));
                }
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
            let rest = &self.scramble_with_ending(digits)[2..];
            let mut checked = (0..10).map(|check| format!("{}{check}{rest}", &digits[..1]));
            return checked.find(|card| is_luhn(card)).unwrap_or_default();
        }
        if digits.len() > 15 {
            return self.scramble_with_ending(digits);
        }
        let split = digits.len().saturating_sub(NATIONAL_DIGITS);
        let leading = (0..split).map(|place| match &digits[..=place] {
            "0" | "00" => "0".to_owned(),
            "1" if digits.len() == 11 => "1".to_owned(),
            _ => self.scramble(&digits[place..])[..1].to_owned(),
        });
        leading
            .chain([self.scramble_with_ending(&digits[split..])])
            .collect()
    }

    /// A long number ends in the stand-in of its last four digits, which are often quoted alone. In a
    /// shorter one, too few digits would be left to tell two numbers apart.
    fn scramble_with_ending(&self, ascii: &str) -> String {
        let mut other = self.scramble(ascii);
        if ascii.len() >= 8 {
            let ending = ascii.len() - 4;
            other.replace_range(ending.., &self.scramble(&ascii[ending..]));
        }
        other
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
