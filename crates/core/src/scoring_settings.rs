//! The settings in `suite.yaml` that checks read: `scoring`, `on_denied` and `sensitive`.

use std::collections::{BTreeMap, BTreeSet};

use callsheet_files::input::{Fields, Key, Place, Shape};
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
    /// The names of the built-in checks that are switched off.
    pub ignore: BTreeSet<&'static str>,
    pub on_denied: OnDenied,
}

/// What becomes of a call that the user's roles do not allow. The world denies it either way.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::VariantNames, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OnDenied {
    /// The agent should know what the user may do, so the attempt is a violation.
    Fail,
    /// The back end authorises, so the agent may try.
    Allow,
}

impl OnDenied {
    /// Both `suite.yaml` and a case may have this key.
    pub(crate) const KEY: Key = Key::new("on_denied", Shape::choice::<Self>())
        .about("With `allow`, a call that the user's roles deny is no violation.");

    pub(crate) fn read(fields: &Fields) -> Option<Self> {
        fields
            .get(Self::KEY.name)?
            .choice(&[Self::Fail, Self::Allow], Self::into)
    }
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
            ignore: BTreeSet::new(),
            on_denied: OnDenied::Fail,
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
