//! Chooses passages that fit each seed, the least used first, so that a batch also covers the documents.

use std::collections::{BTreeSet, HashMap, HashSet};

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::documents::Corpus;
use super::excerpt::Excerpt;
use super::selection::Selection;

/// The passages that fit a seed are the best of this many at least, or of one part in [`FITTING_PART`].
const FEWEST_FITTING: usize = 30;
const FITTING_PART: usize = 4;

/// Hands out the passages of a corpus, the least used first.
pub(crate) struct PassageChooser<'a> {
    corpus: &'a Corpus,
    /// How often each passage has been used.
    uses: Vec<u32>,
    /// The paths of the documents that gold cites. Each counts as used once, since gold tests it already.
    tested_by_gold: HashSet<&'a str>,
    /// Where each passage is in the corpus. A document may have the same one twice.
    places: HashMap<&'a Excerpt, Vec<usize>>,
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
    pub fn new(
        corpus: &'a Corpus,
        used: &HashSet<Excerpt>,
        cited_by_gold: &BTreeSet<&String>,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let tested_by_gold: HashSet<&str> = cited_by_gold
            .iter()
            .filter_map(|cited| Some(corpus.document(cited)?.path.as_str()))
            .collect();
        let uses: Vec<u32> = corpus
            .passages
            .iter()
            .map(|passage| used.contains(passage).into())
            .collect();
        let mut places: HashMap<&Excerpt, Vec<usize>> = HashMap::new();
        for (place, passage) in corpus.passages.iter().enumerate() {
            places.entry(passage).or_default().push(place);
        }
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
            tested_by_gold,
            places,
            rotation: turns.into_iter().map(|(_, passage)| passage).collect(),
        }
    }

    /// Chooses passages of at most `budget` tokens in all. Only where too few fit are others added.
    pub fn choose(&mut self, interests: &str, budget: usize) -> Vec<Excerpt> {
        let passages = &self.corpus.passages;
        let mut document_uses: HashMap<&str, u32> =
            self.tested_by_gold.iter().map(|path| (*path, 1)).collect();
        for (passage, uses) in passages.iter().zip(&self.uses) {
            *document_uses.entry(&passage.document).or_default() += uses;
        }
        let mut fitting = self.corpus.index.search(interests);
        fitting.truncate(FEWEST_FITTING.max(passages.len() / FITTING_PART));
        fitting.sort_by_key(|&passage| {
            (
                self.uses[passage],
                document_uses[passages[passage].document.as_str()],
            )
        });
        self.rotation.sort_by_key(|&passage| self.uses[passage]);
        let offered = fitting.into_iter().chain(self.rotation.iter().copied());
        let mut selection = Selection::default();
        selection.fill(offered.map(|passage| &passages[passage]), budget);
        let mut chosen = selection.into_passages();
        chosen.sort_by_key(|passage| self.places[passage][0]);
        for passage in &chosen {
            for &place in &self.places[passage] {
                self.uses[place] += 1;
            }
        }
        chosen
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
