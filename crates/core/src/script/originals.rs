//! Undoes what JavaScript does to data that a script only passes on.
//!
//! It moves keys such as `"1042"` to the front of an object, in numeric order, and it rounds whole numbers
//! above 2^53. So what a script is given is noted here, and put back in what it returns or writes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use callsheet_files::digest::Digest;
use serde_json::{Map, Number, Value};

/// The largest whole number that JavaScript tells from its neighbours.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The parts of the values given to a script that JavaScript cannot hold as they are.
#[derive(Default)]
pub(super) struct Originals {
    /// The keys of each map that has a numeric one, by those keys in sorted order.
    key_orders: HashMap<Vec<String>, Vec<String>>,
    /// Each large number, by the bits of the float that it is rounded to. It is `None` where several
    /// are rounded to the same.
    numbers: HashMap<u64, Option<Number>>,
    /// Each map that holds a large number, by how it looks once rounded. This tells those several apart.
    maps: HashMap<String, Option<Map<String, Value>>>,
}

impl Originals {
    pub fn note(&mut self, value: &Value) {
        match value {
            Value::Number(number) => {
                if let Some(bits) = rounded(number) {
                    note_unless_ambiguous(self.numbers.entry(bits), number);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.note(item);
                }
            }
            Value::Object(fields) => {
                if let Some(sorted) = sorted_keys_if_numeric(fields) {
                    self.key_orders
                        .entry(sorted)
                        .or_insert_with(|| fields.keys().cloned().collect());
                }
                if let Some(look) = look_if_rounded(fields) {
                    note_unless_ambiguous(self.maps.entry(look), fields);
                }
                for field in fields.values() {
                    self.note(field);
                }
            }
            _ => {}
        }
    }

    pub fn restore(&self, value: &mut Value) {
        if self.key_orders.is_empty() && self.numbers.is_empty() {
            return;
        }
        match value {
            Value::Number(number) => {
                if let Some(Some(original)) =
                    rounded(number).and_then(|bits| self.numbers.get(&bits))
                {
                    number.clone_from(original);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.restore(item);
                }
            }
            Value::Object(fields) => self.restore_map(fields),
            _ => {}
        }
    }

    /// Where several large numbers are rounded alike, puts back the one that `stored` has in the same place.
    pub fn restore_ambiguous(&self, value: &mut Value, stored: &Value) {
        match (value, stored) {
            (Value::Number(number), Value::Number(original)) => {
                let is_ambiguous =
                    rounded(number).and_then(|bits| self.numbers.get(&bits)) == Some(&None);
                if is_ambiguous && rounded(number) == rounded(original) {
                    number.clone_from(original);
                }
            }
            (Value::Array(items), Value::Array(originals)) => {
                for (item, original) in items.iter_mut().zip(originals) {
                    self.restore_ambiguous(item, original);
                }
            }
            (Value::Object(fields), _) => {
                for (key, field) in fields {
                    self.restore_ambiguous(field, &stored[key]);
                }
            }
            _ => {}
        }
    }

    fn restore_map(&self, fields: &mut Map<String, Value>) {
        if let Some(Some(original)) = look_if_rounded(fields).and_then(|look| self.maps.get(&look))
        {
            return fields.clone_from(original);
        }
        if let Some(order) =
            sorted_keys_if_numeric(fields).and_then(|sorted| self.key_orders.get(&sorted))
        {
            *fields = order
                .iter()
                .filter_map(|key| fields.swap_remove_entry(key))
                .collect();
        }
        for field in fields.values_mut() {
            self.restore(field);
        }
    }
}

fn note_unless_ambiguous<K, T: Clone + PartialEq>(entry: Entry<K, Option<T>>, original: &T) {
    let noted = entry.or_insert_with(|| Some(original.clone()));
    if noted.as_ref() != Some(original) {
        *noted = None;
    }
}

/// The bits of the float that JavaScript makes of a number, if it is too large to be exact.
fn rounded(number: &Number) -> Option<u64> {
    let float = number.as_f64()?;
    (float.abs() > MAX_SAFE_INTEGER).then(|| float.to_bits())
}

fn sorted_keys_if_numeric(fields: &Map<String, Value>) -> Option<Vec<String>> {
    if !fields.keys().any(|key| key.parse::<u32>().is_ok()) {
        return None;
    }
    let mut keys: Vec<String> = fields.keys().cloned().collect();
    keys.sort_unstable();
    Some(keys)
}

/// A digest of a map as JavaScript sees it, if one of its own fields is a large number.
fn look_if_rounded(fields: &Map<String, Value>) -> Option<String> {
    let bits_of = |field: &Value| rounded(field.as_number()?);
    fields.values().find_map(bits_of)?;
    let mut look = fields.clone();
    for field in look.values_mut() {
        if let Some(bits) = bits_of(field) {
            *field = f64::from_bits(bits).into();
        }
    }
    Some(Digest::of(&look.into()))
}
