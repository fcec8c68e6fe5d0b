//! Dates in their common spellings, read so that another date can be written in the same way.

use std::ops::Range;

use callsheet_text::{MONTHS, is_among, month};

use super::view::{View, Words};

const ORDINALS: &str = "st nd rd th";

/// What all spellings of a date have in common, which the century is not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Day {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

pub(super) struct Date {
    pub range: Range<usize>,
    day: Day,
    /// Where the year, the month and the day are written.
    parts: [Range<usize>; 3],
    /// As in `03/04/1980`.
    may_be_swapped: bool,
}

pub(super) fn within(text: &str) -> Vec<Date> {
    find(text, &View::as_written(text).words())
}

/// Every day that a date in `text` may mean.
pub(super) fn days_within(text: &str) -> Vec<Day> {
    within(text).iter().flat_map(Date::readings).collect()
}

pub(super) fn find(text: &str, words: &Words) -> Vec<Date> {
    let is_number =
        |(_, word): &(Range<usize>, Range<usize>)| text.as_bytes()[word.start].is_ascii_digit();
    let starts = (0..words.spans.len()).map(|first| &words.spans[first..]);
    starts
        .filter(|spans| spans.iter().take(3).any(is_number))
        .filter_map(|spans| {
            Date::starting(text, spans.iter().take(6).map(|(_, word)| word.clone()))
        })
        .collect()
}

impl Date {
    fn starting(text: &str, mut words: impl Iterator<Item = Range<usize>>) -> Option<Self> {
        let first = words.next()?;
        if first.len() == 8
            && text[first.clone()]
                .bytes()
                .all(|byte| byte.is_ascii_digit())
        {
            let cut = |a, b| {
                [
                    first.start..first.start + a,
                    first.start + a..first.start + b,
                    first.start + b..first.end,
                ]
            };
            return Self::of(text, cut(4, 6)).or_else(|| Self::of(text, cut(2, 4)));
        }
        let is_filler = |word: &str| is_among(word, ORDINALS) || is_among(word, "of the 年 月");
        let mut parts = words.filter(|word| !is_filler(&text[word.clone()]));
        let (second, third) = (parts.next()?, parts.next()?);
        let gaps = [
            &text[first.end..second.start],
            &text[second.end..third.start],
        ];
        let is_named = [&first, &second]
            .iter()
            .any(|part| month(&text[(*part).clone()]).is_some());
        let fits = match is_named {
            true => gaps.iter().all(|gap| {
                gap.len() <= 8
                    && gap
                        .chars()
                        .all(|c| c.is_alphabetic() || " ,./-'".contains(c))
            }),
            false => {
                gaps == ["年", "月"]
                    || gaps[0] == gaps[1]
                        && ["", "-", "/", "."].contains(&gaps[0].trim_matches(' '))
            }
        };
        fits.then(|| Self::of(text, [first, second, third]))?
    }

    fn of(text: &str, written: [Range<usize>; 3]) -> Option<Self> {
        let range = written[0].start..written[2].end;
        let orders: &[[usize; 3]] =
            if written[0].len() == 4 && text.as_bytes()[range.start].is_ascii_digit() {
                &[[0, 1, 2]]
            } else {
                &[[2, 0, 1], [2, 1, 0]]
            };
        orders.iter().find_map(|order| {
            let parts = order.map(|place| written[place].clone());
            let [year, name, day] = parts.clone().map(|part| &text[part]);
            let small = |part: &str, most| {
                part.parse::<u32>()
                    .ok()
                    .filter(|n| part.len() <= 2 && (1..=most).contains(n))
            };
            let year = year
                .parse::<u32>()
                .ok()
                .filter(|n| year.len() == 2 || (1900..2100).contains(n))?;
            let named = month(name).map(|number| number.unsigned_abs().into());
            let day = Day {
                year: year % 100,
                month: named.or(small(name, 12))?,
                day: small(day, 31)?,
            };
            let may_be_swapped = named.is_none() && orders.len() > 1 && day.day <= 12;
            Some(Self {
                range: range.clone(),
                day,
                parts,
                may_be_swapped,
            })
        })
    }

    pub fn readings(&self) -> impl Iterator<Item = Day> + use<> {
        let swapped = Day {
            month: self.day.day,
            day: self.day.month,
            ..self.day
        };
        std::iter::once(self.day).chain(self.may_be_swapped.then_some(swapped))
    }

    /// What takes the place of each letter and digit of the date, to spell another of the 1900s. In lower case.
    pub fn respelled(&self, text: &str, other: impl Fn(Day) -> Day) -> Vec<String> {
        let new = other(self.day);
        let [year, name, day] = self.parts.clone().map(|part| &text[part]);
        let (is_named, is_spaced) = (
            month(name).is_some(),
            text[self.range.clone()].contains(' '),
        );
        let is_padded = day.starts_with('0')
            || name.starts_with('0')
            || day.len() == 2 && (name.len() == 2 || is_named && !is_spaced);
        let figures = |number: u32| {
            if is_padded {
                format!("{number:02}")
            } else {
                number.to_string()
            }
        };
        let full_name = MONTHS[new.month as usize - 1];
        let new_month = match is_named {
            false => figures(new.month),
            true if is_spaced && MONTHS.iter().any(|full| full.eq_ignore_ascii_case(name)) => {
                full_name.to_owned()
            }
            true => full_name[..3].to_owned(),
        };
        let mut changes = vec![
            (
                self.parts[0].clone(),
                (1900 + new.year).to_string()[4usize.saturating_sub(year.len())..].to_owned(),
            ),
            (self.parts[1].clone(), new_month),
            (self.parts[2].clone(), figures(new.day)),
        ];
        let ordinal = self.parts[2].end..self.parts[2].end + 2;
        if text
            .get(ordinal.clone())
            .is_some_and(|ending| is_among(ending, ORDINALS))
        {
            let ending = match new.day {
                1 | 21 => "st",
                2 | 22 => "nd",
                3 | 23 => "rd",
                _ => "th",
            };
            changes.push((ordinal, ending.to_owned()));
        }
        let piece =
            |(at, real): (usize, char)| match changes.iter().find(|(part, _)| part.contains(&at)) {
                // The last character of a part takes all that is left of the new one.
                Some((part, new)) => new
                    .chars()
                    .skip(at - part.start)
                    .take(if at + 1 == part.end { usize::MAX } else { 1 })
                    .collect(),
                None => real.to_string(),
            };
        text.char_indices()
            .filter(|(_, real)| real.is_alphanumeric())
            .map(piece)
            .collect()
    }
}
