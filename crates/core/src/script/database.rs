//! What `db` is in a script. Values cross between the two languages as JSON text.

use callsheet_files::input::{Item, read_value};
use callsheet_files::json::normalised;
use serde_json::Value;

use super::originals::Originals;
use crate::matcher::{Arguments, Bindings, Matcher};
use crate::store::Store;

/// How much one call may write, as JSON.
const MAX_WRITTEN_BYTES: usize = 16 << 20;

/// The world's records, for the length of one call.
#[derive(Default)]
pub(super) struct Database {
    pub store: Store,
    /// What the script has been given in this call.
    pub originals: Originals,
    written_bytes: usize,
}

impl Database {
    pub fn new(store: Store, originals: Originals) -> Self {
        Self {
            store,
            originals,
            written_bytes: 0,
        }
    }

    /// Carries out `db.get`, `find`, `entries`, `put` or `delete`. Answers in JSON, or with nothing for `undefined`.
    pub fn answer(
        &mut self,
        method: &str,
        collection: &str,
        id: &str,
        json: &str,
    ) -> Result<String, String> {
        let mut value = normalised(serde_json::from_str(json).map_err(|error| error.to_string())?);
        self.originals.restore(&mut value);
        match method {
            "find" | "entries" => self.find(collection, value, method == "entries"),
            "put" => {
                self.written_bytes += json.len() + id.len() + collection.len();
                self.put(collection, id, value)?;
                Ok(String::new())
            }
            "delete" => {
                let deleted = self.get(collection, id);
                self.store.write(collection, id, None);
                Ok(deleted)
            }
            _ => Ok(self.get(collection, id)),
        }
    }

    fn get(&mut self, collection: &str, id: &str) -> String {
        let Some(record) = self.store.get(collection, id) else {
            return String::new();
        };
        self.originals.note(record);
        record.to_string()
    }

    fn put(&mut self, collection: &str, id: &str, mut record: Value) -> Result<(), String> {
        if id.is_empty() || !record.is_object() {
            return Err("it takes a collection, an id and an object".into());
        }
        if self.written_bytes > MAX_WRITTEN_BYTES {
            return Err(format!("one call may write {} MB", MAX_WRITTEN_BYTES >> 20));
        }
        if let Some(stored) = self.store.get(collection, id) {
            self.originals.restore_ambiguous(&mut record, stored);
        }
        self.store.write(collection, id, Some(record));
        Ok(())
    }

    fn find(&mut self, collection: &str, pattern: Value, with_ids: bool) -> Result<String, String> {
        // What a script passes is data, often the agent's: only its keys may be operators.
        let read = |item: Item| Some(Matcher::read_map(Some(item), Arguments::None));
        let matcher = read_value(&Matcher::escaped(pattern), "where", read)
            .map_err(|problems| problems.to_string())?;
        let nothing = Bindings {
            args: &Value::Null,
            user: &Value::Null,
            now: &Value::Null,
        };
        let found = self.store.find(collection, &matcher, nothing);
        for (_, record) in &found {
            self.originals.note(record);
        }
        if with_ids {
            return serde_json::to_string(&found).map_err(|error| error.to_string());
        }
        let records: Vec<_> = found.into_iter().map(|(_, record)| record).collect();
        serde_json::to_string(&records).map_err(|error| error.to_string())
    }
}
