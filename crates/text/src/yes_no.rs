//! Whether a text is a yes or a no, and nothing more.

use super::normalize::is_among;

/// The answer that a text consists of.
pub(crate) fn bare_yes_or_no(text: &str) -> Option<bool> {
    let word = text.trim().trim_end_matches(['.', '!']);
    if is_among(word, "yes yep yeah") {
        Some(true)
    } else if is_among(word, "no nope") {
        Some(false)
    } else {
        None
    }
}
