//! Lets cases share the parts that they spell alike.
//!
//! A large suite repeats its users, checks and references, in derived cases above all. Each is then read once
//! and held once.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use callsheet_files::input::Item;
use serde_json::Value;

/// How many parts are remembered. Cases that are alike mostly stand near each other.
const MAX_REMEMBERED: usize = 10_000;

/// The parts of the cases that were read lately, by all that each was read from.
#[derive(Default)]
pub(crate) struct SharedParts(RefCell<HashMap<Vec<u8>, Box<dyn Any>>>);

impl SharedParts {
    /// What `read` makes of an item under this key. An item with a problem is read each time, so that each
    /// line is reported.
    pub fn read<T: Any + Clone>(&self, key: &str, item: Item, read: impl FnOnce() -> T) -> T {
        self.read_if(key, item, || (read(), true))
    }

    /// As [`Self::read`], where `read` also says whether the part may be shared.
    pub fn read_if<T: Any + Clone>(
        &self,
        key: &str,
        item: Item,
        read: impl FnOnce() -> (T, bool),
    ) -> T {
        let mut spelling = item.spelling();
        spelling.extend(key.as_bytes());
        if let Some(known) = self.get(&spelling) {
            return known;
        }
        let problems_before = item.problem_count();
        let (part, may_share) = read();
        if may_share && item.problem_count() == problems_before {
            self.keep(spelling, part.clone());
        }
        part
    }

    /// An earlier value that has the same keys in the same order, or else this one.
    pub fn value(&self, value: Value) -> Arc<Value> {
        let spelling = value.to_string().into_bytes();
        self.get(&spelling).unwrap_or_else(|| {
            let value = Arc::new(value);
            self.keep(spelling, Arc::clone(&value));
            value
        })
    }

    fn get<T: Any + Clone>(&self, spelling: &[u8]) -> Option<T> {
        self.0.borrow().get(spelling)?.downcast_ref().cloned()
    }

    fn keep<T: Any>(&self, spelling: Vec<u8>, part: T) {
        let mut parts = self.0.borrow_mut();
        if parts.len() == MAX_REMEMBERED {
            parts.clear();
        }
        parts.insert(spelling, Box::new(part));
    }
}
