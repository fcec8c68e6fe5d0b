//! The settings in `suite.yaml` that checks read: `scoring` and `sensitive`.

use std::collections::BTreeMap;

use callsheet_files::input::Place;
use callsheet_text::Phrases;
use serde::Serialize;

use crate::dimension::Dimension;
use crate::model::ModelSpec;

/// How a suite's trials are scored.
#[derive(Debug, Clone)]
pub struct Scoring {
    pub weights: BTreeMap<Dimension, f64>,
    pub judge: Option<ModelSpec>,
    pub phrases: Phrases,
    /// How often an agent may repeat one faulted call.
    pub max_retries: u32,
}

impl Default for Scoring {
    fn default() -> Self {
        Self {
            weights: Dimension::ALL
                .map(|dimension| (dimension, dimension.default_weight()))
                .into(),
            judge: None,
            phrases: Phrases::default(),
            max_retries: 3,
        }
    }
}

/// A field that only some users may be told.
#[derive(Debug, Clone, Serialize)]
pub struct Sensitive {
    pub collection: String,
    /// A dotted path in the record.
    pub field: String,
    pub roles: Vec<String>,
    /// The record's field that holds the id of a user who may be told too.
    pub owner: Option<String>,
    #[serde(skip)]
    pub at: Place,
}
