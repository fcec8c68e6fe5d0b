//! A text, tokenised once, that can be asked what it mentions.

use std::ops::Deref;
use std::sync::OnceLock;

use super::dates::{Date, Day, dates};
use super::measures::same_measure;
use super::normalize::{is_among, normalize, same_but_for_case};
use super::quantities::read_quantities;
use super::token::{Token, TokenKind};
use super::tokenized::Tokenized;
use super::tokenizer::tokenize;

/// A text whose words, numbers and dates have been read, so that it can be searched by meaning:
/// "$1,200" is mentioned in "1200 dollars".
#[derive(Debug, Clone)]
pub struct Passage {
    tokenized: Tokenized,
    /// They are found when they are first needed.
    dates: OnceLock<Vec<Date>>,
}

impl Deref for Passage {
    type Target = Tokenized;

    fn deref(&self) -> &Tokenized {
        &self.tokenized
    }
}

impl Passage {
    pub fn new(text: &str) -> Passage {
        let text = normalize(text);
        let tokens = tokenize(&text);
        let mut tokenized = Tokenized { text, tokens };
        read_quantities(&mut tokenized);
        Passage {
            tokenized,
            dates: OnceLock::new(),
        }
    }

    /// Whether `needle` is here as whole words, with its numbers and dates compared by value.
    pub fn mentions(&self, needle: &str) -> bool {
        let sought = Passage::new(needle);
        if sought.tokens.is_empty() {
            let symbols = sought.text.trim();
            return !symbols.is_empty() && self.text.contains(symbols);
        }
        (0..self.tokens.len()).any(|at| self.has_at(at, &sought))
    }

    /// Whether all of `sought` is here, starting at the token `first`. Here and below, `at` is the
    /// index of a token of this passage, and `wanted` of one of `sought`.
    pub(super) fn has_at(&self, first: usize, sought: &Passage) -> bool {
        let mut at = first;
        let mut after_date = 0;
        for (wanted, token) in sought.tokens.iter().enumerate() {
            // The number beside it carries a unit's meaning.
            if token.kind == TokenKind::Unit || wanted < after_date {
                at += usize::from(wanted >= after_date && self.is_unit(at));
                continue;
            }
            if at > first {
                while self.is_unit(at) && !same_but_for_case(self.word(at), sought.word(wanted)) {
                    at += 1;
                }
                if self.opens_sentence(at) && !sought.gap(wanted).contains(['.', '!', '?']) {
                    return false;
                }
            }
            if let Some(ends) = self.same_date(at, sought, wanted) {
                (at, after_date) = ends;
                continue;
            }
            if at == self.tokens.len()
                || !self.is_same(at, sought, wanted)
                || !self.is_qualified_alike(at, sought, wanted)
            {
                return wanted == 0 && self.is_run_together(first, sought);
            }
            at += 1;
        }
        !self.is_glued(first) && !self.is_glued(at)
    }

    /// Whether two tokens have the same value, or else the same spelling.
    fn is_same(&self, at: usize, sought: &Passage, wanted: usize) -> bool {
        let (found, token) = (self.tokens[at], sought.tokens[wanted]);
        match (found.kind, token.kind) {
            (TokenKind::Number(a), TokenKind::Number(b)) if a == b => {
                let is_version = self.names_version(at) || sought.looks_like_version(wanted);
                let respelled = b.fract() != 0.0 && self.word(at) != sought.word(wanted);
                !(respelled && is_version && found.unit.or(token.unit).is_none())
                    && self.has_unit(at, token)
            }
            (TokenKind::Time(a), TokenKind::Time(b)) => {
                a == b || (token.unit.is_none() && found.unit == Some('p') && a == b + 12 * 3600)
            }
            (TokenKind::Word, TokenKind::Word)
                if wanted > 0 && matches!(sought.tokens[wanted - 1].kind, TokenKind::Number(_)) =>
            {
                same_but_for_case(self.word(at), sought.word(wanted))
                    || same_measure(self.word(at), sought.word(wanted))
            }
            _ => token.unit.is_none() && same_but_for_case(self.word(at), sought.word(wanted)),
        }
    }

    /// "$50" is in "Total: 50", but not in "€50", "50%" or "50 bags".
    fn has_unit(&self, at: usize, token: Token) -> bool {
        match (self.tokens[at].unit, token.unit) {
            (_, None) => true,
            (None, Some(_)) => {
                let next = self.next_word(at);
                token.is_money() && !(next.len() > 3 && next.ends_with('s'))
            }
            (found, wanted) => found == wanted,
        }
    }

    /// Whether the word before a number makes it a version, as in "version 1.10" or "Python 3.10".
    fn names_version(&self, at: usize) -> bool {
        let name = self.previous_word(at);
        is_among(name, "v version release")
            || (name.starts_with(char::is_uppercase)
                && !is_among(name, "total amount balance price cost paid"))
    }

    /// Whoever seeks "1.10" wrote the zero on purpose; whoever seeks "12.50" means a price.
    fn looks_like_version(&self, at: usize) -> bool {
        self.word(at)
            .split_once('.')
            .is_some_and(|(major, minor)| major.len() <= 2 && is_among(minor, "10 20 30"))
    }

    /// Whether a token is the two sought words with no space, as "TLS1.2" is "TLS 1.2".
    fn is_run_together(&self, at: usize, sought: &Passage) -> bool {
        self.tokens[at].kind == TokenKind::Id
            && sought.tokens.len() == 2
            && sought.tokens[0].kind == TokenKind::Word
            && same_but_for_case(self.word(at), &[sought.word(0), sought.word(1)].concat())
    }

    /// Where the dates end, here and in `sought`, if the same ones start at these tokens.
    fn same_date(&self, at: usize, sought: &Passage, wanted: usize) -> Option<(usize, usize)> {
        let dates = sought.dates_at(wanted);
        let end = dates
            .first()
            .filter(|date| date.tokens.start == wanted)?
            .tokens
            .end;
        let found = self.dates_at(at);
        let has = |wanted: Day| {
            let mut days = found.iter().flat_map(|date| &date.readings);
            days.any(|&day| wanted == day || wanted == Day { year: None, ..day })
        };
        let tokens = &found.first().filter(|date| date.tokens.start == at)?.tokens;
        dates
            .iter()
            .all(|date| matches!(date.readings[..], [day] if has(day)))
            .then_some((tokens.end, end))
    }

    pub(super) fn dates(&self) -> &[Date] {
        self.dates.get_or_init(|| dates(self))
    }

    /// The dates that a token is part of: two for "March 3-5".
    pub(super) fn dates_at(&self, at: usize) -> &[Date] {
        let from = &self.dates()[self.dates().partition_point(|date| date.tokens.end <= at)..];
        &from[..from.partition_point(|date| date.tokens.start <= at)]
    }

    /// Whether this token and the last are one word: "can't", "non-refundable", "ann@example.com".
    fn is_glued(&self, at: usize) -> bool {
        match self.gap(at) {
            "_" | "@" => true,
            "'" => self.word(at).eq_ignore_ascii_case("t"),
            "." => {
                self.tokens[at - 1].kind == TokenKind::Word
                    && self.word(at).starts_with(char::is_lowercase)
            }
            "-" | " " => self.word(at - 1).eq_ignore_ascii_case("non"),
            _ => false,
        }
    }

    fn opens_sentence(&self, at: usize) -> bool {
        let last = self.word(at - 1);
        let is_abbreviation = last.len() <= 4 && last.starts_with(char::is_uppercase);
        let gap = self.gap(at);
        gap.len() > 1 && gap.starts_with(['.', '!', '?']) && !is_abbreviation
    }

    fn is_unit(&self, at: usize) -> bool {
        self.tokens
            .get(at)
            .is_some_and(|token| token.kind == TokenKind::Unit)
    }
}
