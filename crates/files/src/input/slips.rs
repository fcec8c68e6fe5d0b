//! Unquoted text that YAML would cut without a word.

use super::commas::{comma_is_in_date, comma_is_in_number};
use crate::json::shortened;

/// What goes wrong with the unquoted `value`, which `rest` follows in the file.
pub(super) fn slip(value: &str, rest: &str) -> Option<String> {
    if let Some(after) = rest.strip_prefix(',') {
        let whole = |length: usize| format!("{},{}", shortened(value, 40), &after[..length]);
        if comma_is_in_number(value, after) {
            return Some(format!(
                "the comma cuts `{}` in two: quote it, or add a space after the comma if two values are meant",
                whole(3)
            ));
        }
        let year_end = 4 + usize::from(after.starts_with(' '));
        return comma_is_in_date(value, after)
            .then(|| format!("the comma cuts `{}` in two: quote it", whole(year_end)));
    }
    let comment = rest.trim_start_matches([' ', '\t']).strip_prefix('#')?;
    let word = comment
        .split(char::is_whitespace)
        .next()
        .filter(|word| !word.is_empty() && !word.starts_with('#'))?;
    Some(format!(
        "`#{}` starts a comment, which cuts the value short: quote the value, or add a space after `#` if a comment is meant",
        shortened(word, 40)
    ))
}
