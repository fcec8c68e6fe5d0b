//! Whether one set of queries repeats its words more than another.
//!
//! The share of distinct words falls with size alone, so two sets are compared on samples of equally many
//! words. The margin is what two such samples from one source differ by.

use std::collections::HashMap;
use std::path::Path;

use callsheet_text::each_word;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::queries::Queries;
use crate::random::seeded;
use crate::store::problem;

const SAMPLES: usize = 60;
const MOST_WORDS: usize = 50_000;
/// Chance exceeds this many standard deviations once in 100 times, for each of the two ratios.
const DEVIATIONS: f64 = 2.33;
/// Large samples can prove a fall that is too small to matter.
const LEAST_FALL: f64 = 0.05;

/// Two measures of how varied some texts are. Higher is more varied.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    /// Distinct words, as a share of all words.
    pub distinct_1: f64,
    /// Distinct pairs of neighbouring words, as a share of all such pairs.
    pub distinct_2: f64,
}

/// Whether a set is as varied as the one that it was compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variety {
    Ok,
    Collapsing,
}

/// The ratios of two sets, measured at the same size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub verdict: Variety,
    /// The size at which both sets were measured.
    pub words: usize,
    pub own: Ratios,
    pub other: Ratios,
    /// How far `own` may fall below `other`.
    pub margin: Ratios,
}

/// Measures all of some texts.
pub fn ratios(texts: &[impl AsRef<str>]) -> Ratios {
    let mut numbered = NumberedTexts::default();
    let all = numbered.add(texts);
    Ratios::of(numbered.measure(all, usize::MAX))
}

/// Tests whether `own` is less varied than `other`.
pub fn compare(own: &[impl AsRef<str>], other: &[impl AsRef<str>]) -> Comparison {
    let mut numbered = NumberedTexts::default();
    let mut own = numbered.add(own);
    let mut other = numbered.add(other);
    let size = |texts: &[usize]| {
        texts
            .iter()
            .map(|&text| numbered.texts[text].len())
            .sum::<usize>()
    };
    let words = size(&own).min(size(&other)).min(MOST_WORDS);
    let mut both = [own.as_slice(), &other].concat();
    let mut random = seeded("diversity");
    // Each array has the figure for single words, and then that for pairs.
    let mut own_mean = [0.0; 2];
    let mut other_mean = [0.0; 2];
    let mut variance = [0.0; 2];
    for _ in 0..SAMPLES {
        let own = numbered.measure(shuffled(&mut own, &mut random), words);
        let other = numbered.measure(shuffled(&mut other, &mut random), words);
        // Two samples of the mixture differ by chance alone.
        let mut mixed = shuffled(&mut both, &mut random);
        let first = numbered.measure(&mut mixed, words);
        let second = numbered.measure(&mut mixed, words);
        for n in 0..2 {
            own_mean[n] += own[n] / SAMPLES as f64;
            other_mean[n] += other[n] / SAMPLES as f64;
            variance[n] += (first[n] - second[n]).powi(2) / SAMPLES as f64;
        }
    }
    let margin = [0, 1].map(|n| (DEVIATIONS * variance[n].sqrt()).max(LEAST_FALL * other_mean[n]));
    let falls = (0..2).any(|n| own_mean[n] < other_mean[n] - margin[n]);
    Comparison {
        verdict: if falls {
            Variety::Collapsing
        } else {
            Variety::Ok
        },
        words,
        own: Ratios::of(own_mean),
        other: Ratios::of(other_mean),
        margin: Ratios::of(margin),
    }
}

impl Ratios {
    fn of([distinct_1, distinct_2]: [f64; 2]) -> Self {
        Self {
            distinct_1,
            distinct_2,
        }
    }
}

/// Yields the texts in a random order, shuffling only as far as it is read.
fn shuffled(texts: &mut [usize], random: &mut ChaCha8Rng) -> impl Iterator<Item = usize> {
    (0..texts.len()).map(move |at| {
        texts.swap(at, random.random_range(at..texts.len()));
        texts[at]
    })
}

/// Texts with a number in place of each word, so that they can be measured many times cheaply.
#[derive(Default)]
struct NumberedTexts {
    words: HashMap<String, u32>,
    pairs: HashMap<(u32, u32), u32>,
    /// For each word of each text, its number and that of the pair which it ends.
    texts: Vec<Vec<[Option<u32>; 2]>>,
}

impl NumberedTexts {
    /// Numbers the words of some texts, and returns the texts' indexes.
    fn add(&mut self, texts: &[impl AsRef<str>]) -> Vec<usize> {
        let first = self.texts.len();
        for text in texts {
            let mut numbers = Vec::new();
            let mut previous = None;
            each_word(text.as_ref(), |word| {
                let word = self.word_number(word);
                let pair = previous.map(|previous| self.pair_number(previous, word));
                previous = Some(word);
                numbers.push([Some(word), pair]);
            });
            self.texts.push(numbers);
        }
        (first..self.texts.len()).collect()
    }

    fn word_number(&mut self, word: &str) -> u32 {
        if let Some(&number) = self.words.get(word) {
            return number;
        }
        let number = self.words.len() as u32;
        self.words.insert(word.to_owned(), number);
        number
    }

    fn pair_number(&mut self, first: u32, second: u32) -> u32 {
        let next = self.pairs.len() as u32;
        *self.pairs.entry((first, second)).or_insert(next)
    }

    /// Measures both ratios over the first `words` words of these texts.
    fn measure(&self, texts: impl IntoIterator<Item = usize>, words: usize) -> [f64; 2] {
        let mut seen = [vec![false; self.words.len()], vec![false; self.pairs.len()]];
        let mut distinct = [0u32; 2];
        let mut all = [0u32; 2];
        for numbers in texts
            .into_iter()
            .flat_map(|text| &self.texts[text])
            .take(words)
        {
            for (n, number) in numbers.iter().enumerate() {
                let Some(number) = number else { continue };
                let is_seen = &mut seen[n][*number as usize];
                if !*is_seen {
                    *is_seen = true;
                    distinct[n] += 1;
                }
                all[n] += 1;
            }
        }
        [0, 1].map(|n| f64::from(distinct[n]) / f64::from(all[n].max(1)))
    }
}

/// How varied the queries in a file are, and how they compare with those of another.
#[derive(Debug, Serialize)]
pub struct FileDiversity {
    pub queries: usize,
    #[serde(flatten)]
    pub ratios: Ratios,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Variety>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
}

/// Measures the queries in `file`, and compares them with those in `against`.
pub fn measure_file(file: &Path, against: Option<&Path>) -> Result<FileDiversity> {
    let queries = read_some_queries(file)?;
    let texts = queries.texts();
    let against = match against {
        Some(other) => Some(compare(&texts, &read_some_queries(other)?.texts())),
        None => None,
    };
    Ok(FileDiversity {
        queries: texts.len(),
        ratios: ratios(&texts),
        verdict: against.as_ref().map(|comparison| comparison.verdict),
        against,
    })
}

fn read_some_queries(file: &Path) -> Result<Queries> {
    let queries = Queries::read(file)?;
    if queries.texts().is_empty() {
        return Err(problem(file, "there are no queries here").into());
    }
    Ok(queries)
}
