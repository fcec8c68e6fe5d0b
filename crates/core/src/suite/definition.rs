//! The type of a loaded suite.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::case::Case;
use super::gate::GateSettings;
use crate::check_code::CheckCode;
use crate::cost::Prices;
use crate::document::Document;
use crate::model::ModelSpec;
use crate::scoring_settings::{Scoring, Sensitive};
use crate::setup::WorldSetup;

/// Cases, with the tools, fixtures and settings that they share.
#[derive(Clone)]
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
    /// Whether `suite.yaml` has `defaults`. The cases hold them already.
    pub has_defaults: bool,
    /// Its own `prices`. A run adds those of its models and of a table.
    pub prices: Prices,
    /// The file of that table, which is no part of an agent in the same folder.
    pub price_table: Option<PathBuf>,
    pub cases: Vec<Case>,
}

/// What a suite was loaded from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LoadedFrom {
    Folder,
    /// One file below a suite's `cases`, with that suite's other parts.
    OneOfItsFiles,
    LoneFile(PathBuf),
}

impl Suite {
    pub fn instructions(&self) -> Option<&str> {
        self.instructions
            .as_ref()
            .map(|document| document.text.as_str())
    }

    /// The code of all its `custom` checks.
    pub fn check_code(&self) -> impl Iterator<Item = &CheckCode> {
        self.cases.iter().flat_map(Case::check_code)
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
