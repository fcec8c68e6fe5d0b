//! Chooses each seed's passages, so that a batch covers the documents and not just their best-known page.

use std::collections::HashSet;

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::documents::Corpus;
use super::excerpt::Excerpt;

/// One part in this many of a seed's budget goes to passages that fit its persona and situation.
const FITTING_PART: usize = 3;
/// Of this many best-fitting passages, the least used are taken.
const FITTING_CHOICE: usize = 30;

/// Hands out the passages of a corpus, the least used first.
pub(crate) struct PassageChooser<'a> {
    corpus: &'a Corpus,
    /// How often each passage has been used.
    uses: Vec<u32>,
    /// One passage of each document, then a second of each, and so on.
    rotation: Vec<usize>,
}

/// What no batch of a feature has shown to a model.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Unused {
    pub documents: Vec<String>,
    pub of_documents: usize,
    pub passages: usize,
    pub of_passages: usize,
}

impl<'a> PassageChooser<'a> {
    /// Starts with the passages in `used`, those of earlier batches, counted as used once.
    pub fn new(corpus: &'a Corpus, used: &HashSet<Excerpt>, random: &mut ChaCha8Rng) -> Self {
        let uses: Vec<u32> = corpus
            .passages
            .iter()
            .map(|passage| used.contains(passage).into())
            .collect();
        let mut turns = Vec::new();
        for document in &corpus.documents {
            let mut passages: Vec<usize> = document.passages.clone().collect();
            passages.shuffle(random);
            passages.sort_by_key(|&passage| std::cmp::Reverse(uses[passage]));
            turns.extend(passages.into_iter().enumerate());
        }
        turns.shuffle(random);
        turns.sort_by_key(|(turn, _)| *turn);
        Self {
            corpus,
            uses,
            rotation: turns.into_iter().map(|(_, passage)| passage).collect(),
        }
    }

    /// Chooses passages of at most `budget` tokens in all, and returns them in the documents' order.
    pub fn choose(&mut self, interests: &str, budget: usize) -> Vec<Excerpt> {
        let mut fitting = self.corpus.index.search(interests);
        fitting.truncate(FITTING_CHOICE);
        fitting.sort_by_key(|&passage| self.uses[passage]);
        self.rotation.sort_by_key(|&passage| self.uses[passage]);
        let mut chosen = Vec::new();
        let mut spent = 0;
        for (offered, limit) in [(&fitting, budget / FITTING_PART), (&self.rotation, budget)] {
            for passage in offered {
                let cost = self.corpus.passages[*passage].tokens();
                if chosen.contains(passage) {
                    continue;
                }
                // Looking on for one that fits would fill every seed with the same scraps.
                if spent + cost > limit && !chosen.is_empty() {
                    break;
                }
                if spent + cost <= budget {
                    spent += cost;
                    chosen.push(*passage);
                }
            }
        }
        chosen.sort_unstable();
        for &passage in &chosen {
            self.uses[passage] += 1;
        }
        chosen
            .into_iter()
            .map(|passage| self.corpus.passages[passage].clone())
            .collect()
    }

    pub fn unused(&self) -> Unused {
        let is_unused = |passage: usize| self.uses[passage] == 0;
        let documents = self
            .corpus
            .documents
            .iter()
            .filter(|document| document.passages.clone().all(is_unused));
        Unused {
            documents: documents.map(|document| document.path.clone()).collect(),
            of_documents: self.corpus.documents.len(),
            passages: self.uses.iter().filter(|uses| **uses == 0).count(),
            of_passages: self.uses.len(),
        }
    }
}
