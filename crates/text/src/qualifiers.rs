//! What stands beside a token and makes it another thing: "A-", ">5", "1/2", "March 2".

use super::normalize::is_among;
use super::passage::Passage;
use super::token::{TokenKind, is_word_char};

/// How a number limits a value, as in "under 5" or "≥ 5".
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Below,
    AtMost,
    AtLeast,
    Above,
}

impl Passage {
    /// Whether a token that equals the sought one also means the same where it stands.
    pub(super) fn is_qualified_alike(&self, at: usize, sought: &Passage, wanted: usize) -> bool {
        match sought.tokens[wanted].kind {
            TokenKind::Word => match sought.sign(wanted) {
                Some(sign) => self.sign(at).or_else(|| self.spelled_sign(at)) == Some(sign),
                None if self.sign(at).is_some() => !self.is_grade(at),
                None => sought.text != "A" || !self.is_article(at),
            },
            TokenKind::Number(_) => {
                sought.bound(wanted).is_none_or(|bound| {
                    self.bound(at).or_else(|| self.spelled_bound(at)) == Some(bound)
                }) && self.is_in_fraction(at) == sought.is_in_fraction(wanted)
                    && (sought.tokens.len() > 1 || !self.is_day_or_month(at))
            }
            _ => true,
        }
    }

    /// The sign after a word, as in "A+", "O-" or "Disney+", but not "A-list" or "pre- and post-war".
    fn sign(&self, at: usize) -> Option<char> {
        let mut after = self.text[self.tokens[at].end..].chars();
        let sign = after.next().filter(|&c| {
            c == '+' || (c == '-' && self.word(at).len() <= 2 + usize::from(self.is_grade(at)))
        })?;
        after
            .next()
            .is_none_or(|next| !is_word_char(next) && next != '-')
            .then_some(sign)
    }

    /// The sign that the next word spells, as in "O negative".
    fn spelled_sign(&self, at: usize) -> Option<char> {
        [("plus positive pos", '+'), ("minus negative neg", '-')]
            .into_iter()
            .find_map(|(names, sign)| is_among(self.next_word(at), names).then_some(sign))
    }

    /// Whether a word could be a school grade or a blood group.
    fn is_grade(&self, at: usize) -> bool {
        self.word(at).len() <= 3 && self.word(at).bytes().all(|byte| b"ABCDEFO".contains(&byte))
    }

    fn is_article(&self, at: usize) -> bool {
        let next = self.next_word(at);
        let opens_sentence = at == 0 || self.gap(at).contains(['.', '!', '?', '\n']);
        !next.is_empty()
            && !is_among(next, "is was and or")
            && (self.word(at) == "a" || opens_sentence)
    }

    /// The bound that a symbol before a number sets. An arrow sets none.
    fn bound(&self, at: usize) -> Option<Bound> {
        let before = &self.text[..self.tokens[at].start];
        let before = before.strip_suffix(' ').unwrap_or(before);
        let marks = [
            ("->", None),
            ("=>", None),
            ("<=", Some(Bound::AtMost)),
            ("≤", Some(Bound::AtMost)),
            (">=", Some(Bound::AtLeast)),
            ("≥", Some(Bound::AtLeast)),
            ("<", Some(Bound::Below)),
            (">", Some(Bound::Above)),
        ];
        marks
            .into_iter()
            .find(|(mark, _)| before.ends_with(mark))?
            .1
    }

    /// The bound that the words before a number set, as in "no more than 5".
    fn spelled_bound(&self, at: usize) -> Option<Bound> {
        let back = |words: usize| {
            at.checked_sub(words)
                .map_or("", |at| self.word(at))
                .to_ascii_lowercase()
        };
        let (bound, length) = match (back(2).as_str(), back(1).as_str()) {
            ("less" | "fewer" | "lower", "than") => (Bound::Below, 2),
            ("more" | "greater" | "higher", "than") => (Bound::Above, 2),
            ("at", "most") | ("up", "to") => (Bound::AtMost, 2),
            ("at", "least") => (Bound::AtLeast, 2),
            (_, "under" | "below") => (Bound::Below, 1),
            (_, "over" | "above") => (Bound::Above, 1),
            _ => return None,
        };
        Some(match (bound, is_among(&back(length + 1), "no not")) {
            (Bound::Below, true) => Bound::AtLeast,
            (Bound::Above, true) => Bound::AtMost,
            _ => bound,
        })
    }

    /// Whether a token is either part of "1/2". In a score such as "8/10" the first part is the value.
    fn is_in_fraction(&self, at: usize) -> bool {
        let plain = |at: usize| match self.tokens[at].kind {
            TokenKind::Number(value) if self.tokens[at].unit.is_none() => Some(value),
            _ => None,
        };
        let below_bar = |at: usize| {
            let has_bar = matches!(self.gap(at), "/" | "⁄") && plain(at - 1).is_some();
            has_bar.then(|| plain(at)).flatten()
        };
        below_bar(at).is_some_and(|value| value <= 16.0)
            || below_bar(at + 1).is_some_and(|value| [2.0, 3.0, 4.0, 8.0, 16.0].contains(&value))
    }

    fn is_day_or_month(&self, at: usize) -> bool {
        self.word(at).len() <= 2 && !self.dates_at(at).is_empty()
    }
}
