//! What a model's tokens cost, as users write it.

use std::collections::BTreeMap;

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
use serde::{Deserialize, Serialize};

/// No model is near this, in dollars a million tokens.
const HIGHEST: f64 = 1e6;

/// Dollars a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    /// Reasoning tokens are output.
    pub output: f64,
    /// Input that was read from the provider's cache. Unset, it costs as much as other input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<f64>,
    /// Input that was written to that cache. Unset, it costs as much as other input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
    /// Input that was written there for an hour. Unset, it costs as much as other writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_1h: Option<f64>,
}

impl Price {
    const KEYS: Keys = &[
        Key::new("input", Shape::Number).required(),
        Key::new("output", Shape::Number).required(),
        Key::new("cached_input", Shape::Number).about("Read from the provider's cache."),
        Key::new("cache_write", Shape::Number).about("Written to the provider's cache."),
        Key::new("cache_write_1h", Shape::Number).about("Written to it for an hour."),
    ];
    const SHAPE: Shape = Shape::Map(&[Self::KEYS]);

    /// The key of a model's own price.
    pub(crate) const KEY: Key = Key::new("price", Self::SHAPE).about("Dollars a million tokens.");

    /// The key of a file's prices by name.
    pub const BY_NAME_KEY: Key = Key::new("prices", Shape::OpenMap(&Self::SHAPE))
        .about("By a model's name, dollars a million tokens.");

    pub(crate) fn read(item: Item) -> Option<Self> {
        let fields = item.fields(&[Self::KEYS])?;
        let required = |name| fields.require(name)?.number(0.0, HIGHEST);
        let optional = |name| fields.number(name, 0.0, HIGHEST);
        let (input, output) = (required("input"), required("output"));
        Some(Self {
            cached_input: optional("cached_input"),
            cache_write: optional("cache_write"),
            cache_write_1h: optional("cache_write_1h"),
            input: input?,
            output: output?,
        })
    }

    /// Reads a file's `prices`.
    pub fn read_by_name(fields: &Fields) -> BTreeMap<String, Self> {
        let mut prices = BTreeMap::new();
        for (name, item) in fields.open_map(Self::BY_NAME_KEY.name) {
            if let Some(price) = Self::read(item) {
                prices.insert(name.trim().to_owned(), price);
            }
        }
        prices
    }
}
