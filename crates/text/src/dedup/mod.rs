//! Exact near-duplicate removal. Two texts are near-duplicates when the Jaccard overlap of their sets of
//! words reaches a threshold.

mod index;

use std::ops::Range;

use foldhash::HashMap;
use index::SetIndex;

use super::words::each_word;

/// The overlap from which two texts are near-duplicates, unless the user sets another.
pub const DEFAULT_THRESHOLD: f64 = 0.8;

/// How many texts are read to learn which words are rare. That affects only the speed.
const SAMPLE: usize = 50_000;
const READ_AT_ONCE: usize = 16_384;
const SOUGHT_AT_ONCE: usize = 16;

/// For each text, the position of an earlier kept text that it repeats. `None` means that it is kept.
pub fn duplicates(texts: &[impl AsRef<str> + Sync], threshold: f64) -> Vec<Option<usize>> {
    let mut index = SetIndex::new(threshold);
    let mut originals = Vec::with_capacity(texts.len());
    // The position in `texts` of each set in the index.
    let mut positions = Vec::new();
    let (sender, receiver) = std::sync::mpsc::sync_channel(2);
    std::thread::scope(|scope| {
        // One thread reads words while this one searches, and each keeps its own data in its cache.
        scope.spawn(move || {
            let mut vocabulary = Vocabulary::default();
            vocabulary.learn_word_order(
                texts
                    .iter()
                    .step_by(texts.len() / SAMPLE + 1)
                    .map(AsRef::as_ref),
            );
            for chunk in texts.chunks(READ_AT_ONCE) {
                if sender.send(vocabulary.read_all(chunk)).is_err() {
                    break;
                }
            }
        });
        for (words, spans) in receiver {
            for spans in spans.chunks(SOUGHT_AT_ONCE) {
                let sets = spans.iter().map(|span| &words[span.clone()]);
                index.prepare_for(sets.clone());
                for set in sets {
                    let original = index.add_if_new(set).map(|number| positions[number]);
                    if original.is_none() {
                        positions.push(originals.len());
                    }
                    originals.push(original);
                }
            }
        }
    });
    originals
}

/// The texts kept so far, numbered from 0 in the order in which they were added.
pub struct Kept {
    vocabulary: Vocabulary,
    index: SetIndex,
}

impl Kept {
    /// `threshold` is above 0 and at most 1.
    pub fn new(threshold: f64) -> Self {
        Self {
            vocabulary: Vocabulary::default(),
            index: SetIndex::new(threshold),
        }
    }

    /// Keeps a text, whatever it repeats.
    pub fn add(&mut self, text: &str) {
        self.index.add(self.vocabulary.read(text));
    }

    /// The number of a kept text that this one repeats.
    pub fn find(&mut self, text: &str) -> Option<usize> {
        self.index.find(self.vocabulary.read(text))
    }

    /// As [`Kept::find`], and keeps the text if it repeats none.
    pub fn add_if_new(&mut self, text: &str) -> Option<usize> {
        self.index.add_if_new(self.vocabulary.read(text))
    }
}

/// Turns texts into sets of word numbers.
#[derive(Default)]
struct Vocabulary {
    /// A word that is met later has a higher number, and is taken to be rarer.
    numbers: HashMap<Box<str>, u32>,
    /// The words of the text at hand, rarest first.
    set: Vec<u32>,
}

impl Vocabulary {
    /// The texts' sets end to end, and where each is.
    fn read_all(&mut self, texts: &[impl AsRef<str>]) -> (Vec<u32>, Vec<Range<usize>>) {
        let mut words = Vec::new();
        let mut spans = Vec::new();
        for text in texts {
            let start = words.len();
            words.extend(self.read(text.as_ref()));
            spans.push(start..words.len());
        }
        (words, spans)
    }

    fn read(&mut self, text: &str) -> &[u32] {
        let Self { numbers, set } = self;
        let mut number = |word: &str| {
            let next = numbers.len() as u32;
            numbers
                .get(word)
                .copied()
                .unwrap_or_else(|| *numbers.entry(word.into()).or_insert(next))
        };
        set.clear();
        each_word(text, |word| set.push(number(word)));
        // "???" repeats "???", and not "👍".
        if set.is_empty() {
            set.push(number(text.trim()));
        }
        set.sort_unstable_by(|left, right| right.cmp(left));
        set.dedup();
        set
    }

    /// Numbers the words of a sample from the commonest to the rarest.
    fn learn_word_order<'a>(&mut self, sample: impl Iterator<Item = &'a str>) {
        let mut counts = Vec::new();
        for text in sample {
            self.read(text);
            counts.resize(self.numbers.len(), 0u32);
            for &word in &self.set {
                counts[word as usize] += 1;
            }
        }
        let mut numbers: Vec<&mut u32> = self.numbers.values_mut().collect();
        numbers.sort_unstable_by_key(|number| {
            (std::cmp::Reverse(counts[**number as usize]), **number)
        });
        for (number, rank) in numbers.into_iter().zip(0..) {
            *number = rank;
        }
    }
}
