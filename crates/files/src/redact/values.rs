//! Finds private values in a text, however their letters and digits are grouped.
//!
//! "078-05-1120" is found in "078 05 1120", and 85000 in "$85,000". Only whole words and numbers count.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::spans::replace_spans;

/// What stands in the place of a private value.
const MASKED: &str = "[masked]";

/// A search for many values at once.
pub struct ValueFinder {
    search: Option<AhoCorasick>,
    /// For each pattern of the search, the value that it is a spelling of.
    values: Vec<String>,
}

/// A text with only its letters and digits, in lower case.
#[derive(Default)]
struct Squeezed {
    text: String,
    /// For each of its bytes, where in the original text that character starts.
    origins: Vec<usize>,
}

impl ValueFinder {
    pub fn new<'a>(wanted: impl IntoIterator<Item = &'a String>) -> Self {
        let mut patterns = Vec::new();
        let mut values = Vec::new();
        for value in wanted {
            let squeezed = Squeezed::of(value).text;
            if squeezed.is_empty() {
                continue;
            }
            // The amount 4200.5 is written "4,200.50".
            if value.parse::<f64>().is_ok()
                && value.rfind('.').is_some_and(|dot| dot + 2 == value.len())
            {
                patterns.push(format!("{squeezed}0"));
                values.push(value.clone());
            }
            patterns.push(squeezed);
            values.push(value.clone());
        }
        // This kind is the quickest to build, and many searches are used only once.
        let search = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(patterns);
        Self {
            search: search.ok(),
            values,
        }
    }

    /// The values that a text holds.
    pub fn values_in(&self, text: &str) -> Vec<&String> {
        self.find(text)
            .into_iter()
            .map(|(value, _)| value)
            .collect()
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let spans = self.find(text).into_iter().map(|(_, span)| span).collect();
        replace_spans(text, spans, MASKED)
    }

    fn find(&self, text: &str) -> Vec<(&String, Range<usize>)> {
        let Some(search) = &self.search else {
            return Vec::new();
        };
        let squeezed = Squeezed::of(text);
        let mut found = Vec::new();
        for hit in search.find_overlapping_iter(&squeezed.text) {
            let start = squeezed.origins[hit.start()];
            let end = text.ceil_char_boundary(squeezed.origins[hit.end() - 1] + 1);
            if is_boundary(text, start) && is_boundary(text, end) {
                found.push((&self.values[hit.pattern()], start..end));
            }
        }
        found
    }
}

impl Squeezed {
    fn of(text: &str) -> Self {
        let mut squeezed = Self::default();
        for (origin, c) in text.char_indices() {
            if c.is_alphanumeric() {
                squeezed.text.extend(c.to_lowercase());
                squeezed.origins.resize(squeezed.text.len(), origin);
            }
        }
        squeezed
    }
}

/// Whether a word or a number may start or end here. Scripts such as Chinese have no spaces, so only
/// letters that have a case join into words.
fn is_boundary(text: &str, at: usize) -> bool {
    let (Some(before), Some(after)) = (text[..at].chars().next_back(), text[at..].chars().next())
    else {
        return true;
    };
    let has_case = |c: char| c.is_lowercase() || c.is_uppercase();
    !(before.is_numeric() && after.is_numeric() || has_case(before) && has_case(after))
}
