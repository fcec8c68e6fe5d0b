//! Numbers and codes that are no amount, time or recent date.

use std::ops::Range;

use callsheet_text::is_among;

use super::numerals::{self, Numeral, is_year};
use super::tokens::{Form, Token, Tokens};
use crate::sanitise::checksums::is_luhn;
use crate::sanitise::dates::{Date, may_be_birth_year};
use crate::sanitise::kind::PrivateKind;
use crate::sanitise::roles::Role;
use crate::sanitise::wordforms::digit_count;

/// How many words before a number its label may stand.
const LABEL_REACH: usize = 4;
const CURRENCY_SIGNS: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];

/// Some tokens with no space between them, and what they are.
type Piece = (Range<usize>, Numeral);

pub(super) fn find(tokens: &mut Tokens, dates: &[Date]) {
    let mut group: Vec<Piece> = Vec::new();
    let mut start = 0;
    while start < tokens.all.len() {
        let piece = start..piece_end(&tokens.all, start);
        let numeral = read_piece(tokens, &piece, dates);
        let goes_on = match tokens.all[start].gap {
            " " | "-" => true,
            " - " | ") " | ")" | " (" | ")-" | " / " => tokens.all[start].form == Form::Digits,
            ", " | "," => numeral == Some(Numeral::Precise),
            _ => false,
        };
        if numeral.is_none() || !goes_on {
            judge_group(tokens, &group);
            group.clear();
        }
        start = piece.end;
        group.extend(numeral.map(|numeral| (piece, numeral)));
    }
    judge_group(tokens, &group);
    find_spelled_digits(tokens);
}

/// As in "six one nine four".
fn find_spelled_digits(tokens: &mut Tokens) {
    let mut start = 0;
    while start < tokens.all.len() {
        let rest = tokens.all[start..].iter();
        let length = rest.take_while(|word| word.is(Role::Digit)).count();
        if length >= 4 {
            tokens.mark(start..start + length, PrivateKind::Number);
        }
        start += length.max(1);
    }
}

/// Where the piece ends that starts with this token.
fn piece_end(all: &[Token], start: usize) -> usize {
    let mut end = start + 1;
    while let Some(next) = all.get(end) {
        let forms = [all[end - 1].form, next.form];
        let is_joined = match next.gap {
            "" | "!" | "^" => !forms.contains(&Form::Unspaced),
            "#" | "$" | "*" => forms == [Form::Capitalised, Form::Digits],
            "-" | "." | "/" | ":" | "," | "_" => forms == [Form::Digits; 2],
            _ => false,
        };
        if !is_joined || next.is_settled || all[start].is_settled {
            break;
        }
        end += 1;
    }
    end
}

/// What a piece is, unless it is only words or has been settled here.
fn read_piece(tokens: &mut Tokens, piece: &Range<usize>, dates: &[Date]) -> Option<Numeral> {
    let own = &tokens.all[piece.clone()];
    if own[0].is_settled || own.len() == 1 && own[0].form == Form::Small {
        return None;
    }
    if !own.iter().any(|token| token.form == Form::Digits) {
        if numerals::are_random_letters(own) {
            tokens.mark(piece.clone(), PrivateKind::Identifier);
            return None;
        }
        let word = &own[0];
        let has_job = word.entry.label.is_some()
            || [Role::Grammar, Role::Unit, Role::Currency]
                .into_iter()
                .any(|role| word.is(role));
        let is_capitals =
            word.form == Form::Capitals && word.folded.len() <= 3 && word.folded != "id";
        return (own.len() == 1 && is_capitals && !has_job).then_some(Numeral::Letters);
    }
    if settle_era_date(tokens, piece)
        || settle_date(tokens, piece, dates)
        || settle_part_of_birth_date(tokens, piece)
    {
        return None;
    }
    let own = &tokens.all[piece.clone()];
    let numeral = if own.iter().any(Token::is_word) {
        numerals::of_mixture(own)
    } else if is_amount(tokens, piece) || is_unix_time(tokens, piece) {
        Numeral::Figure
    } else {
        numerals::of_digits(&tokens.text[tokens.place(piece)])
    };
    // A round number after "account" is an account.
    let is_labelled = numeral == Numeral::Figure
        && piece.len() == 1
        && label_of(tokens, piece.start).is_some()
        && !is_amount(tokens, piece);
    if is_labelled {
        return Some(Numeral::Long);
    }
    if numeral == Numeral::Figure {
        tokens.settle(piece.clone());
        return None;
    }
    Some(numeral)
}

/// Replaces the figures of a date such as 平成3年8月21日, which is in a Japanese era long past.
fn settle_era_date(tokens: &mut Tokens, piece: &Range<usize>) -> bool {
    const PAST_ERAS: [&str; 3] = ["大正", "昭和", "平成"];
    let before = tokens.text[..tokens.place(piece).start].trim_end();
    if !PAST_ERAS.iter().any(|era| before.ends_with(era)) {
        return false;
    }
    for at in (piece.start..tokens.all.len()).step_by(2).take(3) {
        if tokens.all[at].form != Form::Digits {
            break;
        }
        tokens.mark(at..at + 1, PrivateKind::Number);
    }
    true
}

/// Settles a piece that is a date or a part of one. A date long past is taken for a date of birth.
fn settle_date(tokens: &mut Tokens, piece: &Range<usize>, dates: &[Date]) -> bool {
    let place = tokens.place(piece);
    let started = dates.partition_point(|date| date.range.start <= place.start);
    let covers = |date: &&Date| {
        let has_time = tokens.text[date.range.end..].starts_with('T') && place.len() <= 35;
        date.range.end >= place.end || date.range.start == place.start && has_time
    };
    let label = label_of(tokens, piece.start);
    if let Some(date) = dates[started.saturating_sub(3)..started]
        .iter()
        .find(covers)
    {
        let is_birth = date.may_be_birth() || label == Some(PrivateKind::BirthDate);
        // Eight digits, or a sort code, may spell a date by chance.
        let is_doubtful = place.len() == 8 && date.range == place;
        if is_doubtful
            && (label.is_some() || piece.len() == 1 && is_birth)
            && label != Some(PrivateKind::BirthDate)
        {
            return false;
        }
        let finding = (date.range.clone(), PrivateKind::BirthDate);
        if is_birth && tokens.found.last() != Some(&finding) {
            tokens.found.push(finding);
        }
        tokens.settle(piece.clone());
        return true;
    }
    // As in "5 de junio de 1988".
    let near = tokens.all[piece.start..].iter().take(5);
    let Some(length) = near
        .clone()
        .skip(1)
        .position(|token| token.form == Form::Digits)
    else {
        return false;
    };
    let year = tokens.all[piece.start + length + 1].folded;
    // One word between a day and a year is taken for a month, in whatever language.
    let is_birth = place.len() <= 2
        && (length == 1 || near.take(length + 1).any(|token| token.is(Role::Month)))
        && is_year(year)
        && (year.parse().is_ok_and(may_be_birth_year) || label == Some(PrivateKind::BirthDate));
    if is_birth {
        tokens.mark(
            piece.start..piece.start + length + 2,
            PrivateKind::BirthDate,
        );
    }
    is_birth
}

/// Replaces a year, or a day with its month, that a label shows to be of someone's birth.
fn settle_part_of_birth_date(tokens: &mut Tokens, piece: &Range<usize>) -> bool {
    if label_of(tokens, piece.start) != Some(PrivateKind::BirthDate) {
        return false;
    }
    let first = &tokens.all[piece.start];
    let near = &tokens.all[piece.start.saturating_sub(1)..tokens.all.len().min(piece.end + 2)];
    let is_day = first.folded.len() <= 2 && near.iter().any(|word| word.is(Role::Month));
    if !is_day && !is_year(first.folded) {
        return false;
    }
    // In 1985년 4월 12일, each figure has its unit.
    let mut at = piece.start;
    loop {
        tokens.mark(at..at + 1, PrivateKind::BirthDate);
        match &tokens.all[at + 1..] {
            [unit, next, ..] if unit.form == Form::Unspaced && next.form == Form::Digits => at += 2,
            _ => break,
        }
    }
    tokens.settle(piece.clone());
    true
}

/// Whether four digits have nothing to show that they are a year, a count or the number of a thing.
/// They may then be a PIN, a postcode or the end of a card's number.
fn is_unexplained(tokens: &Tokens, piece: &Range<usize>) -> bool {
    let token = &tokens.all[piece.start];
    if piece.len() > 1 || token.form != Form::Digits || token.folded.len() != 4 {
        return false;
    }
    let is_counted = tokens.all.get(piece.end).is_some_and(|next| {
        let is_plural = next.folded.ends_with('s') && next.is_common() && !next.entry.is_foreign;
        next.gap == " "
            && (is_plural && !next.is(Role::Grammar)
                || next.is(Role::Unit) && next.folded.len() > 1)
    });
    let is_in_code = piece.start > 0 && matches!(token.gap, "-" | "_" | "/" | "=");
    let is_operator = |token: &Token| {
        [" + ", " - ", " * ", " / ", " = "]
            .iter()
            .any(|sign| token.gap.contains(sign))
    };
    let is_in_sum = match (tokens.before(piece.start), tokens.all.get(piece.end)) {
        (Some(before), _) if before.form == Form::Digits && is_operator(token) => true,
        (_, next) => next.is_some_and(|next| next.form == Form::Digits && is_operator(next)),
    };
    let is_plain = is_year(token.folded) || token.folded.ends_with("00");
    !(is_plain || is_counted || is_in_sum || is_in_code || is_of_thing(tokens, piece.start))
}

/// Whether a word such as "order" or "total" stands just before a token.
fn is_of_thing(tokens: &Tokens, index: usize) -> bool {
    let mut before = tokens.all[..index].iter().rev().take(3);
    before.any(|word| word.is(Role::Thing) || word.is(Role::Currency))
}

/// A phone number may look the same, so the word before it must tell of a time.
fn is_unix_time(tokens: &Tokens, piece: &Range<usize>) -> bool {
    const WORDS: &str = "at time timestamp ts created updated expires since until epoch";
    piece.len() == 1
        && numerals::may_be_unix_time(tokens.all[piece.start].folded)
        && tokens
            .before(piece.start)
            .is_some_and(|word| is_among(word.folded, WORDS))
}

/// Whether a currency or a unit stands beside a number that is short enough to be an amount.
fn is_amount(tokens: &Tokens, piece: &Range<usize>) -> bool {
    let place = tokens.place(piece);
    let written = &tokens.text[place.clone()];
    if written.contains(['-', '/', '_'])
        || written.starts_with('0')
        || piece.len() == 1 && written.len() > 8
    {
        return false;
    }
    let gap = tokens.all[piece.start].gap;
    let has_sign = gap.trim_end().ends_with(CURRENCY_SIGNS)
        || tokens.text[place.end..]
            .trim_start_matches(' ')
            .starts_with(CURRENCY_SIGNS);
    let follows_currency = gap == " "
        && tokens
            .before(piece.start)
            .is_some_and(|it| it.is(Role::Currency));
    let has_unit = tokens.all.get(piece.end).is_some_and(|next| {
        let is_unit = next.is(Role::Unit) && next.folded.len() > 2;
        matches!(next.gap, "" | " ") && (next.is(Role::Currency) || is_unit)
    });
    has_sign || follows_currency || has_unit
}

/// The kind that the nearest label before a token gives it.
fn label_of(tokens: &Tokens, index: usize) -> Option<PrivateKind> {
    let before = tokens.all[..index].iter().rev().take(LABEL_REACH);
    before
        .take_while(|token| token.form != Form::Digits)
        .find_map(|token| token.entry.label)
}

/// Judges pieces that stand side by side, as those of a phone number or a postcode do.
fn judge_group(tokens: &mut Tokens, group: &[Piece]) {
    let count = |wanted: &[Numeral]| group.iter().filter(|(_, it)| wanted.contains(it)).count();
    let is_numeric = |piece: &&Piece| piece.1 != Numeral::Letters;
    let (Some(first), Some(last)) = (
        group.iter().find(is_numeric),
        group.iter().rfind(is_numeric),
    ) else {
        return;
    };
    let mut range = first.0.start..last.0.end;
    let written = &tokens.text[tokens.place(&range)];
    let digits = digit_count(written);
    let label = label_of(tokens, range.start);
    let codes = count(&[Numeral::ShortCode, Numeral::LongCode]);
    let are_years = written.split([' ', '-']).all(is_year);

    let is_sum = group.len() == 2 && written.contains(" - ") && label.is_none();
    let is_long = count(&[Numeral::Long, Numeral::LongCode]) > 0;
    let is_private = if count(&[Numeral::Precise]) > 0 && !is_long {
        count(&[Numeral::Precise]) == 2 || label == Some(PrivateKind::Address)
    } else {
        let has_letters = codes + count(&[Numeral::Letters]) > 0;
        let is_labelled = match label {
            Some(PrivateKind::Secret) => digits >= 3 || codes > 0,
            None | Some(PrivateKind::Phone | PrivateKind::Account | PrivateKind::BirthDate) => {
                false
            }
            Some(PrivateKind::Identifier) if has_letters => digits >= 2,
            Some(_) => digits >= 4 && !are_years,
        };
        let is_plate = codes >= 2
            || codes == 1 && count(&[Numeral::Letters]) > 0
            || has_letters && digits >= 5
            || has_letters
                && (group.len() > 2 || group.len() == 2 && tokens.all[group[1].0.start].gap == " ")
                && digits >= 3
                && !is_of_thing(tokens, group[0].0.start);
        is_long
            || group.iter().any(|(piece, _)| is_unexplained(tokens, piece))
            || is_labelled
            || is_plate
            || (digits >= 7 || digits == 6 && group.len() > 2) && !are_years && !is_sum
    };
    if !is_private {
        for (piece, _) in group.iter().filter(is_numeric) {
            tokens.settle(piece.clone());
            tokens.all[piece.start].is_bare_number = tokens.all[piece.start].form == Form::Digits
                && (piece.len() == 1 || matches!(tokens.all[piece.start + 1].gap, "/" | "-"))
                && !are_years;
        }
        return;
    }
    let own = &tokens.all[range.clone()];
    let kind = match label {
        _ if codes == 0 && digits >= 14 && is_luhn(written) => PrivateKind::Card,
        Some(kind) if kind != PrivateKind::BirthDate => kind,
        _ if codes > 0 => PrivateKind::Identifier,
        _ if own[0].gap.ends_with(['+', '(']) && digits >= 7 => PrivateKind::Phone,
        _ => PrivateKind::Number,
    };
    if count(&[Numeral::Long]) == 0 {
        range = group[0].0.start..group[group.len() - 1].0.end;
    }
    // An id keeps a prefix such as the W of W2378156, which a tool may check.
    if let [prefix, _] = own
        && range.len() == 2
        && prefix.is_word()
        && prefix.folded.len() <= 3
        && digits >= 5
    {
        tokens.settle(range.clone());
        range.start += 1;
    }
    tokens.mark(range, kind);
}
