//! Splits a list that is typed in one cell of a table, such as `refund, urgent`.

use super::commas::comma_is_in_date;

const SEPARATORS: [char; 3] = [',', ';', '|'];

/// The items of a cell's list. A comma inside a number or a date parts nothing.
pub(super) fn split_cell(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = item_end(text, start);
        items.push(text[start..end].trim());
        start = end + 1;
    }
    items.retain(|item| !item.is_empty());
    items
}

/// The offset of the separator after the item at `start`, or else of the text's end.
fn item_end(text: &str, start: usize) -> usize {
    for (offset, separator) in text[start..].match_indices(SEPARATORS) {
        let at = start + offset;
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_in_value = separator == ","
            && (comma_joins_digits(before, after) || comma_is_in_date(before, after));
        if !is_in_value {
            return at;
        }
    }
    text.len()
}

/// Whether the comma between these texts groups thousands or marks decimals. The one in `A1,2`
/// does neither, since its digits end a name.
fn comma_joins_digits(before: &str, after: &str) -> bool {
    if !before.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let digits_after = after.bytes().take(4).take_while(u8::is_ascii_digit).count();
    let mut backwards = before.chars().rev().take(40);
    let before_number = backwards.find(|c| !c.is_ascii_digit() && *c != ',');
    let ends_a_name = before_number.is_some_and(char::is_alphabetic);
    digits_after == 3 || (digits_after > 0 && !ends_a_name)
}
