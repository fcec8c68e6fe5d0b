//! Traces the ids in a reply.

use std::ops::Range;

use super::quantity::millionths;
use super::search::{BEFORE_CODE, Search, Support};
use super::sources::{CODE_LENGTHS, id_prefix, without_separators};
use crate::normalize::{is_among, leading_digits};

/// Words with a digit that are no ids.
const TERMS: &str = "q1 q2 q3 q4 h1 h2 2fa b2b b2c co2 covid-19 utf-8 1-on-1";
/// What the names of standards start with.
const STANDARDS: &str = "iso iec ieee rfc sha aes rsa utf pep soc fips";

impl Search<'_> {
    /// The support for a word with a digit in it.
    pub(super) fn trace_id(&self, at: usize) -> Support {
        let id = self.reply.word(at);
        if self.is_known_id(id) {
            return Support::Traced;
        }
        let digit_groups = || id.split(|c: char| !c.is_ascii_digit());
        let prefix = id_prefix(id);
        let is_like_others = self.any(|source| source.id_prefixes.contains(&prefix));
        // The user's "5550123" may be told back as "#W5550123".
        let has_given_digits = !is_like_others
            && digit_groups().any(|digits| digits.len() >= 4 && self.has_digits(digits));
        let digits: usize = digit_groups().map(str::len).sum();
        let is_coded = id.contains(['-', '_']) && id.starts_with(char::is_uppercase) && digits >= 3;
        // "B12" and "Address2" may be names.
        let is_surely_id = is_like_others || self.is_called_id(at) || is_coded || digits >= 5;
        // A link's "move-to-v2" is words.
        let is_slug =
            id.matches('-').count() >= 2 && digits <= 2 && id.starts_with(char::is_lowercase);
        let is_standard = is_among(prefix.trim_end_matches('-'), STANDARDS);
        Support::doubtful_if(has_given_digits || is_slug || is_standard || !is_surely_id)
    }

    /// The support for a word with no digit. Capitals are an id only when introduced as one: "your code is IFOYYZ".
    pub(super) fn trace_word(&self, at: usize) -> Support {
        let word = self.reply.word(at);
        if !CODE_LENGTHS.contains(&word.len())
            || !word.bytes().all(|byte| byte.is_ascii_uppercase())
        {
            return Support::Traced;
        }
        let before = |back: usize| at.checked_sub(back).map_or("", |at| self.reply.word(at));
        let name = if before(1) == "is" {
            before(2)
        } else {
            before(1)
        };
        let is_code =
            is_among(name, BEFORE_CODE) && !word.ends_with("ED") && !word.ends_with("ING");
        if is_code && !self.has_id(word) {
            Support::Missing
        } else {
            Support::Traced
        }
    }

    /// The tokens around `at` that are one known id in groups, as an IBAN is printed.
    pub(super) fn grouped_id(&self, at: usize) -> Option<Range<usize>> {
        const MOST_GROUPS: usize = 9;
        let reply = self.reply;
        for first in at.saturating_sub(MOST_GROUPS - 1)..=at {
            let mut joined = reply.word(first).to_owned();
            for last in first + 1..reply.tokens.len().min(first + MOST_GROUPS) {
                if !matches!(reply.gap(last), " " | "-") {
                    break;
                }
                joined.push_str(reply.word(last));
                if last >= at
                    && joined.len() >= *CODE_LENGTHS.start()
                    && self.has_id(&without_separators(&joined))
                {
                    return Some(first..last + 1);
                }
            }
        }
        None
    }

    fn is_known_id(&self, id: &str) -> bool {
        let is_term = is_among(id, TERMS)
            || id
                .split_once('-')
                .is_some_and(|(word, _)| is_among(word, "mid early late pre post top under over"));
        // "INV-1-related"
        let has_known_stem = id.rsplit_once('-').is_some_and(|(stem, word)| {
            word.len() > 3 && word.chars().all(char::is_lowercase) && self.has_id(stem)
        });
        // "xxxx-4242"
        let is_masked =
            id.starts_with(['x', 'X']) && self.has_digits(id.trim_start_matches(['x', 'X', '-']));
        // "24MP" for "24 MP"
        let (number, unit) = id.split_at(leading_digits(id));
        let is_measured = (1..=3).contains(&unit.len())
            && unit.chars().all(char::is_alphabetic)
            && self.has_digits(number);
        is_term
            || self.has_id(id)
            || self.has_id(&without_separators(id))
            || has_known_stem
            || is_masked
            || is_measured
    }

    fn has_digits(&self, digits: &str) -> bool {
        self.has_id(digits)
            || digits.parse().is_ok_and(|value| {
                self.any(|source| source.numbers.contains_key(&millionths(value)))
            })
    }
}
