//! What a run of digits, letters and marks with no space in it can be seen to be.

use super::tokens::{Form, Token};
use crate::sanitise::roles::Role;
use crate::sanitise::wordforms::digit_count;

/// What a numeral's own spelling says of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numeral {
    /// An amount, a measure, a time, a date or a version.
    Figure,
    /// A decimal with enough places to be a latitude.
    Precise,
    /// At most four digits, which identify nobody on their own.
    Short,
    /// More digits, which are no figure.
    Long,
    /// A few letters and digits, as a flight or a seat has.
    ShortCode,
    /// Any other mixture of letters and digits.
    LongCode,
    /// Up to three capitals, which may be part of a number plate or a postcode.
    Letters,
}

/// Reads digits with marks between them.
pub(super) fn of_digits(written: &str) -> Numeral {
    let parts: Vec<&str> = written.split(|c: char| !c.is_numeric()).collect();
    let has_only = |marks: &str| written.chars().all(|c| c.is_numeric() || marks.contains(c));
    let are_small = parts.iter().all(|part| part.len() <= 2);
    let is_figure = match parts.as_slice() {
        // A round number.
        [whole] => whole.len() > 4 && whole.trim_end_matches('0').len() <= whole.len().min(6) - 3,
        _ if written.contains(':') => parts.iter().take(3).all(|part| part.len() <= 2),
        [whole, fraction] if has_only(".") && whole.len() <= 3 && fraction.len() >= 4 => {
            return Numeral::Precise;
        }
        [whole, fraction] if has_only(".,") => whole.len() <= 6 || fraction.len() <= 2,
        [_, _, _] if has_only(".") && are_small => true,
        [first, middle @ .., last] if has_only(".,") => {
            let is_grouped = first.len() <= 3 && middle.iter().all(|part| part.len() == 3);
            let has_cents = written.contains('.') && written.contains(',');
            is_grouped && (has_cents || last.len() == 3 && (has_only(",") || *last == "000"))
        }
        // A range, or a year and a month.
        [from, to] => {
            is_year(from) && (is_year(to) || to.len() == 2)
                || from.len() <= 2 && is_year(to)
                || from.len() <= 4 && to.len() <= 4 && from.ends_with("00") && to.ends_with("00")
        }
        _ => false,
    };
    if is_figure {
        Numeral::Figure
    } else if digit_count(written) <= 4 {
        Numeral::Short
    } else {
        Numeral::Long
    }
}

/// Reads letters and digits that are run together.
pub(super) fn of_mixture(tokens: &[Token]) -> Numeral {
    let is_measure = |token: &Token| token.is(Role::Unit) || token.is(Role::Currency);
    let are_short = tokens
        .iter()
        .all(|token| token.form != Form::Digits || token.folded.len() <= 4);
    let starts_as_measure = tokens[0].form == Form::Digits || tokens[0].is(Role::Currency);
    let words_are_units = tokens
        .iter()
        .all(|token| token.form == Form::Digits || is_measure(token));
    if starts_as_measure
        && !is_like_plate(tokens)
        && words_are_units
        && are_short
        && tokens.len() <= 6
    {
        return Numeral::Figure;
    }
    match tokens {
        // As in `line1`.
        [word, number]
            if word.form == Form::Small
                && word.is_common()
                && word.length() > 3
                && number.folded.len() == 1 =>
        {
            Numeral::Figure
        }
        [word, _] | [_, word] if word.is_word() && word.length() <= 3 && are_short => {
            Numeral::ShortCode
        }
        // As in `v1.2.3`.
        [word, numbers @ ..]
            if word.folded == "v" && are_short && !numbers.iter().any(Token::is_word) =>
        {
            Numeral::Figure
        }
        _ => Numeral::LongCode,
    }
}

/// As in the plates "WX 4471K" and "GD 5M310", whose letters are units too.
fn is_like_plate(tokens: &[Token]) -> bool {
    let is_one_capital = |token: &Token| token.form == Form::Capitalised && token.folded.len() == 1;
    match tokens {
        [digits, letter] => digits.folded.len() == 4 && is_one_capital(letter),
        [first, letter, last] => {
            is_one_capital(letter) && first.folded.len() + last.folded.len() >= 4
        }
        _ => false,
    }
}

pub(super) fn may_be_unix_time(digits: &str) -> bool {
    let is_recent = digits
        .get(..2)
        .is_some_and(|start| ("15".."20").contains(&start));
    [10, 13, 16, 19].contains(&digits.len()) && is_recent
}

pub(super) fn is_year(digits: &str) -> bool {
    digits.len() == 4 && (digits.starts_with("19") || digits.starts_with("20"))
}

/// Whether letters that are run together change case too often to be words, as in `xKfQpTzR`.
pub(super) fn are_random_letters(tokens: &[Token]) -> bool {
    let is_odd = |token: &&Token| token.folded.len() <= 2 || !token.entry.is_everyday();
    tokens.len() >= 3 && tokens.iter().filter(is_odd).count() * 3 > tokens.len() * 2
}
