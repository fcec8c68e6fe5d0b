//! Picks the passages that a reviewer is shown with a case.

use std::collections::BTreeSet;

use callsheet_text::Passage;

use crate::candidate::{Candidate, ExpectedReply};
use crate::corpus::{Corpus, Excerpt};

/// How many of the closest passages are shown for a case that has no answer.
const CLOSEST_SHOWN: usize = 2;

/// Picks the best-matching cited passages, and the best one that holds each key fact.
pub(super) fn evidence_for(case: &Candidate, corpus: &Corpus) -> Vec<Excerpt> {
    let is_cited = |passage: &&Excerpt| {
        case.grounded_in.is_empty() || case.grounded_in.contains(&passage.document)
    };
    let query = format!("{} {}", case.expected_answer, case.said());
    let ranked: Vec<&Excerpt> = corpus.search(&query).filter(is_cited).collect();
    let best = if case.kind == ExpectedReply::Answer {
        1
    } else {
        CLOSEST_SHOWN
    };
    let mut ranks: BTreeSet<usize> = (0..best.min(ranked.len())).collect();
    for fact in &case.key_facts {
        let holds_fact = |passage: &&Excerpt| Passage::new(&passage.text).mentions(fact);
        if let Some(rank) = ranked.iter().position(holds_fact) {
            ranks.insert(rank);
        }
    }
    ranks.into_iter().map(|rank| ranked[rank].clone()).collect()
}
