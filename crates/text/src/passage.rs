//! A text, tokenised once, that can be asked what it mentions.

use std::ops::Deref;
use std::sync::OnceLock;

use super::currencies::{may_be_currency_code, same_currency};
use super::dates::{Date, Day, dates};
use super::digit_runs::digit_runs;
use super::measures::{divisor, is_kind_of_day, is_measure, same_measure};
use super::normalize::{is_among, normalize, same_but_for_case};
use super::ordinals::ordinal;
use super::quantities::read_quantities;
use super::token::{Token, TokenKind};
use super::tokenized::Tokenized;
use super::tokenizer::tokenize;

/// Words that make an amount, and no version, of a number soon after them.
const BEFORE_AMOUNT: &str = "total totals amount balance price priced cost costs paid pay pays refund refunded \
    charge charged fee fare tax salary owe owes due credited debited sent spent saved rate";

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
        (0..self.tokens.len()).any(|at| self.has_at(at, &sought)) || self.has_regrouped(&sought)
    }

    /// Whether all of `sought` is here, starting at the token `first`.
    pub(super) fn has_at(&self, first: usize, sought: &Passage) -> bool {
        self.end_of_mention(first, sought).is_some()
    }

    /// The token after the mention of `sought` that starts at `first`. Here and below, `at` is the
    /// index of a token of this passage, and `wanted` of one of `sought`.
    pub(super) fn end_of_mention(&self, first: usize, sought: &Passage) -> Option<usize> {
        let mut at = first;
        let mut after_date = 0;
        for (wanted, token) in sought.tokens.iter().enumerate() {
            // The number beside it carries a unit's meaning.
            if token.kind == TokenKind::Unit || wanted < after_date {
                at += usize::from(wanted >= after_date && self.is_unit(at));
                continue;
            }
            if at > first {
                if sought.word(wanted) == "per" && self.gap(at) == "/" {
                    continue;
                }
                let is_slash = sought.gap(wanted) == "/" && self.word(at) == "per";
                let is_kind = is_kind_of_day(self.word(at)) && is_measure(sought.word(wanted));
                at += usize::from(is_slash || is_kind);
                while self.is_unit(at) && !same_but_for_case(self.word(at), sought.word(wanted)) {
                    at += 1;
                }
                if self.opens_sentence(at) && !sought.gap(wanted).contains(['.', '!', '?']) {
                    return None;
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
                return (wanted == 0 && self.is_run_together(first, sought)).then_some(first + 1);
            }
            at += 1;
        }
        let last = sought.tokens.len().checked_sub(1)?;
        let is_rate = last > 0 && is_measure(sought.word(last)) && divisor(self, at - 1).is_some();
        (!self.is_glued(first) && !self.is_glued(at) && !is_rate).then_some(at)
    }

    /// Whether two tokens have the same value, or else the same spelling.
    fn is_same(&self, at: usize, sought: &Passage, wanted: usize) -> bool {
        let (found, token) = (self.tokens[at], sought.tokens[wanted]);
        match (found.kind, token.kind) {
            (TokenKind::Number(a), TokenKind::Number(b)) if a == b => {
                !self.is_other_version(at, sought, wanted) && self.has_unit(at, token)
            }
            (TokenKind::Time(a), TokenKind::Time(b)) => {
                // "09:30" and "11:00" are on the 24-hour clock, but "3:30" may be in either half of the day.
                let is_either_half =
                    token.unit.is_none() && sought.word(wanted).find(':') == Some(1);
                a == b || (is_either_half && found.unit == Some('p') && a == b + 12 * 3600)
            }
            (TokenKind::Ordinal, _) | (_, TokenKind::Ordinal)
                if let Some(value) = ordinal(sought, wanted) =>
            {
                ordinal(self, at) == Some(value)
            }
            (TokenKind::Word, TokenKind::Word)
                if wanted > 0 && matches!(sought.tokens[wanted - 1].kind, TokenKind::Number(_)) =>
            {
                same_but_for_case(self.word(at), sought.word(wanted))
                    || same_measure(self.word(at), sought.word(wanted))
                    || [self.word(at), sought.word(wanted)]
                        .iter()
                        .all(|word| is_among(word, "business working"))
            }
            (TokenKind::Word, TokenKind::Word)
                if wanted > 1
                    && is_measure(sought.word(wanted))
                    && same_measure(self.word(at), sought.word(wanted)) =>
            {
                true
            }
            _ => token.unit.is_none() && same_but_for_case(self.word(at), sought.word(wanted)),
        }
    }

    /// "$50" is in "Total: 50", but not in "€50", "KES 50", "50%" or "50 bags".
    fn has_unit(&self, at: usize, token: Token) -> bool {
        let found = self.tokens[at];
        if let (Some(a), Some(b)) = (found.currency, token.currency) {
            return same_currency(a, b);
        }
        match (found.unit, token.unit) {
            (_, None) => true,
            (None, Some(_)) => {
                let next = self.next_word(at);
                if is_among(next, "pound pounds") {
                    return token.currency.is_some_and(|name| same_currency(name, "£"));
                }
                let counts_things = (next.len() > 3 && next.ends_with('s')) || is_measure(next);
                let has_code =
                    may_be_currency_code(self.previous_word(at)) || may_be_currency_code(next);
                token.is_money() && !counts_things && !has_code
            }
            (found, wanted) => found == wanted,
        }
    }

    /// Whether two spellings of one number, such as "3.1" and "3.10", are two versions of something.
    fn is_other_version(&self, at: usize, sought: &Passage, wanted: usize) -> bool {
        let (found, written) = (self.word(at), sought.word(wanted));
        let has_unit = self.tokens[at]
            .unit
            .or(sought.tokens[wanted].unit)
            .is_some();
        if found == written || has_unit || !found.contains('.') || !written.contains('.') {
            return false;
        }
        if is_among(self.previous_word(at), "v version release") {
            return true;
        }
        let longer = if found.len() > written.len() {
            found
        } else {
            written
        };
        let Some((major, "10" | "20" | "30")) = longer.split_once('.') else {
            return false;
        };
        let is_amount = (at.saturating_sub(3)..at)
            .any(|before| is_among(self.word(before), BEFORE_AMOUNT))
            || is_measure(self.next_word(at));
        let has_name = self.previous_word(at).starts_with(char::is_uppercase);
        // Any word has a capital at the start of a sentence.
        let is_surely_name = has_name && at > 1 && self.gap(at - 1) == " ";
        // Whoever seeks "1.10" wrote the zero on purpose.
        let is_version = match major.len() {
            1 => has_name || longer == written,
            2 => is_surely_name,
            _ => false,
        };
        is_version && !is_amount
    }

    /// Whether `sought` is one long number, such as a phone number, that is here in other groups.
    fn has_regrouped(&self, sought: &Passage) -> bool {
        let [wanted] = &digit_runs(sought)[..] else {
            return false;
        };
        if wanted.tokens.len() < sought.tokens.len()
            || !sought.dates().is_empty()
            || sought.text.starts_with('-')
        {
            return false;
        }
        digit_runs(self).iter().any(|run| {
            let is_negative = self.word(run.tokens.start).starts_with('-');
            !is_negative
                && (run.spellings.contains(&wanted.spellings[0])
                    || wanted.spellings.contains(&run.spellings[0]))
        })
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
        &from[..from
            .iter()
            .take_while(|date| date.tokens.start <= at)
            .count()]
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
