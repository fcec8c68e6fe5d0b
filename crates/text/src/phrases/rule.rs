//! A list of phrases that compiles on first use.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// Alternatives that begin and end at word boundaries. In them `~` stands for up to three words and
/// `…` for any stretch of one sentence. One that ends in ` ¶` must end its clause.
pub(super) struct Rule {
    alternatives: &'static [&'static str],
    regex: OnceLock<Regex>,
}

impl Rule {
    pub const fn new(alternatives: &'static [&'static str]) -> Rule {
        Rule {
            alternatives,
            regex: OnceLock::new(),
        }
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let ended = |phrase: &&str| match phrase.strip_suffix(" ¶") {
                Some(clause) => format!("{clause}([.,;!]|$)"),
                None => format!(r"({phrase})\b"),
            };
            let any = self
                .alternatives
                .iter()
                .map(ended)
                .collect::<Vec<_>>()
                .join("|");
            let any = any.replace("~", r"([^ \n,;]+ ){0,3}").replace('…', ".*?");
            // Without Unicode classes a rule compiles many times faster.
            let regex = RegexBuilder::new(&format!(r"\b(?:{})", any.replace('(', "(?:")))
                .unicode(false)
                .multi_line(true)
                .build();
            regex.expect("the built-in rules are valid")
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// A match ends beside an ASCII character, so its range is safe to slice with.
    pub fn first(&self, text: &str) -> Option<Range<usize>> {
        self.regex()
            .find(text.as_bytes())
            .map(|found| found.range())
    }

    pub fn last(&self, text: &str) -> Option<Range<usize>> {
        self.regex()
            .find_iter(text.as_bytes())
            .last()
            .map(|found| found.range())
    }

    pub fn erase(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), b"-")).into_owned()
    }
}
