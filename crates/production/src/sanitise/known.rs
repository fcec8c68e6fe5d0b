//! Values that have been seen to be private, to be found again in any spelling. Only hashes are held.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use callsheet_text::is_among;

use super::fields::{PARTICLES, is_blank};
use super::view::{View, Words, fold};
use super::{Kind, dates};

/// In letters and digits. A longer value is replaced only where it is found.
const LONGEST: usize = 256;
/// Between two words of one value.
const WIDEST_GAP: usize = 4;
/// Names that are also everyday words. Alone, they count only with a capital and not as a month.
const EVERYDAY: &str = "will may bill mark pat sue rob art ray joy hope grace faith rose page price long young white black \
    brown green gray grey day case chase cash bank banks book best good love rich park hill wood west north south king april \
    june august an do he so to in on no me my go ok man max min new low free field key way well card";

#[derive(Default)]
pub(super) struct Known {
    kinds: HashMap<u64, Kind>,
    /// The length of the longest value that starts with these bytes.
    longest: HashMap<[u8; 2], usize>,
    birth_dates: HashSet<u64>,
    hasher: RandomState,
}

impl Known {
    pub fn len(&self) -> usize {
        self.kinds.len() + self.birth_dates.len()
    }

    /// A name is also known in reverse order, without its middle, and word by word.
    pub fn add(&mut self, value: &str, kind: Kind) {
        let value = View::decoded(value).text;
        if kind == Kind::Name {
            value
                .split([' ', ',', '-'])
                .for_each(|word| self.insert(&fold(word), kind, 2));
        }
        self.add_whole(&value, kind, 4);
    }

    /// As [`Known::add`], but only what could not be an innocent word or amount in another conversation.
    pub fn add_distinctive(&mut self, value: &str, kind: Kind) {
        let value = View::decoded(value).text;
        let is_word = value.chars().all(|c| c.is_ascii_alphabetic());
        if !is_word || kind != Kind::Name && value.len() >= 8 {
            self.add_whole(&value, kind, if kind == Kind::Name { 4 } else { 6 });
        }
    }

    fn add_whole(&mut self, value: &str, kind: Kind, shortest: usize) {
        let days = if kind == Kind::BirthDate {
            dates::days_within(value)
        } else {
            Vec::new()
        };
        if !days.is_empty() {
            return self
                .birth_dates
                .extend(days.iter().map(|day| self.hasher.hash_one(day)));
        }
        let folded = fold(value);
        self.insert(&folded, kind, shortest);
        let words: Vec<&str> = value
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .collect();
        match (kind, words.as_slice()) {
            (Kind::Name, [first, .., last]) => {
                self.insert(&fold(&[*first, *last].concat()), kind, shortest);
                self.insert(&fold(&[*last, *first].concat()), kind, shortest);
            }
            // Without its country code, which has one to three digits, and with or without a leading 0.
            (Kind::Phone, _) if value.starts_with('+') => {
                for national in (1..=3).filter_map(|code| folded.get(code..)) {
                    self.insert(national, kind, 8);
                }
            }
            _ => {}
        }
    }

    fn insert(&mut self, folded: &str, kind: Kind, shortest: usize) {
        let start = folded
            .as_bytes()
            .first_chunk()
            .filter(|_| (shortest..=LONGEST).contains(&folded.len()));
        if let Some(start) = start.filter(|_| !is_blank(folded)) {
            self.kinds
                .entry(self.hasher.hash_one(folded))
                .or_insert(kind);
            let longest = self.longest.entry(*start).or_default();
            *longest = folded.len().max(*longest);
        }
    }

    pub fn find(&self, text: &str, words: &Words, found: &mut Vec<(Range<usize>, Kind)>) {
        if !self.birth_dates.is_empty() {
            let is_known = |day| self.birth_dates.contains(&self.hasher.hash_one(day));
            let known = dates::find(text, words)
                .into_iter()
                .filter(|date| date.readings().any(is_known));
            found.extend(known.map(|date| (date.range, Kind::BirthDate)));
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
                let is_plain_word = || {
                    let is_date = text[reached..]
                        .strip_prefix(' ')
                        .is_some_and(|rest| rest.starts_with(char::is_numeric));
                    (is_among(value, EVERYDAY) || is_among(value, PARTICLES))
                        && (is_date || !text[written.start..].starts_with(char::is_uppercase))
                };
                if kind != Kind::Name || !is_plain_word() {
                    found.push((written.start..reached, kind));
                }
            }
        }
    }
}
