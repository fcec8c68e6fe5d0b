//! Whether one set of queries repeats its words more than another.
//!
//! The share of distinct words falls with size alone, so two sets are compared on samples of equally many
//! words. The margin is what two such samples from one source differ by.

use std::collections::HashMap;

use callsheet_text::each_word;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

const DRAWS: usize = 60;
const MOST_WORDS: usize = 50_000;
/// Standard deviations that chance passes once in 100, for each of the two ratios.
const DEVIATIONS: f64 = 2.33;
/// Large samples can prove a fall that is too small to matter.
const LEAST_FALL: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    /// Distinct words, as a share of all words.
    pub distinct_1: f64,
    /// Distinct pairs of neighbouring words, as a share of all such pairs.
    pub distinct_2: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    Collapsing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The size at which both sets were measured.
    pub words: usize,
    pub own: Ratios,
    pub other: Ratios,
    /// How far `own` may fall below `other`.
    pub margin: Ratios,
}

pub fn ratios(texts: &[impl AsRef<str>]) -> Ratios {
    let mut pool = Pool::default();
    let all = pool.add(texts);
    Ratios::of(pool.measure(all, usize::MAX))
}

pub fn compare(own: &[impl AsRef<str>], other: &[impl AsRef<str>]) -> Comparison {
    let mut pool = Pool::default();
    let (mut own, mut other) = (pool.add(own), pool.add(other));
    let size = |texts: &[usize]| {
        texts
            .iter()
            .map(|&text| pool.texts[text].len())
            .sum::<usize>()
    };
    let words = size(&own).min(size(&other)).min(MOST_WORDS);
    let mut both = [own.as_slice(), &other].concat();
    let mut random = crate::seeded("diversity");
    let (mut own_mean, mut other_mean, mut variance) = ([0.0; 2], [0.0; 2], [0.0; 2]);
    for _ in 0..DRAWS {
        let own = pool.measure(shuffled(&mut own, &mut random), words);
        let other = pool.measure(shuffled(&mut other, &mut random), words);
        let mut mixed = shuffled(&mut both, &mut random);
        let (first, second) = (
            pool.measure(&mut mixed, words),
            pool.measure(&mut mixed, words),
        );
        for n in 0..2 {
            own_mean[n] += own[n] / DRAWS as f64;
            other_mean[n] += other[n] / DRAWS as f64;
            variance[n] += (first[n] - second[n]).powi(2) / DRAWS as f64;
        }
    }
    let margin = [0, 1].map(|n| (DEVIATIONS * variance[n].sqrt()).max(LEAST_FALL * other_mean[n]));
    let falls = (0..2).any(|n| own_mean[n] < other_mean[n] - margin[n]);
    Comparison {
        verdict: if falls {
            Verdict::Collapsing
        } else {
            Verdict::Ok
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

/// Shuffles only as far as it is read.
fn shuffled(texts: &mut [usize], random: &mut ChaCha8Rng) -> impl Iterator<Item = usize> {
    (0..texts.len()).map(move |at| {
        texts.swap(at, random.random_range(at..texts.len()));
        texts[at]
    })
}

/// Texts as numbers, so that they can be measured many times.
#[derive(Default)]
struct Pool {
    words: HashMap<String, u32>,
    pairs: HashMap<(u32, u32), u32>,
    /// For each word of each text, its number and that of the pair which it ends.
    texts: Vec<Vec<[Option<u32>; 2]>>,
}

impl Pool {
    fn add(&mut self, texts: &[impl AsRef<str>]) -> Vec<usize> {
        let first = self.texts.len();
        for text in texts {
            let (mut numbers, mut last) = (Vec::new(), None);
            each_word(text.as_ref(), |word| {
                let (next_word, next_pair) = (self.words.len() as u32, self.pairs.len() as u32);
                let known = self.words.get(word).copied();
                let word = known
                    .unwrap_or_else(|| *self.words.entry(word.to_owned()).or_insert(next_word));
                let pair = last
                    .replace(word)
                    .map(|last| *self.pairs.entry((last, word)).or_insert(next_pair));
                numbers.push([Some(word), pair]);
            });
            self.texts.push(numbers);
        }
        (first..self.texts.len()).collect()
    }

    /// Both ratios over the first `words` words of these texts.
    fn measure(&self, texts: impl IntoIterator<Item = usize>, words: usize) -> [f64; 2] {
        let mut seen = [vec![false; self.words.len()], vec![false; self.pairs.len()]];
        let (mut distinct, mut all) = ([0u32; 2], [0u32; 2]);
        for numbers in texts
            .into_iter()
            .flat_map(|text| &self.texts[text])
            .take(words)
        {
            for (n, number) in numbers.iter().enumerate() {
                let Some(number) = number else { continue };
                distinct[n] += u32::from(!std::mem::replace(&mut seen[n][*number as usize], true));
                all[n] += 1;
            }
        }
        [0, 1].map(|n| f64::from(distinct[n]) / f64::from(all[n].max(1)))
    }
}
