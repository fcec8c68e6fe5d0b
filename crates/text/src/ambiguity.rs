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
        return Some((
            format!("`{needle}` may be one number with a decimal comma, or two"),
            help,
        ));
    }
    let passage = Passage::new(needle);
    let date = passage
        .dates()
        .first()
        .filter(|date| date.tokens == (0..passage.tokens.len()))?;
    let iso = |day: Day| Some(format!("{}-{:02}-{:02}", day.year?, day.month, day.day));
    let [first, second] = date.readings[..] else {
        return None;
    };
    Some((
        format!("the date `{needle}` may have its month or its day first"),
        format!(
            "write `{}` or `{}`; a spreadsheet respells dates when it saves CSV",
            iso(first)?,
            iso(second)?
        ),
    ))
}
