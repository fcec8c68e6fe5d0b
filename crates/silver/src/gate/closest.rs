//! Finds the passages against which a case is checked. Its writer saw only a few of the feature's.

use crate::candidate::Candidate;
use crate::corpus::{Corpus, Excerpt, Selection, in_turn};
use crate::records::plan::Plan;

/// No budget holds more results of one search than this.
const MOST_RESULTS: usize = 200;

/// Chooses passages of at most `budget` tokens. Up to half of that goes first to the cited documents.
pub(super) fn closest(
    case: &Candidate,
    corpus: &Corpus,
    plan: &Plan,
    budget: usize,
) -> Vec<Excerpt> {
    // A small feature is shown whole, since the user's words may match none of it.
    if corpus.fits_in(budget) {
        return corpus.passages.clone();
    }
    let question = case.known_to_user();
    let whole = format!("{question} {}", case.expected_answer);
    // The question alone finds what a wrong answer leads away from, and a sentence alone finds its source.
    let mut queries = vec![whole.as_str(), question.as_str()];
    queries.extend(case.expected_answer.split(". "));
    let rankings: Vec<Vec<&Excerpt>> = queries
        .iter()
        .map(|query| corpus.search(query).collect())
        .collect();

    let is_cited = |passage: &&Excerpt| case.grounded_in.contains(&passage.document);
    let mut cited: Vec<Vec<&Excerpt>> = vec![seen_by_writer(case, corpus, plan)];
    for ranking in &rankings {
        cited.push(
            ranking
                .iter()
                .copied()
                .filter(is_cited)
                .take(MOST_RESULTS)
                .collect(),
        );
    }
    let mut selection = Selection::default();
    selection.fill(in_turn(&cited), budget / 2);
    // An answer in another language than its document's shares no word with it.
    selection.fill(corpus.passages.iter().filter(is_cited), budget / 2);
    selection.fill(in_turn(&rankings).take(MOST_RESULTS), budget);
    selection.into_passages()
}

/// Finds the cited passages that the case's writer was shown, as they are now.
fn seen_by_writer<'a>(case: &Candidate, corpus: &'a Corpus, plan: &Plan) -> Vec<&'a Excerpt> {
    let mut seen = Vec::new();
    for seed in &plan.seeds {
        if seed.persona != case.origin.persona || seed.scenario != case.origin.scenario {
            continue;
        }
        for shown in &seed.passages {
            if case.grounded_in.contains(&shown.document) {
                let mut alike = corpus.search(&shown.text);
                seen.extend(alike.find(|passage| passage.document == shown.document));
            }
        }
    }
    seen
}
