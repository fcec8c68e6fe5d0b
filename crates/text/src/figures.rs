//! Lists and replaces the values in a text, for making one case from another.

use std::ops::Range;

use super::measures::is_measure;
use super::passage::Passage;
use super::token::TokenKind;

impl Passage {
    /// Its dates, ids, numbers and times, as written.
    pub fn figures(&self) -> Vec<&str> {
        let dates = self.dates();
        let is_figure = |at: &usize| {
            !matches!(self.tokens[*at].kind, TokenKind::Word | TokenKind::Unit)
                && !dates.iter().any(|date| date.tokens.contains(at))
        };
        let others = (0..self.tokens.len())
            .filter(is_figure)
            .map(|at| self.word(at));
        dates
            .iter()
            .map(|date| self.span(date.tokens.clone()))
            .chain(others)
            .collect()
    }

    /// Its numbers, whether in figures or in words.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Number(value) => Some(value),
            _ => None,
        })
    }

    /// Each number and, if it has a known unit, the two as written: "3.2 metres", "5%".
    pub fn quantities(&self) -> impl Iterator<Item = (f64, Option<&str>)> {
        self.tokens.iter().enumerate().filter_map(|(at, token)| {
            let TokenKind::Number(value) = token.kind else {
                return None;
            };
            let next = self.next_word(at);
            let is_spelled = !next.is_empty()
                && (self.tokens[at + 1].kind == TokenKind::Unit || is_measure(next));
            let is_two_words =
                next.eq_ignore_ascii_case("per") && token.unit == Some('%') && is_spelled;
            let end = at + 1 + usize::from(is_spelled) + usize::from(is_two_words);
            Some((
                value,
                (is_spelled || token.unit.is_some()).then(|| self.span(at..end)),
            ))
        })
    }

    /// The text with `new` for each mention of `old`. A number keeps its currency or percent sign.
    pub fn replacing(&self, old: &str, new: &str) -> String {
        let mut text = self.text.clone();
        let mut limit = text.len();
        for tokens in self.mentions_of(old).into_iter().rev() {
            let first = self.tokens[tokens.start];
            let mut start = first.start;
            let mut end = self.tokens[tokens.end - 1].end;
            if tokens.len() == 1 && first.unit.is_some() {
                let written = &self.text[start..end];
                let from_number =
                    written.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '-');
                let to_number = written.trim_end_matches(|c: char| !c.is_alphanumeric());
                start = end - from_number.len();
                end = first.start + to_number.len();
            }
            if start <= end && end <= limit {
                text.replace_range(start..end, new);
                limit = start;
            }
        }
        text
    }

    /// The tokens of each mention of `needle`.
    fn mentions_of(&self, needle: &str) -> Vec<Range<usize>> {
        let sought = Passage::new(needle);
        let length = sought.tokens.len();
        if sought
            .dates()
            .first()
            .is_some_and(|date| date.tokens.len() == length)
        {
            let is_it =
                |tokens: &Range<usize>| Passage::new(self.span(tokens.clone())).mentions(needle);
            return self
                .dates()
                .iter()
                .map(|date| date.tokens.clone())
                .filter(is_it)
                .collect();
        }
        (0..self.tokens.len())
            .filter_map(|at| Some(at..self.end_of_mention(at, &sought)?))
            .filter(|tokens| !tokens.is_empty())
            .collect()
    }
}
