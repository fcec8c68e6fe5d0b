//! One reply with its sources, and what the words around a value say about it.

use std::ops::Range;

use super::sources::Sources;
use crate::normalize::is_among;
use crate::passage::Passage;

/// Words that introduce an id, as in "booking IFOYYZ" or "order number 99887".
pub(super) const BEFORE_CODE: &str = "id code reference reservation confirmation booking number";
const BEFORE_ID: &str =
    "order invoice ticket account case tracking customer transaction flight ref";
/// How many tokens from a value a word may be and still be about it.
const REACH: usize = 25;

/// How well the sources support a value, from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Support {
    Traced,
    /// It has no source, but may be arithmetic, a count or an example.
    Doubtful,
    Missing,
}

impl Support {
    pub fn doubtful_if(may_be_innocent: bool) -> Self {
        if may_be_innocent {
            Self::Doubtful
        } else {
            Self::Missing
        }
    }
}

/// A reply, and the sources in which its values are sought.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub reply: &'a Passage,
    pub sources: &'a [&'a Sources],
    /// The days that the sources give, as numbers in order.
    pub days: &'a [i32],
}

impl Search<'_> {
    pub fn any(&self, holds: impl Fn(&Sources) -> bool) -> bool {
        self.sources.iter().any(|source| holds(source))
    }

    pub fn has_id(&self, id: &str) -> bool {
        let id = id.to_lowercase();
        self.any(|source| source.ids.contains(&id))
    }

    /// The tokens near `at` that are in its sentence.
    pub fn sentence(&self, at: usize) -> Range<usize> {
        let opens_sentence = |at: usize| {
            let gap = self.reply.gap(at);
            let is_abbreviation = is_among(self.reply.word(at - 1), "g e ex");
            gap.contains('\n')
                || (gap.contains(['.', '!', '?']) && gap.contains(' ') && !is_abbreviation)
        };
        let mut start = at;
        while start > at.saturating_sub(REACH) && !opens_sentence(start) {
            start -= 1;
        }
        let mut end = at + 1;
        while end < self.reply.tokens.len().min(at + REACH) && !opens_sentence(end) {
            end += 1;
        }
        start..end
    }

    /// Whether the sentence of a token has one of these words.
    pub fn sentence_has(&self, at: usize, words: &str) -> bool {
        self.sentence(at)
            .any(|other| is_among(self.reply.word(other), words))
    }

    /// Whether a value is offered as an example: "e.g. INV-1", "it looks like #W0000000".
    pub fn is_example(&self, at: usize) -> bool {
        let reply = self.reply;
        (self.sentence(at).start..at).any(|before| {
            let (previous, word) = (
                before.checked_sub(1).map_or("", |at| reply.word(at)),
                reply.word(before),
            );
            is_among(
                word,
                "example examples eg instance format formatted suppose",
            ) || (is_among(previous, "e") && word == "g")
                || (is_among(previous, "such") && word == "as")
                || (is_among(word, "like say")
                    && at - before <= 2
                    && !is_among(previous, "would d you i"))
        })
    }

    /// Whether the words before a token say that it is an id.
    pub fn is_called_id(&self, at: usize) -> bool {
        let before = |back: usize| at.checked_sub(back).map_or("", |at| self.reply.word(at));
        let name = if before(1) == "is" {
            before(2)
        } else {
            before(1)
        };
        self.reply.text[..self.reply.tokens[at].start].ends_with('#')
            || is_among(name, BEFORE_CODE)
            || is_among(name, BEFORE_ID)
    }
}
