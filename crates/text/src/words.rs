//! The words that near-duplicates, diversity and search are measured in.

use unicode_normalization::UnicodeNormalization;

use super::token::{is_unspaced, is_word_char};

/// Visits each lower-cased run of letters and digits, and each pair of characters in scripts that are
/// written without spaces.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    if text.is_ascii() {
        let lower = text.to_ascii_lowercase();
        let mut start = 0;
        for run in lower.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
            if !run.is_empty() {
                visit(&lower[start..start + run.len()]);
            }
            start += run.len() + 1;
        }
        return;
    }
    let lower = text.nfkc().collect::<String>().to_lowercase();
    let is_paired = |c: char| is_unspaced(c) && c != '・';
    let mut rest = lower.as_str();
    while let Some(start) = rest.find(|c| is_word_char(c) || is_paired(c)) {
        rest = &rest[start..];
        let paired = rest.starts_with(is_paired);
        let end = rest.find(|c| {
            if paired {
                !is_paired(c)
            } else {
                !is_word_char(c)
            }
        });
        let (run, after) = rest.split_at(end.unwrap_or(rest.len()));
        if paired && run.chars().nth(1).is_some() {
            for ((first, _), (second, c)) in run.char_indices().zip(run.char_indices().skip(1)) {
                visit(&run[first..second + c.len_utf8()]);
            }
        } else {
            visit(run);
        }
        rest = after;
    }
}

/// The words that [`each_word`] visits.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word.to_owned()));
    words
}
