//! Street addresses, which may be made of common words and a small number.

use std::ops::Range;

use super::tokens::{Form, Token, Tokens};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::roles::Role;

/// The most words in the name of a street.
const MOST_WORDS: usize = 4;
/// How the names of streets end in languages that write them as one word.
const ENDINGS: [&str; 14] = [
    "straße", "strasse", "str", "weg", "platz", "allee", "gasse", "damm", "straat", "laan",
    "gracht", "gatan", "vagen", "vej",
];

pub(super) fn find(tokens: &mut Tokens) {
    for index in 0..tokens.all.len() {
        let token = &tokens.all[index];
        if token.form != Form::Digits || token.is_settled || token.folded.len() > 5 {
            continue;
        }
        // The number is the last part of a time, an amount or a date.
        let is_tail = token.gap.len() == 1
            && !token.gap.starts_with([' ', '\n'])
            && tokens
                .before(index)
                .is_some_and(|it| it.form == Form::Digits);
        if is_tail || token.gap.ends_with(['$', '€', '£']) {
            continue;
        }
        // As in "221B".
        let has_letter = tokens
            .all
            .get(index + 1)
            .is_some_and(|next| next.gap.is_empty() && next.is_word() && next.folded.len() == 1);
        let number = index..index + 1 + usize::from(has_letter);
        let address = street_after(tokens, &number).or_else(|| street_before(tokens, &number));
        if let Some(address) = address {
            tokens.mark(address, PrivateKind::Address);
        }
    }
}

/// Whether a word can be part of the name of a street.
fn may_name_street(token: &Token) -> bool {
    token.is_word()
        && !token.is(Role::Grammar)
        && !token.is(Role::Unit)
        && !token.is(Role::Currency)
}

/// As in "14 Mill Lane", "350 5th Avenue" and "18 rue des Acacias".
fn street_after(tokens: &Tokens, number: &Range<usize>) -> Option<Range<usize>> {
    let rest = &tokens.all[number.end..];
    let first = rest.first().filter(|it| matches!(it.gap, " " | ", "))?;
    if first.is(Role::StreetBefore) && first.folded != "via" {
        let mut length = 0;
        for (place, word) in rest.iter().enumerate().skip(1).take(MOST_WORDS + 1) {
            if !word.is_word() || !matches!(word.gap, " " | "-" | "'" | ". ") {
                break;
            }
            if word.is(Role::Particle) || word.folded.len() == 1 || word.folded == "des" {
                continue;
            }
            if length > 0 && word.form == Form::Small && word.is_common() {
                break;
            }
            length = place + 1;
        }
        return (length > 0).then_some(number.start..number.end + length);
    }
    let mut end = None;
    for (place, word) in rest.iter().enumerate().take(MOST_WORDS + 1) {
        let is_ordinal = |at: usize| {
            rest[at].form == Form::Digits
                && rest.get(at + 1).is_some_and(|next| {
                    next.gap.is_empty() && matches!(next.folded, "st" | "nd" | "rd" | "th")
                })
        };
        if is_ordinal(place) || place > 0 && is_ordinal(place - 1) {
            continue;
        }
        if place > 0 && !matches!(word.gap, " " | "-" | ". ") {
            break;
        }
        if place > 0 && word.is(Role::StreetAfter) {
            end = Some(number.end + place + 1);
        } else if end.is_some()
            || !may_name_street(word) && !word.is(Role::StreetAfter) && word.folded.len() > 1
        {
            break;
        }
    }
    Some(number.start..end?)
}

/// As in "Calle Mayor 12", "Lindenstraße 27" and "Apt 3B".
fn street_before(tokens: &Tokens, number: &Range<usize>) -> Option<Range<usize>> {
    let last = tokens.before(number.start)?;
    let is_measure = tokens.all.get(number.end).is_some_and(|next| {
        next.gap.len() <= 1 && (next.is(Role::Unit) || next.is(Role::Currency))
    });
    let gap = tokens.all[number.start].gap;
    if is_measure || !matches!(gap, " " | ", " | ". " | " #") {
        return None;
    }
    if last.is(Role::Dwelling) {
        return Some(number.clone());
    }
    let ending = ENDINGS.iter().find(|end| last.folded.ends_with(**end));
    if let Some(ending) = ending {
        let words = if last.folded == *ending { 2 } else { 1 };
        return Some(number.start.checked_sub(words)?..number.end);
    }
    for index in (number.start.saturating_sub(MOST_WORDS + 1)..number.start - 1).rev() {
        let (word, next) = (&tokens.all[index], &tokens.all[index + 1]);
        if !next.is_word() || !matches!(next.gap, " " | ". " | "-" | "'") {
            break;
        }
        // "Via" is an English word too.
        let is_english = word.folded == "via" && last.is_common() && word.form == Form::Small;
        if word.is(Role::StreetBefore) && !is_english && !last.is(Role::Grammar) {
            return Some(index..number.end);
        }
    }
    None
}
