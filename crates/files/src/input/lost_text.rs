//! Unquoted text that YAML would cut without a word.

use granit_parser::Tag;

use super::commas::{comma_is_in_date, comma_is_in_number};
use crate::json::shortened;

/// What to say of an unquoted value whose first word YAML took for an anchor.
pub(super) const UNUSED_ANCHOR: &str = "`&` starts an anchor that nothing uses, which drops the \
     value's first word: quote the value, or remove the anchor";

/// Says that a value lost its first word, if that was taken for a tag that YAML does not have.
pub(super) fn cut_by_tag(tag: &Tag) -> Option<String> {
    let written = tag.original();
    if tag.is_yaml_core_schema() || ["!!timestamp", "!!binary", "!!merge"].contains(&&*written) {
        return None;
    }
    Some(format!(
        "`{}` is read as a YAML tag, which drops it from the value: quote the value",
        shortened(&written, 40)
    ))
}

/// Says how the unquoted `value` was cut short, if it likely was. `rest` follows it in the file.
pub(super) fn cut_short(value: &str, rest: &str) -> Option<String> {
    match rest.strip_prefix(',') {
        Some(after_comma) => cut_by_comma(value, after_comma),
        None => cut_by_comment(rest),
    }
}

fn cut_by_comma(value: &str, after: &str) -> Option<String> {
    let whole = |length: usize| format!("{},{}", shortened(value, 40), &after[..length]);
    if comma_is_in_number(value, after) {
        return Some(format!(
            "the comma cuts `{}` in two: quote it, or add a space after the comma if two values are meant",
            whole(3)
        ));
    }
    if comma_is_in_date(value, after) {
        let year_end = 4 + usize::from(after.starts_with(' '));
        return Some(format!(
            "the comma cuts `{}` in two: quote it",
            whole(year_end)
        ));
    }
    None
}

/// People put a space after the `#` of a comment, and none in `order #4`.
fn cut_by_comment(rest: &str) -> Option<String> {
    let comment = rest.trim_start_matches([' ', '\t']).strip_prefix('#')?;
    let word = comment.split(char::is_whitespace).next()?;
    if word.is_empty() || word.starts_with('#') {
        return None;
    }
    Some(format!(
        "`#{}` starts a comment, which cuts the value short: quote the value, or add a space after `#` if a comment is meant",
        shortened(word, 40)
    ))
}
