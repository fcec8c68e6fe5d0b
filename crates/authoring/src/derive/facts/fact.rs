//! A fixture value that a reply depends on.

use callsheet_files::json::normalised;
use serde_json::{Value, json};

/// A value in one record of the fixtures.
#[derive(Clone)]
pub(super) struct Fact {
    pub collection: String,
    pub id: String,
    /// The keys that lead to it in the record.
    pub path: Vec<String>,
    pub value: Value,
    pub used: FactUse,
}

/// What the reply makes of a fact.
#[derive(Clone, Copy)]
pub(super) enum FactUse {
    Stated,
    /// It is one term of this sum.
    Summed(f64),
    /// It is the id of a record in a list.
    Listed,
}

impl Fact {
    /// Whether both facts are in the same record.
    pub fn is_of_record(&self, other: &Self) -> bool {
        self.collection == other.collection && self.id == other.id
    }
}

/// Makes a JSON number, rounded to remove the error that adding floats leaves.
pub(super) fn number(value: f64) -> Value {
    normalised(json!((value * 1e6).round() / 1e6))
}
