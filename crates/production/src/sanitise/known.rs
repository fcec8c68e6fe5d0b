//! Values that have been seen to be private, to be found again in any spelling. Only hashes are held.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::dates;
use super::decoded::{DecodedText, Words, fold};
use super::detect::Reading;
use super::fields::is_blank;
use super::kind::{Finding, PrivateKind};
use super::lexicon::look_up;

/// The most letters and digits of a known value. A longer one is replaced only where it is found.
const LONGEST: usize = 256;
/// The most bytes between two words of one value.
const WIDEST_GAP: usize = 4;
/// How many bytes of a value say whether to look further.
const START: usize = 6;

/// A set of private values.
#[derive(Default)]
pub(super) struct KnownValues {
    /// The kind of each value, by the hash of its folded form.
    kinds: HashMap<u64, PrivateKind>,
    /// The length of the longest value that starts with these bytes.
    longest: HashMap<[u8; START], u16>,
    /// A bit for the length of each value that is too short for `longest`.
    short_lengths: u8,
    /// A bit for each [`opening`] that a value has, which rules out most words at once.
    openings: [u64; 16],
    birth_dates: HashSet<u64>,
    hasher: RandomState,
}

impl KnownValues {
    pub fn len(&self) -> usize {
        self.kinds.len() + self.birth_dates.len()
    }

    /// Adds a value. A name is also known in reverse order, without its middle, and word by word.
    pub fn add(&mut self, value: &str, kind: PrivateKind) {
        let value = DecodedText::decoded(value).text;
        if kind == PrivateKind::Name {
            for word in value.split([' ', ',', '-']) {
                self.insert(&fold(word), kind, 2);
            }
        }
        self.add_whole(&value, kind, 4);
    }

    /// As [`KnownValues::add`], but only what could not be an innocent word or amount in another conversation.
    pub fn add_distinctive(&mut self, value: &str, kind: PrivateKind) {
        let value = DecodedText::decoded(value).text;
        let is_word = value.chars().all(|c| c.is_ascii_alphabetic());
        if !is_word || kind != PrivateKind::Name && value.len() >= 8 {
            self.add_whole(&value, kind, if kind == PrivateKind::Name { 4 } else { 6 });
        }
    }

    /// Adds a value and its other spellings, if they are at least `shortest` long when folded.
    fn add_whole(&mut self, value: &str, kind: PrivateKind, shortest: usize) {
        // "Active" under `diagnosis`, or "home" under `address`, is no secret wherever else it stands.
        let is_descriptive = matches!(kind, PrivateKind::Address | PrivateKind::Health);
        if is_descriptive && look_up(&fold(value)).is_everyday() {
            return;
        }
        let days = if kind == PrivateKind::BirthDate {
            dates::days_within(value)
        } else {
            Vec::new()
        };
        if !days.is_empty() {
            for day in days {
                self.birth_dates.insert(self.hasher.hash_one(day));
            }
            return;
        }
        let folded = fold(value);
        self.insert(&folded, kind, shortest);
        let mut words = value.split([' ', ',']).filter(|word| !word.is_empty());
        match (kind, words.next().zip(words.next_back())) {
            (PrivateKind::Name, Some((first, last))) => {
                self.insert(&fold(&[first, last].concat()), kind, shortest);
                self.insert(&fold(&[last, first].concat()), kind, shortest);
            }
            // Without its country code, which has one to three digits, and with or without a leading 0.
            (PrivateKind::Phone, _) if value.starts_with('+') => {
                for national in (1..=3).filter_map(|code| folded.get(code..)) {
                    self.insert(national, kind, 8);
                }
            }
            _ => {}
        }
    }

    fn insert(&mut self, folded: &str, kind: PrivateKind, shortest: usize) {
        if !(shortest..=LONGEST).contains(&folded.len()) || is_blank(folded) {
            return;
        }
        let known = self
            .kinds
            .entry(self.hasher.hash_one(folded))
            .or_insert(kind);
        // A field or a label says more than a value's shape did.
        if matches!(known, PrivateKind::Number | PrivateKind::Identifier) {
            *known = kind;
        }
        let (index, bit) = opening(folded.as_bytes());
        self.openings[index] |= bit;
        match folded.as_bytes().first_chunk() {
            Some(start) => {
                let longest = self.longest.entry(*start).or_default();
                *longest = (folded.len() as u16).max(*longest);
            }
            None => self.short_lengths |= 1 << folded.len(),
        }
    }

    /// Finds every run of words in `text` that spells a known value.
    pub fn find(&self, text: &str, reading: &Reading, found: &mut Vec<Finding>) {
        if !self.birth_dates.is_empty() {
            let is_known = |day| self.birth_dates.contains(&self.hasher.hash_one(day));
            for date in &reading.dates {
                if date.readings().any(is_known) {
                    found.push((date.range.clone(), PrivateKind::BirthDate));
                }
            }
        }
        if self.kinds.is_empty() {
            return;
        }
        let Words { folded, spans } = &reading.words;
        for (first, (start, written)) in spans.iter().enumerate() {
            let (index, bit) = opening(&folded.as_bytes()[start.start..]);
            if self.openings[index] & bit == 0 {
                continue;
            }
            let longest = folded.as_bytes()[start.start..]
                .first_chunk()
                .and_then(|start| self.longest.get(start))
                .map_or(START - 1, |longest| usize::from(*longest));
            let mut reached = written.start;
            for (end, last) in &spans[first..] {
                if end.end - start.start > longest || last.start - reached > WIDEST_GAP {
                    break;
                }
                reached = last.end;
                let value = &folded[start.start..end.end];
                if value.len() < START && self.short_lengths & (1 << value.len()) == 0 {
                    continue;
                }
                let Some(&kind) = self.kinds.get(&self.hasher.hash_one(value)) else {
                    continue;
                };
                let range = written.start..reached;
                if kind != PrivateKind::Name || !is_everyday_use(value, text, &range) {
                    found.push((range, kind));
                }
            }
        }
    }
}

/// Where the bit is for the first two bytes of a value. No value is shorter.
fn opening(bytes: &[u8]) -> (usize, u64) {
    let [first, second] = bytes.first_chunk().unwrap_or(&[0, 0]).map(usize::from);
    let number = first * 32 + second;
    (number / 64 % 16, 1 << (number % 64))
}

/// Whether a name such as Will or May stands here as an everyday word: in lower case, or in a date.
fn is_everyday_use(folded: &str, text: &str, place: &Range<usize>) -> bool {
    if !look_up(folded).is_everyday() || !folded.starts_with(char::is_lowercase) {
        return false;
    }
    let is_date = text[place.end..]
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_date || !text[place.start..].starts_with(char::is_uppercase)
}
