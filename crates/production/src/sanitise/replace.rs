//! Puts stand-ins into one text, character by character.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::fields::Field;
use super::known::Known;
use super::spared::Spared;
use super::view::{View, has_escapes};
use super::walk::Visitor;
use super::{Key, Kind, Rules, dates, evident};

pub(super) struct Replacer<'a> {
    pub key: &'a Key,
    pub rules: &'a Rules,
    pub known: [&'a Known; 2],
    pub spared: &'a mut Spared,
    pub replaced: &'a mut BTreeMap<Kind, u64>,
}

/// By the start of a character in the source: its end, and what takes its place. `None` is spared.
type Edits = BTreeMap<usize, (usize, Option<String>)>;

impl Visitor for Replacer<'_> {
    fn text(&mut self, text: &str, field: Field) -> Option<String> {
        if field == Field::Kept {
            return None;
        }
        let mut edits = Edits::new();
        self.edit(&View::decoded(text), field, false, &mut edits);
        // In `DOMAIN\tom` there is no tab, and the user's patterns may spell out accents.
        if has_escapes(text) || !text.is_ascii() && !self.rules.patterns.is_empty() {
            self.edit(&View::as_written(text), Field::Open, true, &mut edits);
        }
        let (mut replaced, mut copied) = (String::new(), 0);
        for (start, (end, stand_in)) in edits {
            let Some(stand_in) = stand_in else { continue };
            replaced.extend([&text[copied.min(start)..start], &stand_in]);
            copied = end.max(copied);
        }
        (copied > 0).then(|| replaced + &text[copied..])
    }
}

/// Of a date of birth, only the date is replaced, and not a time or a remark beside it.
fn narrowed(text: &str, (range, kind): (Range<usize>, Kind)) -> Vec<(Range<usize>, Kind)> {
    let dates = if kind == Kind::BirthDate {
        dates::within(&text[range.clone()])
    } else {
        Vec::new()
    };
    if dates.is_empty() {
        return vec![(range, kind)];
    }
    dates
        .iter()
        .map(|date| {
            (
                range.start + date.range.start..range.start + date.range.end,
                kind,
            )
        })
        .collect()
}

impl Replacer<'_> {
    /// The longest value goes first. One that overlaps it has its other characters replaced, unless this is a
    /// `second_look` at the same text.
    fn edit(&mut self, view: &View, field: Field, second_look: bool, edits: &mut Edits) {
        let mut found = evident(&view.text, self.rules);
        let words = view.words();
        self.known
            .iter()
            .for_each(|known| known.find(&view.text, &words, &mut found));
        found.extend(
            field
                .kind(&view.text)
                .map(|kind| (0..view.text.len(), kind)),
        );
        let mut found: Vec<_> = found
            .into_iter()
            .flat_map(|value| narrowed(&view.text, value))
            .collect();
        found.sort_by_cached_key(|(range, _)| {
            Reverse(
                view.text[range.clone()]
                    .chars()
                    .filter(|c| c.is_alphanumeric())
                    .count(),
            )
        });

        for (range, kind) in found {
            let value = &view.text[range.clone()];
            let characters = value
                .char_indices()
                .filter(|(_, character)| character.is_alphanumeric());
            let places: Vec<_> = characters
                .map(|(at, real)| (view.source_of(range.start + at, real), real))
                .collect();
            let is_free: Vec<bool> = places
                .iter()
                .map(|(place, _)| !edits.contains_key(&place.start))
                .collect();
            if !is_free.contains(&true) || second_look && is_free.contains(&false) {
                continue;
            }
            let is_spared = self.spared.has(value, kind);
            if !is_spared {
                *self.replaced.entry(kind).or_default() += 1;
            }
            let stand_in = self.key.stand_in(value, kind);
            for (((place, real), new), _) in places
                .into_iter()
                .zip(stand_in)
                .zip(is_free)
                .filter(|(_, free)| *free)
            {
                let (_, text) = edits
                    .entry(place.start)
                    .or_insert((place.end, (!is_spared).then(String::new)));
                text.iter_mut().for_each(|text| {
                    text.extend(new.chars().map(|new| {
                        if real.is_uppercase() {
                            new.to_ascii_uppercase()
                        } else {
                            new
                        }
                    }))
                });
            }
        }
    }
}
