//! Ranks passages by how well they match a query, with BM25.

use std::collections::{BTreeMap, HashMap};

use super::words::each_word;

/// BM25's `k1`: how soon more uses of a term stop adding to a passage's score.
const SATURATION: f64 = 1.2;
/// BM25's `b`: how much a long passage's score is lowered.
const LENGTH_EFFECT: f64 = 0.75;

/// English words that say nothing of a subject. In other languages, their low weight has to do.
const FILLERS: &str = "a about after all also am an and any are as at be because been before but by can could did \
    do does don for from get had has have he her his how i if in into is it its just may me must my no not of on \
    only or our s she should so t than that the their them then there these they this to up us was we were what \
    when where which while who why will with would yes you your";

/// Passages to search, numbered from 0 in the order in which they were added.
#[derive(Default)]
pub struct Index {
    /// For each term, the passages that hold it, in order, and how often.
    postings: HashMap<String, Vec<(usize, u32)>>,
    /// The number of words in each passage.
    lengths: Vec<u32>,
}

/// Words as they were written, by their stems.
pub type Terms = BTreeMap<String, String>;

/// The words of a text that carry its subject.
pub fn terms(text: &str) -> Terms {
    let mut terms = BTreeMap::new();
    each_word(text, |word| {
        if !FILLERS.split(' ').any(|filler| filler == word) {
            terms.insert(stem(word).to_owned(), word.to_owned());
        }
    });
    terms
}

/// A word without its commonest English endings.
fn stem(word: &str) -> &str {
    let without = |ending| {
        word.strip_suffix(ending)
            .filter(|stem: &&str| stem.len() >= 3 && !word.ends_with("ss"))
    };
    ["ing", "ies", "ied", "ed", "es", "s", "e", "y"]
        .into_iter()
        .find_map(without)
        .unwrap_or(word)
}

impl Index {
    pub fn add(&mut self, text: &str) {
        let passage = self.lengths.len();
        let mut length = 0;
        each_word(text, |word| {
            length += 1;
            match self.postings.get_mut(stem(word)) {
                Some(postings) => match postings.last_mut() {
                    Some((last, count)) if *last == passage => *count += 1,
                    _ => postings.push((passage, 1)),
                },
                None => {
                    self.postings
                        .insert(stem(word).to_owned(), vec![(passage, 1)]);
                }
            }
        });
        self.lengths.push(length);
    }

    /// The passages that hold a term, each with the number of times that it does.
    pub fn passages_with(&self, term: &str) -> &[(usize, u32)] {
        self.postings.get(term).map_or(&[], Vec::as_slice)
    }

    /// Higher for a rarer term. One that no passage holds counts as the rarest that could.
    pub fn weight(&self, term: &str) -> f64 {
        let holding = self.passages_with(term).len().max(1) as f64;
        (1.0 + (self.lengths.len() as f64 - holding + 0.5) / (holding + 0.5)).ln()
    }

    /// The passages that share a term with the query, best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let mean_length =
            self.lengths.iter().copied().map(f64::from).sum::<f64>() / self.lengths.len() as f64;
        let mut scores = vec![0.0; self.lengths.len()];
        for term in terms(query).into_keys() {
            let weight = self.weight(&term);
            for &(passage, count) in self.passages_with(&term) {
                let length = 1.0 - LENGTH_EFFECT
                    + LENGTH_EFFECT * f64::from(self.lengths[passage]) / mean_length;
                scores[passage] +=
                    weight * f64::from(count) / (f64::from(count) + SATURATION * length);
            }
        }
        let mut found: Vec<usize> = (0..scores.len())
            .filter(|&passage| scores[passage] > 0.0)
            .collect();
        found.sort_by(|&left, &right| scores[right].total_cmp(&scores[left]));
        found
    }
}
