//! What users say in cases and in files of queries.

use std::path::Path;

use callsheet_core::suite::{Case, Conversation, read_cases};
use callsheet_core::trace::{Message, Role};
use callsheet_files::input::{extension, read_text};
use callsheet_files::json::shortened;
use callsheet_files::output::{ensure_replaceable, records_text, write_file};
use callsheet_text::dedup::duplicates;
use serde::Serialize;

use crate::Result;
use crate::store::shown;

/// Joins the user's turns, a line each. For a simulated user it gives the opening, or else the goal.
pub(crate) fn said(case: &Case) -> String {
    match &case.conversation {
        Conversation::Turns(turns) => turns.join("\n"),
        Conversation::Simulated(user) => user.opening.as_ref().unwrap_or(&user.goal).clone(),
    }
}

/// Whether [`said`] gives words that a user typed. A simulated user's goal is only a brief for an actor.
pub(crate) fn is_typed(case: &Case) -> bool {
    match &case.conversation {
        Conversation::Turns(_) => true,
        Conversation::Simulated(user) => user.opening.is_some(),
    }
}

/// Puts the user's last earlier message before what they say, since "and how long?" has no subject alone.
pub(crate) fn in_context(history: &[Message], said: &str) -> String {
    match history.iter().rfind(|message| message.role == Role::User) {
        Some(earlier) => format!("{}\n{said}", earlier.content),
        None => said.to_owned(),
    }
}

/// Writes what the user says on one line, cut to `longest`, for a prompt to quote.
pub(crate) fn on_one_line(case: &Case, longest: usize) -> String {
    shortened(&said(case).replace('\n', " / "), longest)
}

/// The queries of a `.txt` file with one a line, or of a file of cases.
pub enum Queries {
    Lines(String),
    /// The cases, and what the user says in each.
    Cases(Vec<Case>, Vec<String>),
}

/// How many queries were kept, and how many were dropped as near-duplicates.
#[derive(Debug, Serialize)]
pub struct Deduplicated {
    pub kept: usize,
    pub dropped: usize,
}

impl Queries {
    pub fn read(path: &Path) -> Result<Self> {
        if extension(path) == "txt" {
            return Ok(Self::Lines(read_text(path, &shown(path))?));
        }
        let cases = read_cases(path)?;
        let texts = cases.iter().map(said).collect();
        Ok(Self::Cases(cases, texts))
    }

    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Lines(text) => text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .collect(),
            Self::Cases(_, texts) => texts.iter().map(String::as_str).collect(),
        }
    }

    /// Writes the queries that repeat no earlier one. Cases are written whole, unless `out` is a
    /// `.txt` file.
    pub fn deduplicate(&self, threshold: f64, out: &Path, force: bool) -> Result<Deduplicated> {
        let texts = self.texts();
        let originals = duplicates(&texts, threshold);
        let kept: Vec<usize> = (0..texts.len())
            .filter(|&at| originals[at].is_none())
            .collect();
        drop(originals);
        let content: String = match self {
            Self::Cases(cases, _) if extension(out) != "txt" => {
                let records: Vec<_> = kept.iter().map(|&at| cases[at].to_value()).collect();
                records_text(out, &records)?
            }
            Self::Cases(..) => kept
                .iter()
                .map(|&at| texts[at].replace('\n', " ") + "\n")
                .collect(),
            Self::Lines(_) => kept.iter().flat_map(|&at| [texts[at], "\n"]).collect(),
        };
        if !force {
            ensure_replaceable(out, "what would be written", |old| old == content).map_err(
                |problem| problem.help("choose another file, or add --force to replace it"),
            )?;
        }
        write_file(out, content)?;
        Ok(Deduplicated {
            kept: kept.len(),
            dropped: texts.len() - kept.len(),
        })
    }
}
