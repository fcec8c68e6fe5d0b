//! The prompts. A file of the same name in a project's `prompts` folder replaces the built-in one.

use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{Problem, Problems, files_below, read_text};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::project::Project;

macro_rules! built_in {
    ($($name:literal),*) => { [$((concat!("prompts/", $name, ".md"), include_str!(concat!("../assets/prompts/", $name, ".md")))),*] };
}

/// Each built-in template, after the path of the file that would replace it.
pub(crate) const BUILT_IN: [(&str, &str); 6] = built_in!(
    "cast",
    "generate",
    "check",
    "task-world",
    "task-propose",
    "task-solve"
);

/// Warns of each template in the project's `prompts` folder that no step reads.
pub fn unread_prompts(project: &Project) -> Vec<String> {
    let folder = project.folder.join("prompts");
    let known = BUILT_IN.map(|(name, _)| name);
    let mut warnings = Vec::new();
    for (_, name) in files_below(&folder, &project.folder, &mut Problems::default()) {
        if name.ends_with(".md") && !known.contains(&name.as_str()) {
            warnings.push(format!(
                "No step reads {name}. The prompts are {}.",
                known.join(", ")
            ));
        }
    }
    warnings
}

/// A Jinja template for the requests of one step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prompt {
    file: String,
    template: String,
}

impl Prompt {
    pub(crate) fn load(project: &Project, name: &str) -> Result<Self> {
        let file = format!("prompts/{name}.md");
        let path = project.folder.join(&file);
        let template = match BUILT_IN.iter().find(|(known, _)| *known == file) {
            Some((_, template)) if !path.exists() => template.replace("\r\n", "\n"),
            _ => read_text(&path, &file)?,
        };
        Ok(Self { file, template })
    }

    /// Returns a short digest of the template, which each case that it wrote records.
    pub fn version(&self) -> String {
        short(&Digest::of_text(&self.template)).to_owned()
    }

    pub(crate) fn render(&self, values: &Value) -> Result<String> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates
            .render_str(&self.template, Serde(values))
            .map_err(|error| self.problem(&error, values).into())
    }

    /// Locates a mistake in the template, and lists the names that the template may use.
    fn problem(&self, error: &minijinja::Error, values: &Value) -> Problem {
        let cause = match error.detail() {
            Some(detail) => format!("{}: {detail}", error.kind()),
            None => error.kind().to_string(),
        };
        let names: Vec<&str> = match values.as_object() {
            Some(values) => values.keys().map(String::as_str).collect(),
            None => Vec::new(),
        };
        Problem::at_line(&self.file, error.line().unwrap_or(0), cause)
            .help(format!("this template is given {}", names.join(", ")))
    }
}
