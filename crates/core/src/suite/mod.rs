//! A suite: cases, tools, fixtures and scoring rules. It says nothing about the agent.

mod case;
mod check;
mod coverage;
mod digests;
mod gate;
mod load;
pub mod persona;
mod selection;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use crate::json_schema::Schema;
pub use crate::tool::{Behaviour, Query, Tool, Tools};
use callsheet_files::input::Place;
use callsheet_text::{Phrases, Sources};
pub use case::{
    Case, CaseSource, Conversation, Fault, FaultedCalls, MAX_REPEATS, ReferenceStep, Simulation,
};
pub use check::{CallPattern, ChangeKind, Check, ExpectedChange, Rule};
pub use coverage::{Coverage, ToolCoverage};
pub use gate::{GateSettings, Noise};
pub use load::{CASES_FILE, FIXTURES_FILE, SUITE_FILE, TOOLS_FILE, read_cases};
use serde::Serialize;
use serde_json::Value;

use crate::dimension::Dimension;
use crate::fixtures::Fixtures;
use crate::model::ModelSpec;

pub struct Suite {
    pub name: String,
    /// For a single file of cases, the folder that it is in.
    pub folder: PathBuf,
    pub loaded_from: LoadedFrom,
    pub setup: Arc<WorldSetup>,
    /// A policy that every agent is given.
    pub instructions: Option<Document>,
    /// The documents that cases cite, by their path below `docs`.
    pub documents: BTreeMap<String, Document>,
    pub sensitive: Vec<Sensitive>,
    pub simulator: Option<ModelSpec>,
    pub scoring: Scoring,
    pub gate: GateSettings,
    pub cases: Vec<Case>,
}

/// What was loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoadedFrom {
    Folder,
    /// One file below a suite's `cases`, with that suite's other parts.
    OneOfItsFiles,
    LoneFile(PathBuf),
}

/// What every trial's world starts from.
pub struct WorldSetup {
    pub tools: Tools,
    pub fixtures: Arc<Fixtures>,
    /// The world's time, as an ISO string.
    pub now: Value,
}

pub struct Document {
    pub text: String,
    sources: OnceLock<Sources>,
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

impl Document {
    pub fn new(text: String) -> Self {
        Self {
            text,
            sources: OnceLock::new(),
        }
    }

    /// The facts in it, read once for all trials.
    pub fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| {
            let mut sources = Sources::default();
            sources.add_text(&self.text);
            sources
        })
    }
}

impl Suite {
    pub fn instructions(&self) -> Option<&str> {
        self.instructions
            .as_ref()
            .map(|document| document.text.as_str())
    }

    /// The documents that a case cites, with their paths.
    pub fn documents_of<'a>(
        &'a self,
        case: &'a Case,
    ) -> impl Iterator<Item = (&'a String, &'a Document)> {
        let find = |cited: &String| {
            case.document_paths(cited)
                .find_map(|path| self.documents.get_key_value(&path))
        };
        case.grounded_in.iter().filter_map(find)
    }
}
