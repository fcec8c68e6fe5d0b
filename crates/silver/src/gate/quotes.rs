//! Finds what a model quotes among the passages that it was shown.

use callsheet_text::words;

use crate::corpus::{Excerpt, without_link_targets};

/// Returns a quote with the document that holds it, which is one of `preferred` if it can be. Case,
/// punctuation and markup may differ, and "..." may stand for words that were left out.
pub(super) fn locate(quote: &str, passages: &[Excerpt], preferred: &[String]) -> Option<Excerpt> {
    let is_source = |passage: &&Excerpt| match words(quote).len() {
        0 => false,
        // A single word is found nearly anywhere, so it must be a line of its own, as in a list.
        1 => passage
            .text
            .lines()
            .any(|line| bare_words(line) == bare_words(quote)),
        _ => holds(&passage.text, quote),
    };
    let holding = passages.iter().filter(is_source);
    let passage = holding.min_by_key(|passage| !preferred.contains(&passage.document))?;
    Some(Excerpt {
        document: passage.document.clone(),
        text: quote.to_owned(),
    })
}

/// Whether a text holds the words of a quote, in order.
pub(crate) fn holds(text: &str, quote: &str) -> bool {
    let text = bare_words(text);
    let mut rest = text.as_str();
    for piece in quote.replace('…', "...").split("...").map(bare_words) {
        if piece.trim().is_empty() {
            continue;
        }
        let Some(start) = rest.find(&piece) else {
            return false;
        };
        // The space that ends this piece may begin the next.
        rest = &rest[start + piece.len() - 1..];
    }
    true
}

/// Writes the words of a text with a space on either side of each.
fn bare_words(text: &str) -> String {
    format!(" {} ", words(&without_link_targets(text)).join(" "))
}
