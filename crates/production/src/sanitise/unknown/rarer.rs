//! The less common words of languages that inflect, which are safe only in a text of that language.
//!
//! Anywhere else such a word is more likely to be a name.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::tokens::{Form, Token, Tokens};
use crate::sanitise::lexicon::{WordClass, hash_of, unpack};

/// How many letters of a word are listed, as in `words/make.py`.
const STEM: usize = 7;
/// A shorter word that starts a sentence may well be a name.
const SHORTEST_WITH_CAPITAL: usize = 7;

/// Each map has, by the hash of a word, a bit for each language.
#[derive(Default)]
struct RarerWords {
    /// The frequent words that show what language a text is in.
    signs: HashMap<u64, u32>,
    stems: HashMap<u64, u32>,
}

static RARER: LazyLock<RarerWords> = LazyLock::new(|| {
    let mut words = RarerWords::default();
    // Each language has its signs, and then its stems.
    let text = unpack(include_bytes!("../../../words/rarer.txt.gz"));
    for (number, section) in text.split('#').skip(1).enumerate() {
        let map = if section.starts_with("signs") {
            &mut words.signs
        } else {
            &mut words.stems
        };
        for word in section.lines().skip(1) {
            *map.entry(hash_of(word)).or_default() |= 1 << (number / 2);
        }
    }
    words
});

/// Gives the class [`WordClass::Rarer`] to the unknown words that belong to the text's language.
pub(super) fn recognise(tokens: &mut Tokens) {
    let is_unknown = |token: &Token| token.is_word() && token.entry.class == WordClass::Unknown;
    // English text need not load the list.
    let is_foreign = |token: &Token| token.entry.is_foreign && token.folded.len() > 3;
    let is_english = tokens.text.is_ascii() && !tokens.all.iter().any(is_foreign);
    if is_english || !tokens.all.iter().any(is_unknown) {
        return;
    }
    let mut languages = 0;
    for token in &tokens.all {
        languages |= RARER.signs.get(&hash_of(token.folded)).unwrap_or(&0);
        // A long word with a letter that English lacks is a sign too.
        if token.length() > STEM && !token.folded.is_ascii() {
            languages |= languages_of(token.folded);
        }
    }
    for index in 0..tokens.all.len() {
        let token = &tokens.all[index];
        let is_plain = token.form == Form::Small
            || tokens.starts_sentence(index) && token.length() >= SHORTEST_WITH_CAPITAL;
        if is_unknown(token) && is_plain && languages_of(token.folded) & languages != 0 {
            tokens.all[index].entry.class = WordClass::Rarer;
        }
    }
}

/// The languages that have a rarer word with the same stem.
fn languages_of(word: &str) -> u32 {
    let end = word
        .char_indices()
        .nth(STEM)
        .map_or(word.len(), |(end, _)| end);
    RARER
        .stems
        .get(&hash_of(&word[..end]))
        .copied()
        .unwrap_or(0)
}
