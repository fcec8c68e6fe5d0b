//! Reads a suite, and reports every problem in it at once.
//!
//! It is strict where a slip would change a verdict without a word: a mistyped tool in
//! `forbidden_tools` makes a check that nothing can fail.

mod case_files;
mod cases;
mod conversation;
mod cross_checks;
mod defaults;
mod documents;
mod fixtures;
mod hints;
mod history;
mod labels;
mod layout;
mod settings;
mod simulation;
mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callsheet_files::input::{self, Problem, Problems};
pub use case_files::{CASES_FILE, read_cases};
pub use fixtures::FIXTURES_FILE;
use layout::Layout;
use serde_json::Value;
pub use settings::SUITE_FILE;
pub use tools::TOOLS_FILE;

use super::case::Case;
use super::definition::{LoadedFrom, Suite};
use crate::setup::WorldSetup;
use crate::suite_parts::{Defaults, SuiteParts, UnreadableTools};

impl Suite {
    /// Reads a suite's folder, or a single file of cases.
    /// A file below a suite's `cases` gets that suite's tools, fixtures and settings.
    pub fn load(path: &Path) -> Result<Self, Problems> {
        Self::load_with(path, |_| {})
    }

    /// As [`Suite::load`], with `adjust` applied to the settings before the cases are checked against them.
    pub fn load_with(path: &Path, adjust: impl FnOnce(&mut Self)) -> Result<Self, Problems> {
        let layout = Layout::of(path)?;
        let mut problems = Problems::default();
        let settings = settings::read(&layout, &mut problems);
        let fixtures = fixtures::read(&layout, &mut problems);
        let (tools, unreadable_tools) = tools::read(&layout, &mut problems);
        let parts_are_sound = problems.0.is_empty();
        let mut suite = Self {
            name: settings.name.unwrap_or_else(|| layout.default_name()),
            folder: layout.folder.clone(),
            loaded_from: layout.loaded_from(),
            setup: Arc::new(WorldSetup {
                tools,
                fixtures: Arc::new(fixtures),
                now: settings.clock.into(),
            }),
            instructions: settings.instructions,
            documents: BTreeMap::new(),
            sensitive: settings.sensitive,
            simulator: settings.simulator,
            scoring: settings.scoring,
            gate: settings.gate,
            has_defaults: settings.has_defaults,
            prices: settings.prices,
            price_table: None,
            cases: Vec::new(),
        };
        adjust(&mut suite);
        cross_checks::check_ordered_fields(&suite, &mut problems);

        let files = case_files::find(&layout, &mut problems);
        defaults::with(
            &layout,
            cases::CASE_KEYS,
            &mut problems,
            |defaults, problems| {
                let cited_by_default = documents::cited_by(&defaults);
                let parts = suite.parts(unreadable_tools.clone(), parts_are_sound, defaults);
                suite.cases = case_files::read(&files, Some(&parts), problems);
                suite.documents = documents::read(&suite, &layout, &cited_by_default, problems);
            },
        );
        if problems.0.is_empty() && suite.cases.is_empty() {
            let problem = Problem::in_file(&path.display().to_string(), "there are no cases here");
            problems.push(
                problem.help(
                    "a suite keeps its cases in a `cases` folder; `callsheet init` makes one",
                ),
            );
        }
        if problems.0.is_empty() && suite.loaded_from == LoadedFrom::Folder {
            cross_checks::check_names(&suite, &settings.tolerance_names, &mut problems);
        }
        problems.or_value(Some(suite))
    }

    /// A suite with no tools and no cases, and every setting at its default.
    pub fn empty() -> Self {
        Self {
            name: String::new(),
            folder: PathBuf::new(),
            loaded_from: LoadedFrom::Folder,
            setup: Arc::new(WorldSetup {
                tools: Default::default(),
                fixtures: Arc::default(),
                now: settings::DEFAULT_CLOCK.into(),
            }),
            instructions: None,
            documents: BTreeMap::new(),
            sensitive: Vec::new(),
            simulator: None,
            scoring: Default::default(),
            gate: Default::default(),
            has_defaults: false,
            prices: Default::default(),
            price_table: None,
            cases: Vec::new(),
        }
    }

    /// Reads a case that a program made for this suite, as if it stood in `file`. It takes no defaults.
    pub fn read_case(&self, value: &Value, file: &str) -> Result<Case, Problems> {
        let parts = self.parts(UnreadableTools::Named(Vec::new()), true, Defaults::None);
        input::read_value(value, file, |item| cases::read(item, Some(&parts)))
    }

    fn parts<'a>(
        &'a self,
        unreadable_tools: UnreadableTools,
        are_sound: bool,
        defaults: Defaults<'a>,
    ) -> SuiteParts<'a> {
        SuiteParts {
            folder: &self.folder,
            setup: &self.setup,
            sensitive: &self.sensitive,
            unreadable_tools,
            are_sound,
            defaults,
            code_digests: Default::default(),
            shared: Default::default(),
        }
    }
}
