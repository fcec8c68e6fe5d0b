//! Puts stand-ins into one text, character by character.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::dates;
use super::decoded::{DecodedText, has_escapes};
use super::detect::find_private_values;
use super::fields::FieldMeaning;
use super::kept::KeptValues;
use super::kind::{Finding, PrivateKind};
use super::known::KnownValues;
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
    pub replaced: &'a mut BTreeMap<PrivateKind, u64>,
}

/// What becomes of one character of the source.
struct Edit {
    end: usize,
    /// It is `None` if the character is part of a value that is kept.
    stand_in: Option<String>,
}

/// The edits to a text, by the start of their characters.
type Edits = BTreeMap<usize, Edit>;

impl Visitor for Replacer<'_> {
    fn text(&mut self, text: &str, field: FieldMeaning) -> Option<String> {
        if field == FieldMeaning::Kept {
            return None;
        }
        let mut edits = Edits::new();
        self.edit(&DecodedText::decoded(text), field, false, &mut edits);
        // In `DOMAIN\tom` there is no tab, and the user's patterns may spell out accents.
        if has_escapes(text) || !text.is_ascii() && !self.rules.patterns.is_empty() {
            self.edit(
                &DecodedText::as_written(text),
                FieldMeaning::Open,
                true,
                &mut edits,
            );
        }
        let mut replaced = String::new();
        let mut copied = 0;
        for (start, Edit { end, stand_in }) in edits {
            let Some(stand_in) = stand_in else { continue };
            replaced.extend([&text[copied.min(start)..start], &stand_in]);
            copied = end.max(copied);
        }
        (copied > 0).then(|| replaced + &text[copied..])
    }
}

/// Of a date of birth, only the date is replaced, and not a time or a remark beside it.
fn narrowed(text: &str, (range, kind): Finding) -> Vec<Finding> {
    let dates = if kind == PrivateKind::BirthDate {
        dates::within(&text[range.clone()])
    } else {
        Vec::new()
    };
    if dates.is_empty() {
        return vec![(range, kind)];
    }
    let in_text = |date: &dates::Date| range.start + date.range.start..range.start + date.range.end;
    dates.iter().map(|date| (in_text(date), kind)).collect()
}

impl Replacer<'_> {
    /// The longest value goes first. One that overlaps it has its other characters replaced, unless this is a
    /// `second_look` at the same text.
    fn edit(
        &mut self,
        decoded: &DecodedText,
        field: FieldMeaning,
        second_look: bool,
        edits: &mut Edits,
    ) {
        let mut found = find_private_values(&decoded.text, self.rules);
        let words = decoded.words();
        for known in self.known {
            known.find(&decoded.text, &words, &mut found);
        }
        if let Some(kind) = field.kind(&decoded.text) {
            found.push((0..decoded.text.len(), kind));
        }
        let mut found: Vec<_> = found
            .into_iter()
            .flat_map(|value| narrowed(&decoded.text, value))
            .collect();
        let length = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        found.sort_by_cached_key(|(range, _)| Reverse(length(&decoded.text[range.clone()])));

        for (range, kind) in found {
            let value = &decoded.text[range.clone()];
            let characters = value
                .char_indices()
                .filter(|(_, character)| character.is_alphanumeric());
            let places: Vec<_> = characters
                .map(|(at, real)| (decoded.source_of(range.start + at, real), real))
                .collect();
            let is_free: Vec<bool> = places
                .iter()
                .map(|(place, _)| !edits.contains_key(&place.start))
                .collect();
            if !is_free.contains(&true) || second_look && is_free.contains(&false) {
                continue;
            }
            let is_kept = self.kept.has(value, kind);
            if !is_kept {
                *self.replaced.entry(kind).or_default() += 1;
            }
            let stand_in = self.key.stand_in(value, kind);
            for (index, ((place, real), new)) in places.into_iter().zip(stand_in).enumerate() {
                if !is_free[index] {
                    continue;
                }
                // One character of the source may decode to several, whose stand-ins are joined.
                let edit = edits.entry(place.start).or_insert(Edit {
                    end: place.end,
                    stand_in: (!is_kept).then(String::new),
                });
                match &mut edit.stand_in {
                    Some(text) if real.is_uppercase() => text.push_str(&new.to_ascii_uppercase()),
                    Some(text) => text.push_str(&new),
                    None => {}
                }
            }
        }
    }
}
