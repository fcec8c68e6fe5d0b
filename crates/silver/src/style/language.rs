//! Tells the languages of messages, most of which are too short to be told alone.

use std::collections::HashMap;

use whatlang::{Detector, Lang};

/// So many words of each message count towards the set's language, so that a long one does not decide it.
const WORDS_COUNTED: usize = 6;
/// About one short English message in a hundred looks like another language, so a rarer language than
/// one message in this many is put down to chance.
const RAREST: usize = 30;

/// Names each message's language. One that is not clearly in another is in that of the whole set.
pub(crate) fn languages(messages: &[&str]) -> Vec<&'static str> {
    let openings: Vec<&str> = messages
        .iter()
        .flat_map(|message| message.split_whitespace().take(WORDS_COUNTED))
        .collect();
    let main = unless_clearly_other(Lang::Eng, &openings.join(" "));
    let found: Vec<Lang> = messages
        .iter()
        .map(|message| unless_clearly_other(main, message))
        .collect();
    let mut counts: HashMap<Lang, usize> = HashMap::new();
    for language in &found {
        *counts.entry(*language).or_default() += 1;
    }
    let name = |(language, message): (&Lang, &&str)| {
        let count = counts[language];
        let is_sure = count * RAREST >= messages.len() && (count > 1 || !message.is_ascii());
        if is_sure { *language } else { main }.eng_name()
    };
    found.iter().zip(messages).map(name).collect()
}

/// The best guess is weighed against `usual` alone. Among all languages, Spanish is seldom clearly not Portuguese.
fn unless_clearly_other(usual: Lang, text: &str) -> Lang {
    let Some(guess) = whatlang::detect_lang(text) else {
        return usual;
    };
    let found = Detector::with_allowlist(vec![usual, guess]).detect(text);
    found
        .filter(whatlang::Info::is_reliable)
        .map_or(usual, |found| found.lang())
}
