//! Reads a suite, and reports every problem in it at once.
//!
//! It is strict where a slip would change a verdict without a word: a mistyped tool in
//! `forbidden_tools` makes a check that nothing can fail.

mod cases;
mod fixtures;
mod known;
mod labels;
mod settings;
mod simulation;
mod tools;

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::suite_parts::{SuiteParts, UnreadableTools};
use callsheet_files::input::{self, Problem, Problems, suggestion};
pub use cases::CASES_FILE;
pub use fixtures::FIXTURES_FILE;
use serde_json::Value;
pub use settings::SUITE_FILE;
pub use tools::TOOLS_FILE;

use super::{Case, Document, LoadedFrom, Suite, WorldSetup};

const CASE_FORMATS: [&str; 8] = [
    "yaml", "yml", "json", "jsonl", "ndjson", "csv", "tsv", "xlsx",
];
/// Files that people keep beside their cases.
const NOTES: [&str; 2] = ["md", "txt"];

/// Where a suite's parts are.
struct Layout {
    folder: PathBuf,
    /// False for a file of cases that stands alone.
    has_parts: bool,
    only_file: Option<PathBuf>,
}

impl Layout {
    fn of(path: &Path) -> Result<Self, Problem> {
        if path.is_dir() {
            return Ok(Self {
                folder: path.to_owned(),
                has_parts: true,
                only_file: None,
            });
        }
        if !path.exists() {
            let problem = Problem::in_file(&path.display().to_string(), "there is no such suite");
            return Err(problem
                .help("give a suite's folder or a file of cases; `callsheet init` makes a suite"));
        }
        let parent = |path: &Path| {
            path.parent()
                .filter(|up| *up != Path::new(""))
                .unwrap_or(Path::new("."))
                .to_owned()
        };
        if Some(path) == part(&parent(path), "suite").as_deref() || path == Path::new("suite.yaml")
        {
            return Self::of(&parent(path));
        }
        let cases = path
            .ancestors()
            .find(|folder| folder.file_name().is_some_and(|name| name == "cases"));
        let suite = cases
            .map(parent)
            .filter(|folder| part(folder, "suite").or(part(folder, "tools")).is_some());
        Ok(Self {
            has_parts: suite.is_some(),
            folder: suite.unwrap_or(parent(path)),
            only_file: Some(path.to_owned()),
        })
    }

    fn part(&self, stem: &str) -> Option<PathBuf> {
        part(&self.folder, stem).filter(|_| self.has_parts)
    }

    fn default_name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_default();
        let name = self
            .only_file
            .as_ref()
            .filter(|_| !self.has_parts)
            .map_or(folder.file_name(), |file| file.file_stem());
        name.map_or("suite".into(), |name| name.to_string_lossy().into_owned())
    }

    fn case_files(&self, problems: &mut Problems) -> Vec<(PathBuf, String)> {
        match &self.only_file {
            Some(file) => vec![(file.clone(), input::name_below(file, &self.folder))],
            None => {
                let mut files =
                    input::files_below(&self.folder.join("cases"), &self.folder, problems);
                files.retain(|(path, _)| !NOTES.contains(&input::extension(path).as_str()));
                files
            }
        }
    }
}

fn part(folder: &Path, stem: &str) -> Option<PathBuf> {
    ["yaml", "yml", "json"]
        .iter()
        .map(|ending| folder.join(format!("{stem}.{ending}")))
        .find(|path| path.exists())
}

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
        let (tools, unreadable) = tools::read(&layout, &mut problems);
        let parts_are_sound = problems.0.is_empty();
        let mut suite = Self {
            name: settings.name.unwrap_or_else(|| layout.default_name()),
            folder: layout.folder.clone(),
            loaded_from: match &layout.only_file {
                None => LoadedFrom::Folder,
                Some(_) if layout.has_parts => LoadedFrom::OneOfItsFiles,
                Some(file) => LoadedFrom::LoneFile(file.clone()),
            },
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
            cases: Vec::new(),
        };
        adjust(&mut suite);
        known::check_ranges(&suite, &mut problems);

        let known = suite.parts(unreadable, parts_are_sound);
        suite.cases = read_case_files(
            &layout.case_files(&mut problems),
            Some(&known),
            &mut problems,
        );
        suite.documents = read_documents(&suite, layout.has_parts, &mut problems);
        if problems.0.is_empty() && suite.cases.is_empty() {
            let problem = Problem::in_file(&path.display().to_string(), "there are no cases here");
            problems.push(
                problem.help(
                    "a suite keeps its cases in a `cases` folder; `callsheet init` makes one",
                ),
            );
        }
        if problems.0.is_empty() && layout.only_file.is_none() {
            known::check_settings(&suite, &settings.tolerances, &mut problems);
        }
        problems.or_value(Some(suite))
    }

    fn parts(&self, unreadable_tools: UnreadableTools, are_sound: bool) -> SuiteParts<'_> {
        SuiteParts {
            folder: &self.folder,
            setup: &self.setup,
            sensitive: &self.sensitive,
            has_judge: self.scoring.judge.is_some(),
            unreadable_tools,
            are_sound,
        }
    }

    /// Reads a case that a program made for this suite, as if it stood in `file`.
    pub fn read_case(&self, value: &Value, file: &str) -> Result<Case, Problems> {
        let known = self.parts(UnreadableTools::Named(Vec::new()), true);
        input::read_value(value, file, |item| cases::read(item, Some(&known)))
    }
}

/// Reads a file of cases without checking them against any suite.
pub fn read_cases(path: &Path) -> Result<Vec<Case>, Problems> {
    let mut problems = Problems::default();
    let cases = read_case_files(
        &[(path.to_owned(), path.display().to_string())],
        None,
        &mut problems,
    );
    problems.or_value(Some(cases))
}

fn read_case_files(
    files: &[(PathBuf, String)],
    known: Option<&SuiteParts>,
    problems: &mut Problems,
) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut seen: HashMap<String, usize> = HashMap::new();
    let mut labels = labels::Labels::default();
    for (path, name) in files {
        if !CASE_FORMATS.contains(&input::extension(path).as_str()) {
            let problem = Problem::in_file(name, "cases cannot be read from this kind of file");
            problems.push(problem.help("save it as .yaml, .json, .jsonl, .csv or .xlsx"));
            continue;
        }
        problems.extend(input::read_records(path, name, cases::HEADER, |item| {
            let Some(case) = cases::read(item, known) else {
                return;
            };
            labels.check(&case, item);
            match *seen.entry(case.id.clone()).or_insert(cases.len()) {
                first if first == cases.len() => cases.push(case),
                first => item.problem(format!(
                    "the id `{}` is already used at {}",
                    case.id,
                    cases[first].place()
                )),
            }
        }));
    }
    cases
}

/// A gold set may cite documents that it does not bring, unless a check needs them.
fn read_documents(
    suite: &Suite,
    has_parts: bool,
    problems: &mut Problems,
) -> BTreeMap<String, Document> {
    let docs = suite.folder.join("docs");
    let mut documents = BTreeMap::new();
    for case in &suite.cases {
        let needed = has_parts && docs.is_dir()
            || case.checks.iter().any(|check| check.rule.needs_documents());
        for cited in &case.grounded_in {
            let stays_below = |path: &String| {
                Path::new(path)
                    .components()
                    .all(|part| matches!(part, Component::Normal(_)))
            };
            match case
                .document_paths(cited)
                .filter(stays_below)
                .find(|path| docs.join(path).is_file())
            {
                Some(path) if documents.contains_key(&path) => {}
                Some(path) => match input::read_text(&docs.join(&path), &format!("docs/{path}")) {
                    Ok(text) => drop(documents.insert(path, Document::new(text))),
                    Err(problem) if needed => problems.push(problem),
                    Err(_) => {}
                },
                None if needed => {
                    let files = input::files_below(&docs, &docs, problems);
                    let help = suggestion(cited, files.iter().map(|(_, name)| name.as_str()));
                    problems.push(
                        Problem::new(
                            case.place(),
                            format!("`{cited}` is not a document below `docs`"),
                        )
                        .help(help),
                    );
                }
                None => {}
            }
        }
    }
    documents
}
