//! Finds dates, in figures or with an English month.

use std::ops::Range;

use super::normalize::is_among;
use super::passage::Passage;
use super::token::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Day {
    pub year: Option<i16>,
    pub month: i8,
    pub day: i8,
}

impl Day {
    fn new(year: Option<i16>, month: i16, day: i16) -> Option<Day> {
        let fits = (1..=12).contains(&month) && (1..=31).contains(&day);
        fits.then_some(Day {
            year,
            month: month as i8,
            day: day as i8,
        })
    }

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

#[derive(Debug, Clone)]
pub(super) struct Date {
    pub tokens: Range<usize>,
    /// Two for "03/04/2026", otherwise one.
    pub readings: Vec<Day>,
}

/// The dates of a passage, in order.
pub(super) fn dates(passage: &Passage) -> Vec<Date> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < passage.tokens.len() {
        let dates = in_figures(passage, at)
            .map(|date| vec![date])
            .or_else(|| with_month(passage, at));
        found.extend(dates.into_iter().flatten());
        at = found
            .last()
            .map_or(0, |date: &Date| date.tokens.end)
            .max(at + 1);
    }
    found
}

/// The days that a token moves a date by: "tomorrow", "next week", "30 days".
pub(super) fn shift(passage: &Passage, at: usize) -> Option<i32> {
    let word = passage.word(at);
    let count = match passage.tokens[at].kind {
        Kind::Number(count) if count.fract() == 0.0 && (1.0..=366.0).contains(&count) => {
            count as i32
        }
        Kind::Word if is_among(word, "tomorrow yesterday") => return Some(1),
        Kind::Word if word == "day" && is_among(passage.next_word(at), "after before") => {
            return Some(1);
        }
        Kind::Word if is_among(word, "a next following previous") => 1,
        _ => return None,
    };
    let unit = passage.next_word(at);
    [("day days", 1), ("week weeks", 7)]
        .into_iter()
        .find_map(|(names, days)| is_among(unit, names).then_some(count * days))
}

/// "2026-03-03", "3.3.2026", "03-Mar-2026", "3/3/26" or "3/14".
fn in_figures(passage: &Passage, at: usize) -> Option<Date> {
    let word = passage.word(at);
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let slashed = (at + 1..at + 3)
        .take_while(|&next| passage.gap(next) == "/")
        .count();
    let tokens = at..at + 1 + slashed;
    let parts: Vec<&str> = passage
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
            if slashed > 0 && is_among(passage.previous_word(at), "on by due until from since") =>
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

fn full_year(text: &str) -> Option<i16> {
    let year: i16 = text.parse().ok()?;
    match text.len() {
        2 => Some(year + if year < 70 { 2000 } else { 1900 }),
        4 => Some(year),
        _ => None,
    }
}

/// "March 3rd, 2026" or "3rd of March"; "March 3-5" and "3-5 March" are two dates each.
fn with_month(passage: &Passage, at: usize) -> Option<Vec<Date>> {
    let follows = |next: usize| matches!(passage.gap(next), " " | ". " | ", " | "-" | ",");
    let days_from = |first: usize| {
        let second =
            day(passage, first + 1).filter(|_| matches!(passage.gap(first + 1), "-" | " - "));
        let second = second.filter(|&second| Some(second) > day(passage, first));
        Some((
            day(passage, first)?,
            second,
            first + 1 + usize::from(second.is_some()),
        ))
    };
    let (month, first, second, mut end) = if let Some(month) = month_at(passage, at) {
        let place = at + 1 + usize::from(passage.next_word(at) == "the");
        let abbreviated = passage.word(at).len() <= 4 && passage.gap(place) == ". ";
        let (first, second, end) =
            days_from(place).filter(|_| passage.gap(place) == " " || abbreviated)?;
        (month, first, second, end)
    } else {
        let (first, second, end) = days_from(at)?;
        let place = end + usize::from(passage.word(end) == "of");
        let month = month_at(passage, place).filter(|_| matches!(passage.gap(place), " " | "-"))?;
        (month, first, second, place + 1)
    };
    let year = passage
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

fn day(passage: &Passage, at: usize) -> Option<i16> {
    let token = passage
        .tokens
        .get(at)
        .filter(|token| token.unit.is_none())?;
    let word = passage.word(at);
    let digits = if token.kind == Kind::Ordinal {
        &word[..word.len() - 2]
    } else {
        word
    };
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

fn month_at(passage: &Passage, at: usize) -> Option<i16> {
    let word = passage.word(at);
    // "2 may be late"
    let is_verb = word == "may"
        && is_among(
            passage.next_word(at),
            "be have not need take apply also still",
        );
    month(word).filter(|_| !is_verb)
}

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub fn month(word: &str) -> Option<i16> {
    let length = if word.eq_ignore_ascii_case("sept") {
        4
    } else {
        3
    };
    let is_named = |name: &str| {
        name.eq_ignore_ascii_case(word)
            || name
                .get(..length)
                .is_some_and(|short| short.eq_ignore_ascii_case(word))
    };
    MONTHS
        .into_iter()
        .zip(1..)
        .find_map(|(name, number)| is_named(name).then_some(number))
}
