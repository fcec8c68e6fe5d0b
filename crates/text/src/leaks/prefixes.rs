//! Terms that are only the start or the end of something: `sk-`, `@corp`, `http`.

use crate::token::is_word_char;

/// A run of letters and digits this long is a key or a token, and no word.
const SHORTEST_KEY: usize = 12;

/// Whether a term's own punctuation shows that it is part of something longer.
pub(super) fn is_fragment(term: &str) -> bool {
    let letters = term.chars().filter(|c| c.is_alphabetic()).count();
    letters >= 2
        && (term.ends_with(['-', '_', '/', '=', '@']) || term.starts_with(['@', '.', '/', '_']))
}

/// Whether a text has a fragment, or a URL or key that starts with the term. Both are in lower case.
pub(super) fn has_prefix(text: &str, term: &str) -> bool {
    let is_fragment = is_fragment(term);
    text.match_indices(term).any(|(at, _)| {
        // "sk-" is not in "risk-free".
        if term.starts_with(is_word_char) && text[..at].ends_with(is_word_char) {
            return false;
        }
        let after = &text[at + term.len()..];
        let rest_of_run = &after[..after.find(|c| !is_word_char(c)).unwrap_or(after.len())];
        let is_scheme = after[rest_of_run.len()..].starts_with("://");
        let is_key = rest_of_run.len() >= SHORTEST_KEY
            && rest_of_run.contains(|c: char| c.is_ascii_digit())
            && term.starts_with(char::is_alphabetic);
        is_fragment || is_scheme || is_key
    })
}
