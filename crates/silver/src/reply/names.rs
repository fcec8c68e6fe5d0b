//! Makes sense of the names that a model writes.

use callsheet_text::words;

/// Finds the one of `known` that a model meant: the same name but for case and punctuation, or else
/// the only one that differs from it by a typing mistake.
pub(crate) fn intended_name<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.85;
    let bare = |name: &str| words(name).concat();
    let digits = |name: &str| name.replace(|c: char| !c.is_numeric(), "");
    let known: Vec<&str> = known.into_iter().collect();
    let sought = bare(written);
    // Another number is another thing, however alike the names are.
    let is_mistyped = |name: &str| {
        digits(name) == digits(written)
            && strsim::normalized_damerau_levenshtein(&bare(name), &sought) >= LEAST_SIMILARITY
    };
    only_match(&known, |name| name == written)
        .or_else(|| only_match(&known, |name| bare(name) == sought))
        .or_else(|| only_match(&known, is_mistyped))
}

/// Finds the name that fits, unless several do.
fn only_match<'a>(names: &[&'a str], fits: impl Fn(&str) -> bool) -> Option<&'a str> {
    let mut fitting = names.iter().copied().filter(|name| fits(name));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}
