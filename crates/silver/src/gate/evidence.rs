//! Picks the passages that a reviewer is shown with a case.

use super::quotes::holds;
use crate::candidate::Candidate;
use crate::corpus::{Corpus, Excerpt};

/// How many of the closest passages are shown for a case that has no answer.
const CLOSEST_SHOWN: usize = 2;

/// Picks those of the `checked` passages that hold the quotes. With no quote, it picks the closest.
pub(super) fn evidence_for(
    case: &Candidate,
    quotes: &[Excerpt],
    checked: &[Excerpt],
    corpus: &Corpus,
) -> Vec<Excerpt> {
    if quotes.is_empty() {
        let query = format!("{} {}", case.expected_answer, case.in_context());
        return corpus.search(&query).take(CLOSEST_SHOWN).cloned().collect();
    }
    let mut evidence = Vec::new();
    for quote in quotes {
        let is_source = |passage: &&Excerpt| {
            passage.document == quote.document && holds(&passage.text, &quote.text)
        };
        if let Some(passage) = checked.iter().find(is_source)
            && !evidence.contains(passage)
        {
            evidence.push(passage.clone());
        }
    }
    evidence
}
