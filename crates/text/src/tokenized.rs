//! A text with its tokens, and the ways to look at a token's neighbours.

use std::ops::Range;

use super::token::Token;

/// A normalised text and its tokens, in order. A token is known by its index, `at`.
#[derive(Debug, Clone)]
pub struct Tokenized {
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
}

impl Tokenized {
    /// A token's text; empty past the end.
    pub(super) fn word(&self, at: usize) -> &str {
        self.tokens
            .get(at)
            .map_or("", |token| &self.text[token.start..token.end])
    }

    /// The text from the first of these tokens to the last.
    pub(super) fn span(&self, tokens: Range<usize>) -> &str {
        &self.text[self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end]
    }

    /// What stands between a token and the one before; empty at either end.
    pub(super) fn gap(&self, at: usize) -> &str {
        match self.tokens.get(at) {
            Some(token) if at > 0 => &self.text[self.tokens[at - 1].end..token.start],
            _ => "",
        }
    }

    /// The token before, unless punctuation parts the two.
    pub(super) fn previous_word(&self, at: usize) -> &str {
        if at > 0 && matches!(self.gap(at), "" | " " | "-") {
            self.word(at - 1)
        } else {
            ""
        }
    }

    /// The token after, unless punctuation parts the two.
    pub(super) fn next_word(&self, at: usize) -> &str {
        if matches!(self.gap(at + 1), "" | " " | "-") {
            self.word(at + 1)
        } else {
            ""
        }
    }
}
