//! Values that have been seen to be private, to be found again in any spelling. Only hashes are held.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use callsheet_text::is_among;

use super::dates;
use super::decoded::{DecodedText, Words, fold};
use super::fields::is_blank;
use super::kind::{Finding, PrivateKind};
use super::wordforms::PARTICLES;

/// The most letters and digits of a known value. A longer one is replaced only where it is found.
const LONGEST: usize = 256;
/// The most bytes between two words of one value.
const WIDEST_GAP: usize = 4;
/// Names that are also everyday words. Alone, they count only with a capital and not as a month.
const EVERYDAY: &str = "will may bill mark pat sue rob art ray joy hope grace faith rose page price long young white black \
    brown green gray grey day case chase cash bank banks book best good love rich park hill wood west north south king april \
    june august an do he so to in on no me my go ok man max min new low free field key way well card";

/// A set of private values.
#[derive(Default)]
pub(super) struct KnownValues {
    /// The kind of each value, by the hash of its folded form.
    kinds: HashMap<u64, PrivateKind>,
    /// The length of the longest value that starts with these bytes.
    longest: HashMap<[u8; 2], usize>,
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
        let words: Vec<&str> = value
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .collect();
        match (kind, words.as_slice()) {
            (PrivateKind::Name, [first, .., last]) => {
                self.insert(&fold(&[*first, *last].concat()), kind, shortest);
                self.insert(&fold(&[*last, *first].concat()), kind, shortest);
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
        if let Some(start) = folded.as_bytes().first_chunk() {
            self.kinds
                .entry(self.hasher.hash_one(folded))
                .or_insert(kind);
            let longest = self.longest.entry(*start).or_default();
            *longest = folded.len().max(*longest);
        }
    }

    /// Finds every run of words in `text` that spells a known value.
    pub fn find(&self, text: &str, words: &Words, found: &mut Vec<Finding>) {
        if !self.birth_dates.is_empty() {
            let is_known = |day| self.birth_dates.contains(&self.hasher.hash_one(day));
            let known = dates::find(text, words)
                .into_iter()
                .filter(|date| date.readings().any(is_known));
            found.extend(known.map(|date| (date.range, PrivateKind::BirthDate)));
        }
        let Words { folded, spans } = words;
        for (first, (start, written)) in spans.iter().enumerate() {
            let Some(longest) = folded.as_bytes()[start.start..]
                .first_chunk()
                .and_then(|start| self.longest.get(start))
            else {
                continue;
            };
            let mut reached = written.start;
            for (end, last) in &spans[first..] {
                if end.end - start.start > *longest || last.start - reached > WIDEST_GAP {
                    break;
                }
                reached = last.end;
                let value = &folded[start.start..end.end];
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

/// Whether a name such as Will or May stands here as an everyday word: in lower case, or in a date.
fn is_everyday_use(folded: &str, text: &str, place: &Range<usize>) -> bool {
    if !is_among(folded, EVERYDAY) && !is_among(folded, PARTICLES) {
        return false;
    }
    let is_date = text[place.end..]
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_date || !text[place.start..].starts_with(char::is_uppercase)
}
