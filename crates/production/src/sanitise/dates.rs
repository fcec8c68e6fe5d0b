//! Dates in their common spellings, read so that another date can be written in the same way.
//!
//! The names of months, the ordinals and the ranges of days are those that replies are read with. The
//! layouts are wider, since a date of birth that is missed is a leak, while in a reply a version or an
//! id must not be taken for a date.

use std::ops::Range;
use std::sync::LazyLock;

use callsheet_text::calendar::{
    MONTHS, is_month_and_day, is_ordinal_ending, month, ordinal_ending,
};
use callsheet_text::is_among;

use super::decoded::{DecodedText, Words};

/// The most words in a date, as in "5 th of March of 1990".
const MOST_WORDS: usize = 6;

/// What all spellings of a date have in common. The year is without its century.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Day {
    pub year: u32,
    pub month: u32,
    pub day: u32,
}

/// A date, and where it is written in a text.
pub(super) struct Date {
    pub range: Range<usize>,
    day: Day,
    /// Where the year, the month and the day are written.
    parts: [Range<usize>; 3],
    /// Whether the day and the month can be read the other way round, as in `03/04/1980`.
    may_be_swapped: bool,
}

/// Whether a year is so long ago that a date in it is more likely someone's birth than an order or a booking.
pub(super) fn may_be_birth_year(year: u32) -> bool {
    year + 13 <= *THIS_YEAR
}

static THIS_YEAR: LazyLock<u32> = LazyLock::new(|| {
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC);
    today.year().unsigned_abs().into()
});

/// The dates in a text.
pub(super) fn within(text: &str) -> Vec<Date> {
    find(text, &DecodedText::as_written(text).words())
}

/// Every day that a date in `text` may mean.
pub(super) fn days_within(text: &str) -> Vec<Day> {
    within(text).iter().flat_map(Date::readings).collect()
}

/// The dates in a text whose words are already known.
pub(super) fn find(text: &str, words: &Words) -> Vec<Date> {
    let mut dates = Vec::new();
    if text.bytes().filter(u8::is_ascii_digit).count() < 3 {
        return dates;
    }
    for first in 0..words.spans.len() {
        let places = words.spans[first..]
            .iter()
            .map(|(_, in_text)| in_text.clone());
        let has_number = places
            .clone()
            .take(3)
            .any(|word| text.as_bytes()[word.start].is_ascii_digit());
        if has_number && let Some(date) = Date::starting(text, places.take(MOST_WORDS)) {
            dates.push(date);
        }
    }
    dates
}

impl Date {
    /// The date that starts with the first of these words, if any.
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
        let is_figures = |word: &str| word.as_bytes()[0].is_ascii_digit();
        let is_month = |word: &str| !is_figures(word) && month(word).is_some();
        if !is_figures(&text[first.clone()]) && !is_month(&text[first.clone()]) {
            return None;
        }
        let is_filler = |word: &str| {
            !is_figures(word) && (is_ordinal_ending(word) || is_among(word, "of the 年 月"))
        };
        let mut parts = words.filter(|word| !is_filler(&text[word.clone()]));
        let (second, third) = (parts.next()?, parts.next()?);
        let gaps = [
            &text[first.end..second.start],
            &text[second.end..third.start],
        ];
        let is_named = [&first, &second]
            .iter()
            .any(|part| is_month(&text[(*part).clone()]));
        let fits = if is_named {
            gaps.into_iter().all(may_part_named_date)
        } else {
            gaps == ["年", "月"]
                || gaps[0] == gaps[1] && ["", "-", "/", "."].contains(&gaps[0].trim_matches(' '))
        };
        if !fits {
            return None;
        }
        Self::of(text, [first, second, third])
    }

    /// Reads three parts as year, month and day if the first has four digits. Otherwise the year is
    /// last, and the month is tried before the day.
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
            let small = |part: &str| {
                if part.len() <= 2 {
                    part.parse::<i16>().ok()
                } else {
                    None
                }
            };
            let year = year
                .parse::<u32>()
                .ok()
                .filter(|n| year.len() == 2 || (1900..2100).contains(n))?;
            let named = if small(name).is_some() {
                None
            } else {
                month(name)
            };
            let month_number = named.or(small(name))?;
            let day_number = small(day)?;
            if !is_month_and_day(month_number, day_number) {
                return None;
            }
            let day = Day {
                year: year % 100,
                month: month_number.unsigned_abs().into(),
                day: day_number.unsigned_abs().into(),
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

    /// Whether it is long past. A year of two digits that is far ahead is one of the last century.
    pub fn may_be_birth(&self) -> bool {
        let year = 2000 + self.day.year;
        may_be_birth_year(year) || year > *THIS_YEAR + 12
    }

    /// The one or two days that the date may mean.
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
        let is_named = month(name).is_some();
        let is_spaced = text[self.range.clone()].contains(' ');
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
        let new_month = if !is_named {
            figures(new.month)
        } else if is_spaced && MONTHS.iter().any(|full| full.eq_ignore_ascii_case(name)) {
            full_name.to_owned()
        } else {
            full_name[..3].to_owned()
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
        if text.get(ordinal.clone()).is_some_and(is_ordinal_ending) {
            changes.push((ordinal, ordinal_ending(new.day).to_owned()));
        }
        let mut pieces = Vec::new();
        for (at, real) in text.char_indices() {
            if !real.is_alphanumeric() {
                continue;
            }
            let Some((part, new)) = changes.iter().find(|(part, _)| part.contains(&at)) else {
                pieces.push(real.to_string());
                continue;
            };
            // The last character of a part takes all that is left of the new one.
            let length = if at + 1 == part.end { usize::MAX } else { 1 };
            pieces.push(new.chars().skip(at - part.start).take(length).collect());
        }
        pieces
    }
}

/// Whether this may stand between the parts of a date that names its month, as in "5th of March, '90".
fn may_part_named_date(gap: &str) -> bool {
    gap.len() <= 8
        && gap
            .chars()
            .all(|c| c.is_alphabetic() || " ,./-'".contains(c))
}
