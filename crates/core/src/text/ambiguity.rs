//! What people type that can be read in two ways.

use super::dates::Day;
use super::normalize::leading_digits;
use super::passage::Passage;

/// Why a sought value cannot be matched without a guess, and how to write it.
pub fn ambiguity(needle: &str) -> Option<(String, String)> {
    let needle = needle.trim();
    if !needle.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if let Some((whole, fraction)) = needle.split_once(',')
        && leading_digits(whole) == whole.len()
        && leading_digits(fraction) == fraction.len()
        && (1..=2).contains(&fraction.len())
    {
        let help = format!("write `{whole}.{fraction}` for one number, or list the two apart");
        return Some((format!("`{needle}` may be one number with a decimal comma, or two"), help));
    }
    let passage = Passage::new(needle);
    let date = passage.dates().first().filter(|date| date.tokens == (0..passage.tokens.len()))?;
    let iso = |day: Day| Some(format!("{}-{:02}-{:02}", day.year?, day.month, day.day));
    let [first, second] = date.readings[..] else { return None };
    Some((
        format!("the date `{needle}` may have its month or its day first"),
        format!(
            "write `{}` or `{}`; a spreadsheet respells dates when it saves CSV",
            iso(first)?,
            iso(second)?
        ),
    ))
}

/// Whether the comma between these two texts may group thousands: "$7,350".
pub fn comma_is_in_number(before: &str, after: &str) -> bool {
    let digits = before.bytes().rev().take(4).take_while(u8::is_ascii_digit).count();
    (1..=3).contains(&digits) && leading_digits(after) == 3
}

/// Whether the comma between these two texts stands before a date's year: "March 5, 2026".
pub fn comma_is_in_date(before: &str, after: &str) -> bool {
    const LONGEST_DAY: usize = "the 22nd of September".len();
    let year = after.strip_prefix(' ').unwrap_or(after);
    if leading_digits(year) != 4 || year[4..].starts_with(['-', '/']) {
        return false;
    }
    let start = before.char_indices().rev().take(LONGEST_DAY).last().map_or(0, |(at, _)| at);
    let passage = Passage::new(&format!("{}, {}", &before[start..], &year[..4]));
    passage.dates().last().is_some_and(|date| date.tokens.end == passage.tokens.len())
}
