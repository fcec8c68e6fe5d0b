//! Puts stand-ins into one text, character by character.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::dates;
use super::decoded::{DecodedText, has_escapes};
use super::detect::Readings;
use super::fields::FieldMeaning;
use super::kept::KeptValues;
use super::kind::{Finding, PrivateKind};
use super::known::KnownValues;
use super::listing::ReplacedValues;
use super::rules::Rules;
use super::stand_in::StandInKey;
use super::walk::Visitor;

/// The visitor that replaces the private values in each text.
pub(super) struct Replacer<'a> {
    pub key: &'a StandInKey,
    pub rules: &'a Rules,
    /// The values of this conversation, and those remembered from others.
    pub known: [&'a KnownValues; 2],
    pub kept: &'a mut KeptValues,
    /// The numbers that this conversation has in fields for amounts.
    pub amounts: &'a foldhash::HashSet<String>,
    pub readings: &'a mut Readings,
    pub listed: &'a mut ReplacedValues,
    pub replaced: &'a mut BTreeMap<PrivateKind, u64>,
}

/// What becomes of the characters of one text.
#[derive(Default)]
struct Edits {
    /// For each byte of the source, whether a value has the character that starts there.
    is_taken: Vec<bool>,
    /// Where a character is in the source, and where its stand-in is in `stand_ins`.
    changes: Vec<(Range<usize>, Range<usize>)>,
    stand_ins: String,
}

impl Edits {
    /// The source with its stand-ins, if it has any.
    fn apply(mut self, source: &str) -> Option<String> {
        if self.changes.is_empty() {
            return None;
        }
        self.changes.sort_by_key(|(place, _)| place.start);
        let mut text = String::with_capacity(source.len());
        let mut copied = 0;
        // One character of the source may decode to several, whose stand-ins are joined.
        for parts in self.changes.chunk_by(|a, b| a.0.start == b.0.start) {
            let (place, first) = &parts[0];
            text.push_str(&source[copied.min(place.start)..place.start]);
            if parts.len() == 1 {
                text.push_str(&self.stand_ins[first.clone()]);
            } else {
                text.extend(
                    parts
                        .iter()
                        .flat_map(|(_, new)| self.stand_ins[new.clone()].chars())
                        .nfc(),
                );
            }
            copied = place.end.max(copied);
        }
        Some(text + &source[copied..])
    }
}

impl Visitor for Replacer<'_> {
    fn text(&mut self, text: &str, field: FieldMeaning) -> Option<String> {
        if field == FieldMeaning::Kept || field.is_amount(text) {
            return None;
        }
        let mut edits = Edits::default();
        self.edit(text, &DecodedText::decoded(text), field, false, &mut edits);
        // In `DOMAIN\tom` there is no tab, and the user's patterns may spell out accents.
        if has_escapes(text) || !text.is_ascii() && !self.rules.patterns.is_empty() {
            self.edit(
                text,
                &DecodedText::as_written(text),
                FieldMeaning::Schema,
                true,
                &mut edits,
            );
        }
        edits.apply(text)
    }
}

/// Adds a finding. Of a date of birth, only the date is replaced, and not a time or a remark beside it.
fn add_narrowed(text: &str, (range, kind): Finding, found: &mut Vec<Finding>) {
    let before = found.len();
    if kind == PrivateKind::BirthDate {
        for date in dates::within(&text[range.clone()]) {
            found.push((
                range.start + date.range.start..range.start + date.range.end,
                kind,
            ));
        }
    }
    if found.len() == before {
        found.push((range, kind));
    }
}

impl Replacer<'_> {
    /// The values in a text, the longest first. Of two as long, the one that the conversation knows comes
    /// first, so that a value has one kind, and so one stand-in, throughout.
    fn values(
        &mut self,
        decoded: &DecodedText,
        field: FieldMeaning,
        second_look: bool,
    ) -> Vec<Finding> {
        let text = &*decoded.text;
        let mut values = Vec::new();
        if let Some(kind) = field.kind(text) {
            add_narrowed(text, (0..text.len(), kind), &mut values);
            if values[0].0.len() == text.len() {
                return values;
            }
        }
        let reading = self.readings.of(decoded, self.rules);
        let mut found = Vec::new();
        for known in self.known {
            known.find(text, &reading, &mut found);
        }
        found.extend_from_slice(&reading.private);
        for (range, kind) in &reading.unknown {
            if !second_look && !field.allows(text, *kind) {
                found.push((range.clone(), *kind));
            }
        }
        for finding in found {
            add_narrowed(text, finding, &mut values);
        }
        let length = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        values.sort_by_cached_key(|(range, _)| Reverse(length(&text[range.clone()])));
        values
    }

    /// A value that overlaps a longer one has its other characters replaced, unless this is a
    /// `second_look` at the same text.
    fn edit(
        &mut self,
        source: &str,
        decoded: &DecodedText,
        field: FieldMeaning,
        second_look: bool,
        edits: &mut Edits,
    ) {
        for (range, kind) in self.values(decoded, field, second_look) {
            edits.is_taken.resize(source.len() + 1, false);
            let value = &decoded.text[range.clone()];
            let mut characters = Vec::with_capacity(value.len());
            for (at, real) in value.char_indices() {
                if real.is_alphanumeric() {
                    let place = decoded.source_of(range.start + at, real);
                    characters.push((edits.is_taken[place.start], place, real));
                }
            }
            let taken = characters.iter().filter(|(is_taken, ..)| *is_taken).count();
            if taken == characters.len() || second_look && taken > 0 {
                continue;
            }
            for (_, place, _) in &characters {
                edits.is_taken[place.start] = true;
            }
            let is_amount = kind == PrivateKind::Number && self.amounts.contains(value);
            if is_amount || self.kept.has(value, kind) {
                continue;
            }
            self.listed.add(value, kind);
            *self.replaced.entry(kind).or_default() += 1;

            let date = self.key.date(value, kind);
            let other = if date.is_none() {
                self.key.stand_in(value, kind)
            } else {
                String::new()
            };
            let pieces = date
                .iter()
                .flatten()
                .map(String::as_str)
                .chain(other.split_inclusive(|_| true));
            for ((is_taken, place, real), new) in characters.into_iter().zip(pieces) {
                if is_taken {
                    continue;
                }
                let start = edits.stand_ins.len();
                if real.is_uppercase() {
                    edits
                        .stand_ins
                        .extend(new.chars().flat_map(char::to_uppercase));
                } else {
                    edits.stand_ins.push_str(new);
                }
                edits.changes.push((place, start..edits.stand_ins.len()));
            }
        }
    }
}
