//! Tells a comma that is part of a value from one that separates the items of a list.

use jiff::fmt::strtime;

/// Whether the comma between these two texts may group thousands: "$7,350".
pub(super) fn comma_is_in_number(before: &str, after: &str) -> bool {
    let digits = before
        .bytes()
        .rev()
        .take(4)
        .take_while(u8::is_ascii_digit)
        .count();
    (1..=3).contains(&digits) && leading_digits(after) == 3
}

/// Whether the comma between these two texts stands before a date's year: "March 5, 2026".
pub(super) fn comma_is_in_date(before: &str, after: &str) -> bool {
    let year = after.strip_prefix(' ').unwrap_or(after);
    if leading_digits(year) != 4 || year[4..].starts_with(['-', '/']) {
        return false;
    }
    let mut words = before
        .rsplit(|c: char| !c.is_alphanumeric())
        .take(8)
        .filter(|word| !word.is_empty() && !["of", "the"].contains(word));
    let (Some(last), Some(second_last)) = (words.next(), words.next()) else {
        return false;
    };
    is_month(second_last) && is_day(last) || is_day(second_last) && is_month(last)
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn is_month(word: &str) -> bool {
    let is_written_as = |format: &&str| strtime::parse(format, word).is_ok();
    word.eq_ignore_ascii_case("sept") || ["%B", "%b"].iter().any(is_written_as)
}

/// Whether the word is a day of a month, such as "5" or "22nd".
fn is_day(word: &str) -> bool {
    let (number, ending) = word.split_at(leading_digits(word));
    let is_ordinal = ["", "st", "nd", "rd", "th"].contains(&ending.to_lowercase().as_str());
    is_ordinal && matches!(number.parse::<u8>(), Ok(1..=31))
}
