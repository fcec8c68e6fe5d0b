//! A text as a row of words and numbers, of which each finder settles some.

use std::ops::Range;

use crate::sanitise::decoded::Words;
use crate::sanitise::kind::{Finding, PrivateKind};
use crate::sanitise::lexicon::{Entry, WordClass, look_up};
use crate::sanitise::roles::Role;

/// What a token is written with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Digits,
    /// Small letters, or a script that has no capitals.
    Small,
    /// A capital, and then small letters if any.
    Capitalised,
    Capitals,
    /// One character of a script that has no spaces.
    Unspaced,
}

/// A word, or a run of digits.
pub(super) struct Token<'a> {
    pub range: Range<usize>,
    pub folded: &'a str,
    /// What stands between the token before and this one.
    pub gap: &'a str,
    pub form: Form,
    pub entry: Entry,
    /// Whether a finder has decided on it.
    pub is_settled: bool,
    /// The kind of the private value that it is part of.
    pub kind: Option<PrivateKind>,
    /// Whether it is a number that is safe only because it is short.
    pub is_bare_number: bool,
}

impl Token<'_> {
    pub fn is(&self, role: Role) -> bool {
        self.entry.is(role)
    }

    pub fn is_word(&self) -> bool {
        !matches!(self.form, Form::Digits | Form::Unspaced)
    }

    pub fn is_common(&self) -> bool {
        self.entry.class == WordClass::Common
    }

    pub fn length(&self) -> usize {
        self.folded.chars().count()
    }
}

/// A text's tokens, and what has been found among them.
pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub words: &'a Words,
    pub all: Vec<Token<'a>>,
    pub found: Vec<Finding>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, words: &'a Words) -> Self {
        let mut all = Vec::with_capacity(words.spans.len());
        let mut end = 0;
        for (in_folded, range) in &words.spans {
            let folded = &words.folded[in_folded.clone()];
            let form = form_of(&text[range.clone()]);
            all.push(Token {
                range: range.clone(),
                folded,
                gap: &text[end..range.start],
                form,
                entry: match form {
                    Form::Digits => Entry::default(),
                    _ => look_up(folded),
                },
                is_settled: false,
                kind: None,
                is_bare_number: false,
            });
            end = range.end;
        }
        Self {
            text,
            words,
            all,
            found: Vec::new(),
        }
    }

    /// Where these tokens are in the text.
    pub fn place(&self, tokens: &Range<usize>) -> Range<usize> {
        self.all[tokens.start].range.start..self.all[tokens.end - 1].range.end
    }

    /// The token before the one at `index`.
    pub fn before(&self, index: usize) -> Option<&Token<'a>> {
        self.all.get(index.checked_sub(1)?)
    }

    /// Whether a capital here is explained by its place: first in a sentence, or inside `getPrice`.
    pub fn starts_sentence(&self, index: usize) -> bool {
        let gap = self.all[index].gap;
        let is_signature = gap.starts_with(",\n") && index + 2 >= self.all.len();
        index == 0 || !is_signature && !matches!(gap, " " | ", " | " (" | " & ")
    }

    /// What is known of these tokens when they are run together as one word.
    pub fn entry_of(&self, tokens: Range<usize>) -> Entry {
        let spans = &self.words.spans;
        look_up(&self.words.folded[spans[tokens.start].0.start..spans[tokens.end - 1].0.end])
    }

    pub fn settle(&mut self, tokens: Range<usize>) {
        for token in &mut self.all[tokens] {
            token.is_settled = true;
        }
    }

    /// Notes these tokens as one private value.
    pub fn mark(&mut self, tokens: Range<usize>, kind: PrivateKind) {
        self.found.push((self.place(&tokens), kind));
        for token in &mut self.all[tokens] {
            token.is_settled = true;
            token.kind = Some(kind);
        }
    }
}

fn form_of(written: &str) -> Form {
    let mut characters = written.chars();
    let first = characters.next().unwrap_or_default();
    if first.is_ascii_lowercase() {
        Form::Small
    } else if first.is_numeric() {
        Form::Digits
    } else if crate::sanitise::decoded::is_unspaced(first) {
        Form::Unspaced
    } else if !first.is_uppercase() {
        Form::Small
    } else if characters.next_back().is_some_and(char::is_uppercase) {
        Form::Capitals
    } else {
        Form::Capitalised
    }
}
