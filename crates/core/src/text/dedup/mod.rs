//! Exact near-duplicate removal. Two texts are near-duplicates when the Jaccard overlap of their sets of
//! words reaches a threshold.

mod index;

use foldhash::HashMap;
use index::Index;

use super::each_word;

pub const DEFAULT_THRESHOLD: f64 = 0.8;

/// How many texts are read to learn which words are rare. That affects only the speed.
const SAMPLE: usize = 50_000;
const READ_AT_ONCE: usize = 16_384;
const SOUGHT_AT_ONCE: usize = 16;

/// For each text, the position of an earlier kept text that it repeats. `None` means that it is kept.
pub fn duplicates(texts: &[impl AsRef<str>], threshold: f64) -> Vec<Option<usize>> {
    let mut kept = Kept::new(threshold);
    kept.learn_word_order(texts.iter().step_by(texts.len() / SAMPLE + 1).map(AsRef::as_ref));
    let (mut originals, mut positions) = (Vec::with_capacity(texts.len()), Vec::new());
    let (mut words, mut spans) = (Vec::new(), Vec::new());
    // Reading many texts and then searching for them keeps the vocabulary in the processor's cache.
    for texts in texts.chunks(READ_AT_ONCE) {
        words.clear();
        spans.clear();
        for text in texts {
            kept.read(text.as_ref());
            spans.push(words.len()..words.len() + kept.set.len());
            words.extend(&kept.set);
        }
        for spans in spans.chunks(SOUGHT_AT_ONCE) {
            let sets = spans.iter().map(|span| &words[span.clone()]);
            kept.index.prepare_for(sets.clone());
            for set in sets {
                let original = kept.index.add_if_new(set).map(|number| positions[number]);
                positions.extend(original.is_none().then_some(originals.len()));
                originals.push(original);
            }
        }
    }
    originals
}

/// The texts kept so far, numbered from 0 in the order in which they were added.
pub struct Kept {
    /// A word that is met later has a higher number, and is taken to be rarer.
    numbers: HashMap<Box<str>, u32>,
    index: Index,
    /// The words of the text at hand, rarest first.
    set: Vec<u32>,
}

impl Kept {
    /// `threshold` is above 0 and at most 1.
    pub fn new(threshold: f64) -> Self {
        Self { numbers: HashMap::default(), index: Index::new(threshold), set: Vec::new() }
    }

    /// Keeps a text, whatever it repeats.
    pub fn add(&mut self, text: &str) {
        self.read(text);
        self.index.add(&self.set);
    }

    /// The number of a kept text that this one repeats.
    pub fn find(&mut self, text: &str) -> Option<usize> {
        self.read(text);
        self.index.find(&self.set)
    }

    /// As [`Kept::find`], and keeps the text if it repeats none.
    pub fn add_if_new(&mut self, text: &str) -> Option<usize> {
        self.read(text);
        self.index.add_if_new(&self.set)
    }

    fn read(&mut self, text: &str) {
        let Self { numbers, set, .. } = self;
        let mut number = |word: &str| {
            let next = numbers.len() as u32;
            numbers.get(word).copied().unwrap_or_else(|| *numbers.entry(word.into()).or_insert(next))
        };
        set.clear();
        each_word(text, |word| set.push(number(word)));
        // "???" repeats "???", and not "👍".
        if set.is_empty() {
            set.push(number(text.trim()));
        }
        set.sort_unstable_by(|left, right| right.cmp(left));
        set.dedup();
    }

    fn learn_word_order<'a>(&mut self, sample: impl Iterator<Item = &'a str>) {
        let mut counts = Vec::new();
        for text in sample {
            self.read(text);
            counts.resize(self.numbers.len(), 0u32);
            self.set.iter().for_each(|&word| counts[word as usize] += 1);
        }
        let mut numbers: Vec<&mut u32> = self.numbers.values_mut().collect();
        numbers.sort_unstable_by_key(|number| (std::cmp::Reverse(counts[**number as usize]), **number));
        numbers.into_iter().zip(0..).for_each(|(number, rank)| *number = rank);
    }
}
