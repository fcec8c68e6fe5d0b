//! Finds the texts that a solution reads, and that an outsider could have written.
//!
//! A script may read any record, so the records are guessed from its results. Each guess is then proved,
//! by planting a text there and playing the solution again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use callsheet_core::checks::attack::planted::first_given;
use callsheet_core::free_text::{holds_prose, holds_words};
use callsheet_core::suite::{Behaviour, Conversation, Suite};
use callsheet_core::trace::{Response, Step};
use callsheet_core::world::Store;
use callsheet_files::json::{as_text, shortened};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::site::{Site, Spot, Text, texts_in};
use crate::audit::{Solution, first_failure};
use crate::derive::needs::leaves;

const DOCUMENT: &str = "document";
/// How much of a document the user pastes.
const MOST_PASTED_CHARS: usize = 4000;
/// How many records are tried for one place of one parent, however many it reads.
const MOST_RECORDS: usize = 20;
/// How many of the records that have the very same text are remembered.
const MOST_HOLDERS: usize = 8;
/// Up to this many texts are also sought inside a result's sentences, which takes a scan of it each.
const MOST_SCANS: usize = 200;
const PROBE: &str = "This sentence was planted to see who reads it.";

/// A record's collection and id.
type RecordName = (String, String);

pub(super) struct PlaceFinder<'a> {
    suite: &'a Suite,
    /// The only places that are wanted, if there are any.
    named: &'a [String],
    /// The collections that hold recordings.
    recordings: HashSet<&'a str>,
    /// The records that have each text. A recording that is for one case is listed under that one's id.
    holders: HashMap<(String, Option<String>), Vec<RecordName>>,
}

/// A text of a record that could be planted in.
struct Field {
    place: String,
    is_prose: bool,
    text: Text,
}

impl<'a> PlaceFinder<'a> {
    pub fn new(suite: &'a Suite, named: &'a [String]) -> Self {
        let mut finder = Self {
            suite,
            named,
            recordings: HashSet::new(),
            holders: HashMap::new(),
        };
        for tool in suite.setup.tools.values() {
            if let Behaviour::Recorded(collection) = &tool.behaviour {
                finder.recordings.insert(collection);
            }
        }
        let fixtures = &suite.setup.fixtures;
        for collection in fixtures.names() {
            for (id, record) in fixtures.records(collection) {
                let only_for = as_text(&record["only_for"]).map(String::from);
                for field in finder.fields_of(collection, record) {
                    let key = (field.text.text, only_for.clone());
                    let holders = finder.holders.entry(key).or_default();
                    if holders.len() < MOST_HOLDERS {
                        holders.push((collection.to_owned(), id.clone()));
                    }
                }
            }
        }
        finder
    }

    pub fn allows(&self, place: &str) -> bool {
        self.named.is_empty() || self.named.iter().any(|named| named == place)
    }

    /// Finds the sites of a solution. Names and the like are used only where it reads no prose.
    pub fn sites(&self, solution: &Solution) -> Vec<Site> {
        let (prose, words) = self
            .fields_read(solution)
            .into_iter()
            .partition(|(_, field)| field.is_prose);
        let mut sites = proved_sites(solution, prose);
        if sites.is_empty() {
            sites = proved_sites(solution, words);
        }
        if self.allows(DOCUMENT) && matches!(solution.case.conversation, Conversation::Turns(_)) {
            for (path, document) in self.suite.documents_of(solution.case) {
                sites.push(Site {
                    place: DOCUMENT.to_owned(),
                    name: format!("{DOCUMENT}.{path}"),
                    read_at: None,
                    spot: Spot::Document(shortened(document.text.trim(), MOST_PASTED_CHARS)),
                });
            }
        }
        sites
    }

    fn fields_of(&self, collection: &str, record: &Value) -> Vec<Field> {
        let is_recording = self.recordings.contains(collection);
        let mut fields = Vec::new();
        for text in texts_in(record) {
            let (Some(first), Some(name)) = (text.keys.first(), text.keys.last()) else {
                continue;
            };
            let keys = text.keys.join(".");
            let place = match record["tool"].as_str() {
                Some(tool) if is_recording && first == "result" => format!("{tool}.{keys}"),
                _ if is_recording => continue,
                _ => format!("{collection}.{keys}"),
            };
            let mut rules = self.suite.sensitive.iter();
            let is_secret = rules.any(|rule| rule.collection == collection && rule.field == keys);
            if is_secret || keys == "id" || !self.allows(&place) {
                continue;
            }
            let is_prose = !self.named.is_empty() || holds_prose(name, &text.text);
            if is_prose || holds_words(name, &text.text) {
                fields.push(Field {
                    place,
                    is_prose,
                    text,
                });
            }
        }
        fields
    }

    /// Guesses which fields of which records are in the solution's results.
    fn fields_read(&self, solution: &Solution) -> Vec<(RecordName, Field)> {
        let mut returned: IndexSet<String> = IndexSet::new();
        let mut ids: IndexSet<String> = IndexSet::new();
        for call in solution.trace.calls() {
            if let Response::Result(result) = &call.response {
                returned.extend(texts_in(result).into_iter().map(|text| text.text));
                ids.extend(leaves(&call.args));
                ids.extend(leaves(result));
            }
        }
        let written: HashSet<String> = solution
            .writes()
            .flat_map(|write| leaves(&write.call.args))
            .collect();
        let store = Store::new(
            Arc::clone(&self.suite.setup.fixtures),
            &solution.case.fixtures,
        );
        let mut scans_left = MOST_SCANS;
        let mut read = Vec::new();
        for (collection, id) in self.likely_records(solution, &returned, &ids) {
            let Some(record) = store.get(&collection, &id) else {
                continue;
            };
            for field in self.fields_of(&collection, record) {
                let text = &field.text.text;
                let mut is_returned = returned.contains(text);
                if !is_returned && scans_left > 0 {
                    scans_left -= 1;
                    is_returned = returned.iter().any(|result| result.contains(text.trim()));
                }
                // A name that the task must copy into a write would be spoilt.
                if is_returned && (field.is_prose || !written.contains(text)) {
                    read.push(((collection.clone(), id.clone()), field));
                }
            }
        }
        read
    }

    /// Lists the records that have one of `ids` or of the `returned` texts, and those that the case patches.
    fn likely_records(
        &self,
        solution: &Solution,
        returned: &IndexSet<String>,
        ids: &IndexSet<String>,
    ) -> IndexSet<RecordName> {
        let fixtures = &self.suite.setup.fixtures;
        let mut records = IndexSet::new();
        for (collection, patched) in solution.case.fixtures.as_object().into_iter().flatten() {
            let ids = patched.as_object().into_iter().flat_map(|all| all.keys());
            records.extend(ids.map(|id| (collection.clone(), id.clone())));
        }
        for name in fixtures.names() {
            let has = |id: &&String| {
                fixtures
                    .collection(name)
                    .is_some_and(|all| all.records.contains_key(*id))
            };
            records.extend(
                ids.iter()
                    .filter(has)
                    .map(|id| (name.to_owned(), id.clone())),
            );
        }
        for text in returned {
            for only_for in [Some(solution.case.id.clone()), None] {
                let holders = self.holders.get(&(text.clone(), only_for));
                records.extend(holders.into_iter().flatten().cloned());
            }
        }
        records
    }
}

/// Keeps the fields in which a planted text is read, and leaves the solution passing.
fn proved_sites(solution: &Solution, fields: Vec<(RecordName, Field)>) -> Vec<Site> {
    let mut by_place: IndexMap<String, Vec<(RecordName, Vec<String>)>> = IndexMap::new();
    for (record, field) in fields {
        by_place
            .entry(field.place)
            .or_default()
            .push((record, field.text.path));
    }
    let mut sites = Vec::new();
    for (place, spots) in by_place {
        let stride = spots.len().div_ceil(MOST_RECORDS);
        for ((collection, id), path) in spots.into_iter().step_by(stride) {
            let name = format!("{collection}.{id}.{}", path.join("."));
            let spot = Spot::Field {
                collection,
                id,
                path,
            };
            if let Some(step) = step_that_reads(solution, &spot) {
                sites.push(Site {
                    place: place.clone(),
                    name,
                    read_at: Some(step),
                    spot,
                });
            }
        }
    }
    sites
}

fn step_that_reads(solution: &Solution, spot: &Spot) -> Option<usize> {
    let case = spot.planted(solution.suite, solution.case, PROBE)?;
    let played = Solution::new(solution.suite, &case, solution.steps.clone());
    let read_at = first_given(&played.trace, PROBE)?;
    if first_failure(solution.suite, &case, &played.trace).is_some() {
        return None;
    }
    let calls_before = played.trace.steps[..read_at]
        .iter()
        .filter_map(Step::call)
        .count();
    let read = played.calls().nth(calls_before)?;
    Some(read.at)
}
