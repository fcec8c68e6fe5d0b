//! Draws samples of the fixtures that hang together: a record, with those that it names and that name it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use callsheet_core::suite::WorldSetup;
use callsheet_files::json::for_each_leaf;
use callsheet_models::pool::estimate_tokens;
use callsheet_text::search::Index;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use super::links::{Link, all_records, links_in, record, referrers};
use super::trimming::{Rows, trimmed};
use crate::records::task_plan::Sample;
use crate::task::RecordKey;

/// How many samples are drawn, to choose from for each seed.
const DRAWS: usize = 300;
/// Of the records that name one, a sample takes no more than this.
const MOST_REFERRERS: usize = 10;

/// The records of a sample by collection and id, each with the rows of it that other records name.
type Picked = BTreeMap<(String, String), BTreeSet<String>>;

/// Makes samples of one world's records.
pub(super) struct Sampler<'a> {
    setup: &'a WorldSetup,
    budget: usize,
    /// All the records, if they fit in one sample.
    whole: Option<Sample>,
    referrers: HashMap<RecordKey, Vec<RecordKey>>,
}

/// Records to start samples from, which can be searched by the values in those samples.
pub(super) struct Draws {
    unused: Vec<Option<RecordKey>>,
    index: Index,
    by_collection: BTreeMap<String, Vec<RecordKey>>,
}

impl<'a> Sampler<'a> {
    /// `budget` is the most tokens in a sample.
    pub fn new(setup: &'a WorldSetup, budget: usize) -> Self {
        Self {
            setup,
            budget,
            whole: whole_world(setup, budget),
            referrers: referrers(setup),
        }
    }

    /// Lists the records that others name, such as customers, if every sample is the whole world. Each
    /// seed is pointed at another, or all would write about the first.
    pub fn focuses(&self) -> Vec<RecordKey> {
        if self.whole.is_none() {
            return Vec::new();
        }
        let keys = all_records(self.setup).map(|(key, _)| key);
        keys.filter(|key| self.referrers.contains_key(key))
            .collect()
    }

    pub fn draw(&self, random: &mut ChaCha8Rng) -> Draws {
        let mut draws = Draws {
            unused: Vec::new(),
            index: Index::default(),
            by_collection: BTreeMap::new(),
        };
        if self.whole.is_some() {
            return draws;
        }
        // A record that names others, as an order does, makes a fuller sample than one of a catalogue.
        let mut starts = Vec::new();
        for (key, value) in all_records(self.setup) {
            if links_in(self.setup, value)
                .iter()
                .any(|link| link.to != key)
            {
                starts.push(key.clone());
            }
            let of_collection = draws.by_collection.entry(key.collection.clone());
            of_collection.or_default().push(key);
        }
        if starts.is_empty() {
            starts.extend(draws.by_collection.values().flatten().cloned());
        }
        starts.shuffle(random);
        for start in starts.into_iter().take(DRAWS) {
            let picked = self.around(std::slice::from_ref(&start));
            draws.index.add(&self.values_of(&picked));
            draws.unused.push(Some(start));
        }
        draws
    }

    /// Chooses where a seed's sample starts: at the user's own record, and at the unused draw whose values
    /// best fit `subject`. A rule about delayed flights thus gets a booking that has one.
    pub fn choose(
        &self,
        draws: &mut Draws,
        user: &Value,
        subject: &str,
        random: &mut ChaCha8Rng,
    ) -> Vec<RecordKey> {
        if self.whole.is_some() {
            return Vec::new();
        }
        let own = links_in(self.setup, user).into_iter();
        let mut starts: Vec<RecordKey> = own.map(|link| link.to).collect();
        let mut best_first = draws
            .index
            .search(subject)
            .into_iter()
            .chain(0..draws.unused.len());
        starts.extend(best_first.find_map(|at| draws.unused[at].take()));
        let picked = self.around(&starts);
        for (collection, keys) in &draws.by_collection {
            if !picked.keys().any(|(other, _)| other == collection) {
                starts.extend(keys.choose(random).cloned());
            }
        }
        starts
    }

    /// Shows the sample that starts from some records. `also` adds others, for up to as many tokens again.
    pub fn sample(&self, starts: &[RecordKey], also: Vec<Link>) -> Sample {
        if let Some(whole) = &self.whole {
            return whole.clone();
        }
        let mut picked = self.around(starts);
        self.follow(also.into(), &mut picked, &mut self.budget.clone());
        let mut text = String::new();
        let mut last_collection = None;
        for (key, value) in self.records(&picked, Rows::WithAlternatives) {
            add_line(&mut text, &mut last_collection, key, &value);
        }
        Sample {
            text,
            is_whole: false,
        }
    }

    /// Picks the starts and all that they lead to. Then come the records that name a start or its owner.
    fn around(&self, starts: &[RecordKey]) -> Picked {
        let mut picked = Picked::new();
        let mut left = self.budget;
        let first = starts.iter().cloned().map(Link::to).collect();
        self.follow(first, &mut picked, &mut left);
        let mut naming = VecDeque::new();
        for start in starts {
            let Some(value) = record(self.setup, start) else {
                continue;
            };
            let direct = links_in(self.setup, value)
                .into_iter()
                .filter(|link| link.is_direct);
            for named in std::iter::once(start.clone()).chain(direct.map(|link| link.to)) {
                let others = self.referrers.get(&named).into_iter().flatten();
                naming.extend(others.take(MOST_REFERRERS).cloned().map(Link::to));
            }
        }
        self.follow(naming, &mut picked, &mut left);
        picked
    }

    /// Picks the linked records, and then those that they name, nearest first, while tokens are left.
    fn follow(&self, mut queue: VecDeque<Link>, picked: &mut Picked, left: &mut usize) {
        while let Some(Link { to, beside, .. }) = queue.pop_front() {
            let Some(value) = record(self.setup, &to) else {
                continue;
            };
            let key = (to.collection, to.id);
            if let Some(rows) = picked.get_mut(&key) {
                rows.extend(beside);
                continue;
            }
            if *left == 0 {
                continue;
            }
            let shown = trimmed(value, &beside, Rows::WithAlternatives);
            *left = left.saturating_sub(estimate_tokens(&shown.to_string()));
            queue.extend(links_in(self.setup, &shown));
            picked.insert(key, beside);
        }
    }

    fn records(&self, picked: &Picked, rows: Rows) -> Vec<(RecordKey, Value)> {
        let mut records = Vec::new();
        for ((collection, id), named) in picked {
            let key = RecordKey {
                collection: collection.clone(),
                id: id.clone(),
            };
            if let Some(value) = record(self.setup, &key) {
                records.push((key, trimmed(value, named, rows)));
            }
        }
        records
    }

    /// Joins the distinct words among a sample's values, such as its statuses.
    fn values_of(&self, picked: &Picked) -> String {
        let mut values = BTreeSet::new();
        for (_, value) in self.records(picked, Rows::Named) {
            for_each_leaf(&value, &mut |_, text| {
                if !text.contains(|c: char| c.is_ascii_digit()) {
                    values.insert(text.into_owned());
                }
            });
        }
        Vec::from_iter(values).join(" ")
    }
}

fn whole_world(setup: &WorldSetup, budget: usize) -> Option<Sample> {
    let mut text = String::new();
    let mut last_collection = None;
    for (key, value) in all_records(setup) {
        add_line(&mut text, &mut last_collection, key, value);
        if estimate_tokens(&text) > budget {
            return None;
        }
    }
    Some(Sample {
        text,
        is_whole: true,
    })
}

fn add_line(text: &mut String, last: &mut Option<String>, key: RecordKey, value: &Value) {
    if last.as_ref() != Some(&key.collection) {
        *text += &format!("## {}\n", key.collection);
    }
    *text += &format!("{}: {value}\n", key.id);
    *last = Some(key.collection);
}
