//! The words and ranges that dates are made of, for every reader and writer of dates.

use super::normalize::is_among;

/// The English names of the months, in lower case.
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

/// Whether these are the numbers of a month and of a day in some month.
pub fn is_month_and_day(month: i16, day: i16) -> bool {
    (1..=12).contains(&month) && (1..=31).contains(&day)
}

/// Whether a word is the "st" of "1st", or the like.
pub fn is_ordinal_ending(word: &str) -> bool {
    is_among(word, "st nd rd th")
}

/// The ending that makes an ordinal of a day of the month.
pub fn ordinal_ending(day: u32) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}

/// The number of the month that a word names, in full or as "Mar" or "Sept", in any case.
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
