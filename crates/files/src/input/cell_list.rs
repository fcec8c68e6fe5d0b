//! Splits a list that is typed in one cell of a table, such as `refund, urgent`.

use super::commas::comma_is_in_date;

const SEPARATORS: [char; 3] = [',', ';', '|'];

/// The quotes that may stand around an item, each with the one that closes it.
const QUOTES: [(char, char); 3] = [('"', '"'), ('\'', '\''), ('“', '”')];

/// The items of a cell's list. A comma inside a number, a date or a quoted item parts nothing.
///
/// Quotes are only taken as the list's own if one of them holds a separator. Otherwise nothing
/// called for them, and they are part of the text.
pub(super) fn split_cell(text: &str) -> Vec<&str> {
    let mut as_typed = Vec::new();
    let mut unquoted = Vec::new();
    let mut needs_quotes = false;
    let mut start = 0;
    while start < text.len() {
        let quoted = quoted_item(&text[start..]);
        let end = match quoted {
            Some((_, length)) => start + length,
            None => item_end(text, start),
        };
        let item = text[start..end].trim();
        as_typed.push(item);
        unquoted.push(quoted.map_or(item, |(inside, _)| inside.trim()));
        needs_quotes |= quoted.is_some() && item_end(&text[..end], start) < end;
        start = end + 1;
    }
    let mut items = if needs_quotes { unquoted } else { as_typed };
    items.retain(|item| !item.is_empty());
    items
}

/// If the text's first item is wholly in quotes: what is inside them, and the length up to the
/// separator after it.
fn quoted_item(text: &str) -> Option<(&str, usize)> {
    let item = text.trim_start();
    let (open, close) = QUOTES
        .into_iter()
        .find(|(open, _)| item.starts_with(*open))?;
    let opened = &item[open.len_utf8()..];
    let (inside, rest) = opened.split_at(opened.find([open, close])?);
    let rest = rest.strip_prefix(close)?.trim_start();
    let ends_item = rest.is_empty() || rest.starts_with(SEPARATORS);
    ends_item.then_some((inside, text.len() - rest.len()))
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

#[cfg(test)]
mod tests {
    use super::split_cell;

    #[test]
    fn a_quoted_item_keeps_its_separators() {
        assert_eq!(split_cell(r#""Smith, John", Lee"#), ["Smith, John", "Lee"]);
        assert_eq!(split_cell(r#""Lee" ; 'a|b'"#), ["Lee", "a|b"]);
        assert_eq!(split_cell("Lee, “Smith, John”"), ["Lee", "Smith, John"]);
    }

    #[test]
    fn other_quotes_are_text() {
        assert_eq!(split_cell(r#""yes", no"#), [r#""yes""#, "no"]);
        assert_eq!(
            split_cell(r#"5" nail, 6" nail"#),
            [r#"5" nail"#, r#"6" nail"#]
        );
        assert_eq!(split_cell("'tis, $7,350"), ["'tis", "$7,350"]);
    }
}
