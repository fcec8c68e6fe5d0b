//! Finds dates, in figures or with an English month.

use std::ops::Range;

use super::calendar::{is_month_and_day, month};
use super::normalize::is_among;
use super::ordinals::ordinal;
use super::token::TokenKind;
use super::tokenized::Tokenized;

/// A day of the calendar. A text may leave out its year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Day {
    pub year: Option<i16>,
    pub month: i8,
    pub day: i8,
}

impl Day {
    fn new(year: Option<i16>, month: i16, day: i16) -> Option<Day> {
        is_month_and_day(month, day).then_some(Day {
            year,
            month: month as i8,
            day: day as i8,
        })
    }

    /// The day that is so many days later, or earlier for a negative number.
    pub fn plus(self, days: i32) -> Option<Day> {
        const A_LEAP_YEAR: i16 = 2000;
        let date =
            jiff::civil::Date::new(self.year.unwrap_or(A_LEAP_YEAR), self.month, self.day).ok()?;
        let date = date
            .checked_add(jiff::Span::new().try_days(days).ok()?)
            .ok()?;
        Some(Day {
            year: self.year.map(|_| date.year()),
            month: date.month(),
            day: date.day(),
        })
    }

    /// Days since a fixed day, for a real date with a year.
    pub fn number(self) -> Option<i32> {
        let date = jiff::civil::Date::new(self.year?, self.month, self.day).ok()?;
        Some((date - jiff::civil::Date::ZERO).get_days())
    }
}

/// A date as it is written in a text.
#[derive(Debug, Clone)]
pub(super) struct Date {
    pub tokens: Range<usize>,
    /// The days that it may mean: two for "03/04/2026", and otherwise one.
    pub readings: Vec<Day>,
}

/// The dates of a passage, in order.
pub(super) fn dates(text: &Tokenized) -> Vec<Date> {
    let mut found: Vec<Date> = Vec::new();
    let mut at = 0;
    while at < text.tokens.len() {
        if let Some(date) = in_figures(text, at) {
            found.push(date);
        } else if let Some(dates) = with_month(text, at) {
            found.extend(dates);
        }
        let last_end = found.last().map_or(0, |date| date.tokens.end);
        at = last_end.max(at + 1);
    }
    found
}

/// The days that a token moves a date by: "tomorrow", "next week", "30 days".
pub(super) fn shift(text: &Tokenized, at: usize) -> Option<i32> {
    let word = text.word(at);
    let count = match text.tokens[at].kind {
        TokenKind::Number(count) if count.fract() == 0.0 && (1.0..=366.0).contains(&count) => {
            count as i32
        }
        TokenKind::Word if is_among(word, "tomorrow yesterday") => return Some(1),
        TokenKind::Word if word == "day" && is_among(text.next_word(at), "after before") => {
            return Some(1);
        }
        TokenKind::Word if is_among(word, "a next following previous") => 1,
        _ => return None,
    };
    let unit = text.next_word(at);
    [("day days", 1), ("week weeks", 7)]
        .into_iter()
        .find_map(|(names, days)| is_among(unit, names).then_some(count * days))
}

/// Reads a date such as "2026-03-03", "3.3.2026", "03-Mar-2026", "3/3/26" or "3/14".
fn in_figures(text: &Tokenized, at: usize) -> Option<Date> {
    let word = text.word(at);
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let slashed = (at + 1..at + 3)
        .take_while(|&next| text.gap(next) == "/")
        .count();
    let tokens = at..at + 1 + slashed;
    let parts: Vec<&str> = text
        .span(tokens.clone())
        .trim_end_matches('T')
        .split(['/', '-', '.'])
        .collect();
    let number = |part: &str| part.parse::<i16>().ok();
    let (year, first, second) = match parts[..] {
        [year, month, day] if year.len() == 4 => {
            return Some(Date {
                tokens,
                readings: vec![Day::new(number(year), number(month)?, number(day)?)?],
            });
        }
        [day, name, year] if month(name).is_some() => {
            return Some(Date {
                tokens,
                readings: vec![Day::new(full_year(year), month(name)?, number(day)?)?],
            });
        }
        // "1.2.30" is a version, and "1/2" a fraction.
        [first, second, year] if slashed > 0 || year.len() == 4 => {
            (Some(full_year(year)?), first, second)
        }
        [first, second]
            if slashed > 0 && is_among(text.previous_word(at), "on by due until from since") =>
        {
            (None, first, second)
        }
        _ => return None,
    };
    let (first, second) = (number(first)?, number(second)?);
    let mut readings: Vec<Day> = Day::new(year, first, second)
        .into_iter()
        .chain(Day::new(year, second, first))
        .collect();
    readings.dedup();
    // Where dates are written with dots, the day comes first.
    if readings.len() == 2 && word.contains('.') {
        readings.remove(0);
    }
    (!readings.is_empty()).then_some(Date { tokens, readings })
}

/// Reads a year of four digits, or of two, which stand for 1970 to 2069.
fn full_year(text: &str) -> Option<i16> {
    let year: i16 = text.parse().ok()?;
    match text.len() {
        2 => Some(year + if year < 70 { 2000 } else { 1900 }),
        4 => Some(year),
        _ => None,
    }
}

/// Reads "March 3rd, 2026" or "3rd of March". "March 3-5" and "3-5 March" are two dates each.
fn with_month(text: &Tokenized, at: usize) -> Option<Vec<Date>> {
    let follows = |next: usize| matches!(text.gap(next), " " | ". " | ", " | " , " | "-" | ",");
    let (month, first, second, mut end) = if let Some(month) = month_at(text, at) {
        let place = at + 1 + usize::from(text.next_word(at) == "the");
        let abbreviated = text.word(at).len() <= 4 && text.gap(place) == ". ";
        if text.gap(place) != " " && !abbreviated {
            return None;
        }
        let (first, second, end) = days_from(text, place)?;
        (month, first, second, end)
    } else {
        let (first, second, end) = days_from(text, at)?;
        let place = end + usize::from(text.word(end) == "of");
        if !matches!(text.gap(place), " " | "-") {
            return None;
        }
        (month_at(text, place)?, first, second, place + 1)
    };
    let year = text
        .word(end)
        .parse()
        .ok()
        .filter(|year| (1900..2200).contains(year) && follows(end));
    end += usize::from(year.is_some());
    let date = |day| {
        Some(Date {
            tokens: at..end,
            readings: vec![Day::new(year, month, day)?],
        })
    };
    std::iter::once(first).chain(second).map(date).collect()
}

/// Reads "3" or "3-5" as the first day, any second day, and the index of the token after them.
fn days_from(text: &Tokenized, at: usize) -> Option<(i16, Option<i16>, usize)> {
    let first = day(text, at)?;
    if matches!(text.gap(at + 1), "-" | " - ")
        && let Some(second) = day(text, at + 1)
        && second > first
    {
        return Some((first, Some(second), at + 2));
    }
    Some((first, None, at + 1))
}

/// The day of the month that a token such as "3" or "3rd" names.
fn day(text: &Tokenized, at: usize) -> Option<i16> {
    let token = text.tokens.get(at).filter(|token| token.unit.is_none())?;
    let day = match token.kind {
        TokenKind::Ordinal => ordinal(text, at)?.try_into().ok()?,
        // "The third of May" is a date, but "you may first ask" is not.
        TokenKind::Word if text.next_word(at) == "of" => ordinal(text, at)?.try_into().ok()?,
        _ => text.word(at).parse().ok()?,
    };
    (1..=31).contains(&day).then_some(day)
}

fn month_at(text: &Tokenized, at: usize) -> Option<i16> {
    let word = text.word(at);
    // In "2 may be late" there is no month.
    let is_verb =
        word == "may" && is_among(text.next_word(at), "be have not need take apply also still");
    if is_verb { None } else { month(word) }
}
