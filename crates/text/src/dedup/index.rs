//! Finds a similar set without looking at most of the others, and misses none.
//!
//! Sets are sorted rarest word first. Two similar sets differ in few words, so the first word that they
//! share is near the start of both, and a set is listed under each word that could be that one. A list that
//! grows long is split by the second shared word, and then the third, so lists stay short however many
//! sets there are. Each entry carries enough to rule out nearly every pair without reading the set.

use std::hint::black_box;

/// A list is split at this length.
const LONG_LIST: usize = 256;
const BRANCHES: usize = 128;
const DEEPEST: usize = 3;
/// A set that may lack more words than this would be copied into too many branches, so it stays on top.
const MOST_SLACK_TO_SPLIT: usize = 5;
/// Rounding may only let a pair through to the exact test.
const MARGIN: f64 = 0.01;

/// Sets of word numbers, numbered from 0 in the order in which they were added.
pub(super) struct SetIndex {
    threshold: f64,
    /// The share of two similar sets' sizes, added up, that may be words which only one has.
    differing: f64,
    /// All sets, end to end, and where each starts.
    words: Vec<u32>,
    starts: Vec<usize>,
    by_word: Vec<Node>,
}

/// The list of the sets that have one word, or one sequence of words, near their start.
#[derive(Default)]
#[repr(align(64))] // One cache line
struct Node {
    /// Entries with room left, and without. Two that have none cannot be similar.
    roomy: Vec<Entry>,
    tight: Vec<Entry>,
    branches: Option<Box<[Node; BRANCHES]>>,
}

/// A set, on the assumption that one of its words is shared and that some before it are not.
#[derive(Clone, Copy)]
struct Entry {
    /// A bit for each later word. Each bit in which two differ is a word that only one has.
    later: u64,
    /// This set's part of the differences allowed, less the words passed over.
    room: f32,
    number: u32,
}

/// A set whose word `at` is taken as the `depth`th that it shares.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    set: &'a [u32],
    at: usize,
    depth: usize,
}

impl SetIndex {
    pub fn new(threshold: f64) -> Self {
        let differing = (1.0 - threshold) / (1.0 + threshold);
        Self {
            threshold,
            differing,
            words: Vec::new(),
            starts: vec![0],
            by_word: Vec::new(),
        }
    }

    /// Most of a search is waiting for memory. Reading ahead for many sets at once lets those waits overlap.
    pub fn prepare_for<'a>(&self, sets: impl Iterator<Item = &'a [u32]>) {
        const ENTRIES_A_CACHE_LINE: usize = 4;
        let mut wanted: Vec<&Entry> = Vec::with_capacity(1024);
        for (node, cursor) in self.lists_for(sets) {
            for entries in node.candidates(self.room(cursor)) {
                wanted.extend(
                    entries
                        .iter()
                        .step_by(ENTRIES_A_CACHE_LINE)
                        .take(LONG_LIST / ENTRIES_A_CACHE_LINE),
                );
            }
            wanted.extend(node.roomy.last().into_iter().chain(node.tight.last()));
        }
        let mut fetched = 0;
        for entry in wanted {
            fetched ^= entry.number;
        }
        black_box(fetched);
    }

    /// The number of a set that is similar to this one.
    pub fn find(&self, set: &[u32]) -> Option<usize> {
        for (node, cursor) in self.lists_for([set]) {
            let own = self.entry(cursor, 0);
            let is_match = |other: &&Entry| {
                (own.later ^ other.later).count_ones() as f32 <= own.room + other.room
                    && self.are_similar(set, self.set(other.number))
            };
            for entries in node.candidates(own.room) {
                if let Some(entry) = entries.iter().find(is_match) {
                    return Some(entry.number as usize);
                }
            }
        }
        None
    }

    pub fn add_if_new(&mut self, set: &[u32]) -> Option<usize> {
        let original = self.find(set);
        if original.is_none() {
            self.add(set);
        }
        original
    }

    pub fn add(&mut self, set: &[u32]) {
        let number = self.starts.len() as u32 - 1;
        self.words.extend(set);
        self.starts.push(self.words.len());
        let mut by_word = std::mem::take(&mut self.by_word);
        by_word.resize_with(by_word.len().max(set[0] as usize + 1), Node::default);
        for at in 0..=self.slack(set.len()) {
            self.add_below(
                &mut by_word[set[at] as usize],
                Cursor { set, at, depth: 1 },
                number,
            );
        }
        self.by_word = by_word;
    }

    /// Every list that a similar set could be in.
    fn lists_for<'a>(&self, sets: impl IntoIterator<Item = &'a [u32]>) -> Vec<(&Node, Cursor<'a>)> {
        let mut lists = Vec::with_capacity(32);
        for set in sets {
            let top = |at| {
                Some((
                    self.by_word.get(set[at] as usize)?,
                    Cursor { set, at, depth: 1 },
                ))
            };
            lists.extend((0..=self.slack(set.len())).filter_map(top));
        }
        let mut level = 0..lists.len();
        while !level.is_empty() {
            // As in `prepare_for`: this fetches the whole level at once.
            black_box(
                lists[level.clone()]
                    .iter()
                    .filter(|(node, _)| node.branches.is_some())
                    .count(),
            );
            for at in level.clone() {
                let (node, cursor) = lists[at];
                let smallest_partner = || cursor.set.len() - self.slack(cursor.set.len());
                if let Some(branches) = &node.branches
                    && self.slack(smallest_partner()) <= MOST_SLACK_TO_SPLIT
                {
                    lists.extend(
                        self.next_shared(cursor)
                            .map(|next| (&branches[next.branch()], next)),
                    );
                }
            }
            level = level.end..lists.len();
        }
        lists
    }

    /// Lists a set in a node, or in its branches if the node has been split.
    fn add_below(&self, node: &mut Node, cursor: Cursor, number: u32) {
        let slack = self.slack(cursor.set.len());
        let shares_another = cursor.set.len() - slack > cursor.depth;
        let can_descend = shares_another && slack <= MOST_SLACK_TO_SPLIT && cursor.depth < DEEPEST;
        if can_descend && let Some(branches) = &mut node.branches {
            for next in self.next_shared(cursor) {
                self.add_below(&mut branches[next.branch()], next, number);
            }
            return;
        }
        let entry = self.entry(cursor, number);
        if entry.room < 0.0 {
            node.tight.push(entry);
        } else {
            node.roomy.push(entry);
        }
        if can_descend && node.roomy.len() + node.tight.len() >= LONG_LIST {
            self.split(node, cursor.depth);
        }
    }

    /// Gives a node branches, and lists its sets again.
    fn split(&self, node: &mut Node, depth: usize) {
        let whole = std::mem::replace(
            node,
            Node {
                branches: Some(Box::new(std::array::from_fn(|_| Node::default()))),
                ..Node::default()
            },
        );
        for entry in whole.roomy.into_iter().chain(whole.tight) {
            let set = self.set(entry.number);
            let passed_over =
                (self.differing * set.len() as f64 - f64::from(entry.room)).round() as usize;
            self.add_below(
                node,
                Cursor {
                    set,
                    at: passed_over + depth - 1,
                    depth,
                },
                entry.number,
            );
        }
    }

    /// Each word that could be the next shared one.
    fn next_shared<'a>(&self, cursor: Cursor<'a>) -> impl Iterator<Item = Cursor<'a>> {
        let Cursor { set, at, depth } = cursor;
        let end = set.len().min(self.slack(set.len()) + depth + 1);
        (at + 1..end).map(move |at| Cursor {
            set,
            at,
            depth: depth + 1,
        })
    }

    fn entry(&self, cursor: Cursor, number: u32) -> Entry {
        let mut later = 0;
        for word in &cursor.set[cursor.at + 1..] {
            later |= 1 << (word % 64);
        }
        Entry {
            later,
            room: self.room(cursor),
            number,
        }
    }

    fn room(&self, Cursor { set, at, depth }: Cursor) -> f32 {
        (self.differing * set.len() as f64 - (at + 1 - depth) as f64 + MARGIN) as f32
    }

    /// How many of a set's words a similar set may lack.
    fn slack(&self, size: usize) -> usize {
        (((1.0 - self.threshold) * size as f64 + MARGIN) as usize).min(size - 1)
    }

    fn set(&self, number: u32) -> &[u32] {
        &self.words[self.starts[number as usize]..self.starts[number as usize + 1]]
    }

    /// The exact test. It stops early once too many words differ.
    fn are_similar(&self, left: &[u32], right: &[u32]) -> bool {
        let sizes = left.len() + right.len();
        let most_differing = (self.differing * sizes as f64 + MARGIN) as usize;
        let (mut i, mut j, mut shared) = (0, 0, 0);
        while i < left.len() && j < right.len() && i + j - 2 * shared <= most_differing {
            let (a, b) = (left[i], right[j]);
            shared += usize::from(a == b);
            i += usize::from(a >= b);
            j += usize::from(a <= b);
        }
        shared as f64 / (sizes - shared) as f64 >= self.threshold
    }
}

impl Node {
    fn candidates(&self, room: f32) -> [&[Entry]; 2] {
        [&self.roomy, if room < 0.0 { &[] } else { &self.tight }]
    }
}

impl Cursor<'_> {
    fn branch(self) -> usize {
        self.set[self.at] as usize % BRANCHES
    }
}
