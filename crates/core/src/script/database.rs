//! What `db` is in a script.

use callsheet_files::input::{Item, read_value};
use callsheet_files::json::normalised;
use rquickjs::{Ctx, Exception, IntoJs};
use serde_json::Value;

use super::javascript_value::{array_of, copy_of};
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

    /// Carries out `db.get`, `find`, `entries`, `put` or `delete`. `json` is its pattern or its record.
    pub fn answer<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        method: &str,
        collection: &str,
        id: &str,
        json: &str,
    ) -> rquickjs::Result<rquickjs::Value<'js>> {
        let throw = |cause: String| Exception::throw_message(ctx, &format!("db.{method}: {cause}"));
        let parsed = serde_json::from_str(json).map_err(|error| throw(error.to_string()))?;
        let mut value = normalised(parsed);
        self.originals.restore(&mut value);
        match method {
            "find" | "entries" => {
                let matcher = read_pattern(value).map_err(throw)?;
                self.find(ctx, collection, &matcher, method == "entries")
            }
            "put" => {
                self.written_bytes += json.len() + id.len() + collection.len();
                self.put(collection, id, value).map_err(throw)?;
                ().into_js(ctx)
            }
            "delete" => {
                let deleted = self.get(ctx, collection, id);
                self.store.write(collection, id, None);
                deleted
            }
            _ => self.get(ctx, collection, id),
        }
    }

    fn get<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        collection: &str,
        id: &str,
    ) -> rquickjs::Result<rquickjs::Value<'js>> {
        let Some(record) = self.store.get(collection, id) else {
            return ().into_js(ctx);
        };
        self.originals.note(record);
        copy_of(ctx, record)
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

    fn find<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        collection: &str,
        matcher: &Matcher,
        with_ids: bool,
    ) -> rquickjs::Result<rquickjs::Value<'js>> {
        let nothing = Bindings {
            args: &Value::Null,
            user: &Value::Null,
            now: &Value::Null,
        };
        let found = self.store.find(collection, matcher, nothing);
        let copies = found.into_iter().map(|(id, record)| {
            self.originals.note(record);
            let copy = copy_of(ctx, record);
            if with_ids {
                array_of(ctx, [id.into_js(ctx), copy])
            } else {
                copy
            }
        });
        array_of(ctx, copies)
    }
}

/// What a script passes is data, often the agent's: only its keys may be operators.
fn read_pattern(pattern: Value) -> Result<Matcher, String> {
    let read = |item: Item| Some(Matcher::read_map(Some(item), Arguments::None));
    read_value(&Matcher::escaped(pattern), "where", read).map_err(|problems| problems.to_string())
}
