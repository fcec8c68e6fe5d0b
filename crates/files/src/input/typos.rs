//! Finds the key or the word that was mistyped.
//!
//! Callsheet's own words may be close in spelling and opposite in meaning, as `includes` and `excludes` or
//! `min_calls` and `max_calls` are. So one is suggested only for a slip of the fingers, never for being alike.

use super::problem::expected_one_of;

/// Names the one of `known` that `typed` is a slip for, or else lists them.
pub(super) fn word_suggestion(typed: &str, known: &[&str]) -> String {
    match meant(typed, known.iter().map(|name| (*name, *name))) {
        Some(name) => format!("did you mean `{name}`?"),
        None => expected_one_of(known),
    }
}

/// The name that was meant, among spellings that each stand for a name. There is none if two could be.
pub(super) fn meant<'a>(
    typed: &str,
    spellings: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<&'a str> {
    let typed = words(&crate::json::shortened(typed, 100));
    let mut exact = Vec::new();
    let mut near = Vec::new();
    for (spelling, name) in spellings {
        let spelling = words(spelling);
        let is_word_for_word = typed.len() == spelling.len()
            && typed.iter().zip(&spelling).all(|(a, b)| is_slip(a, b));
        if typed.concat() == spelling.concat() {
            exact.push(name);
        } else if is_word_for_word || is_slip(&typed.concat(), &spelling.concat()) {
            near.push(name);
        }
    }
    let found = if exact.is_empty() { near } else { exact };
    let first = *found.first()?;
    found.iter().all(|name| *name == first).then_some(first)
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether two words differ by one keystroke or a plural ending. A new first letter makes another word, as in
/// `nin` and `in`.
fn is_slip(typed: &str, known: &str) -> bool {
    let is_plural = |plural: &str, word: &str| plural.strip_suffix("es") == Some(word);
    let start = |word: &str| word.chars().take(2).collect::<Vec<_>>();
    let (mut typed_start, known_start) = (start(typed), start(known));
    let has_same_first = typed_start.first() == known_start.first();
    typed_start.reverse();
    let starts_alike = has_same_first || typed_start == known_start && typed.len() == known.len();
    starts_alike && strsim::osa_distance(typed, known) <= 1
        || is_plural(typed, known)
        || is_plural(known, typed)
}
