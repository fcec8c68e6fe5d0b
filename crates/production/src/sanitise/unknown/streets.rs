//! Street addresses, which may be made of common words and a small number.

use std::ops::Range;

use super::tokens::{Form, Token, Tokens};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::roles::Role;

/// The most words in the name of a street.
const MOST_WORDS: usize = 4;
/// How the names of streets end in languages that write them as one word.
const ENDINGS: [&str; 27] = [
    "straße", "strasse", "str", "weg", "platz", "allee", "gasse", "damm", "straat", "laan",
    "gracht", "gatan", "vagen", "vej", "gade", "gata", "veien", "katu", "plein", "kade", "singel",
    "dreef", "torget", "ufer", "markt", "steig", "chaussee",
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

/// Finds the short numbers that stand beside a name or an address which has been found.
pub(super) fn find_house_numbers(tokens: &mut Tokens) {
    for index in 0..tokens.all.len() {
        if !tokens.all[index].is_bare_number || is_measure(tokens, index + 1) {
            continue;
        }
        let mut end = index + 1;
        // As in "8/12" and "3B".
        while tokens.all.get(end).is_some_and(|next| {
            next.form == Form::Digits && matches!(next.gap, "/" | "-")
                || next.gap.is_empty() && next.is_word()
        }) {
            end += 1;
        }
        let words = capitalised_place(tokens, index);
        if words > 0 {
            tokens.mark(index..index + 1 + words, PrivateKind::Address);
        } else if follows_place(tokens, index) {
            tokens.mark(index..end, PrivateKind::Address);
        } else if is_said_to_be_address(tokens, index..end) {
            tokens.mark(index - 1..end, PrivateKind::Address);
        }
    }
}

/// As in "Kerkplein 7", "Sokak No: 14" and the 42 of "ul. Długa 15 m. 42".
fn follows_place(tokens: &Tokens, number: usize) -> bool {
    let mut before = tokens.all[..number].iter().rev().peekable();
    let sign = before
        .next_if(|word| word.is(Role::NumberSign) || word.folded.len() == 1 && word.is_word());
    let Some(place) = before.next() else {
        return false;
    };
    let gap = tokens.all[number].gap;
    let next = tokens.all.get(number + 1).filter(|next| next.gap == " ");
    let counts = next.is_some_and(|next| next.form == Form::Small && !next.is(Role::Grammar));
    let is_named = place.form == Form::Capitalised
        && matches!(place.kind, Some(PrivateKind::Name | PrivateKind::Word));
    match sign {
        Some(sign) if sign.is(Role::NumberSign) && place.is(Role::StreetAfter) => true,
        _ if gap.len() > 3 || gap.contains('\n') => false,
        _ if place.kind == Some(PrivateKind::Address) => !counts || gap == ". ",
        Some(sign) => is_named && sign.is(Role::NumberSign),
        None => is_named && (gap == " " && !counts || gap == ", " && next.is_none()),
    }
}

/// Whether a word with a capital and the number after it follow a word such as "address", or stand before
/// a postcode.
fn is_said_to_be_address(tokens: &Tokens, number: Range<usize>) -> bool {
    let is_street = |word: &Token| {
        word.form == Form::Capitalised
            && may_name_street(word)
            && !word.is(Role::Month)
            && !word.is(Role::Thing)
    };
    if tokens.all[number.start].gap != " " || !tokens.before(number.start).is_some_and(is_street) {
        return false;
    }
    let has_postcode = tokens
        .all
        .get(number.end)
        .is_some_and(|next| next.gap == ", " && next.form == Form::Digits && next.kind.is_some());
    let mut before = tokens.all[..number.start - 1].iter().rev().take(6);
    has_postcode || before.any(|word| word.is(Role::Residence))
}

/// How many words after a number name a place by their capitals, as in "at 7 The Old Maltings".
fn capitalised_place(tokens: &Tokens, number: usize) -> usize {
    let leads_to_place = |word: &Token| matches!(word.folded, "at" | "to" | "is");
    if !tokens.before(number).is_some_and(leads_to_place) {
        return 0;
    }
    let is_named = |word: &&Token| {
        word.gap == " "
            && word.form == Form::Capitalised
            && (may_name_street(word) && !word.is(Role::Month) || word.folded == "the")
    };
    let after = &tokens.all[number + 1..];
    let words = after.iter().take(MOST_WORDS).take_while(is_named).count();
    if words > 1 || words == 1 && after[0].kind.is_some() {
        words
    } else {
        0
    }
}

/// Whether the token at `index` makes a measure of the number before it. A lone letter may be a flat's.
fn is_measure(tokens: &Tokens, index: usize) -> bool {
    tokens.all.get(index).is_some_and(|next| {
        let is_unit = next.is(Role::Unit) && (next.folded.len() > 1 || next.gap.is_empty());
        next.gap.len() <= 1 && (is_unit || next.is(Role::Currency) || next.is(Role::Month))
    })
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
    let gap = tokens.all[number.start].gap;
    if is_measure(tokens, number.end) || !matches!(gap, " " | ", " | ". " | " #" | ": " | ":") {
        return None;
    }
    if last.is(Role::Dwelling) {
        return Some(number.clone());
    }
    let earlier = tokens.before(number.start - 1);
    if last.is(Role::NumberSign) && earlier.is_some_and(|word| word.is(Role::Dwelling)) {
        return Some(number.clone());
    }
    if gap.starts_with(':') {
        return None;
    }
    // As in "Bağdat Caddesi 212".
    let has_capitals = earlier
        .is_some_and(|word| word.form == Form::Capitalised && may_name_street(word))
        && last.form == Form::Capitalised;
    if last.is(Role::StreetAfter) && has_capitals && last.gap == " " && gap == " " {
        return Some(number.start - 2..number.end);
    }
    let ending = ENDINGS.iter().find(|end| last.folded.ends_with(**end));
    if let Some(ending) = ending {
        let words = if last.folded == *ending { 2 } else { 1 };
        return Some(number.start.checked_sub(words)?..number.end);
    }
    for index in (number.start.saturating_sub(MOST_WORDS + 1)..number.start - 1).rev() {
        let (word, next) = (&tokens.all[index], &tokens.all[index + 1]);
        // The Spanish "C/" is short for "calle".
        if word.folded == "c" && matches!(next.gap, "/" | "/ ") {
            return Some(index + 1..number.end);
        }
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
