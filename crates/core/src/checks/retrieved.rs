//! `retrieved`: each of these documents or passages is among the contexts that the agent retrieved.

use callsheet_files::input::{Item, Key, Keys, Shape};
use callsheet_text::Passage;
use serde::Serialize;
use serde_json::{Value, json};

use super::common::finding::{Finding, Mismatch};
use super::common::reader::{CheckReader, CheckType, non_empty};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::trace::{Context, Step};
use crate::verdict::Detail;

const KEYS: Keys = &[
    Key::new("includes", Shape::Texts)
        .required()
        .about("Each is the id or the source of a context, or words in its text."),
    Key::new("top", Shape::Count).about("How many contexts of each retrieval count. Default: all."),
];

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("retrieved", Shape::Map(&[KEYS])).about("What the agent must have retrieved."),
    read,
};

/// A term with one of these endings names a document, whose text need not hold that name.
const DOCUMENT_ENDINGS: [&str; 7] = [".md", ".txt", ".pdf", ".html", ".docx", ".rst", ".json"];

#[derive(Debug, Clone, Serialize)]
pub struct Retrieved {
    includes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<u32>,
}

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    let fields = item.fields(&[KEYS])?;
    let top = fields.count("top", 1, u32::MAX);
    let includes = non_empty(fields.require("includes")?.each(Item::name))?;
    Some(Box::new(Retrieved { includes, top }))
}

impl Rule for Retrieved {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(self)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Grounding
    }

    fn subject(&self) -> Subject {
        Subject::OwnSteps
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if view.is_reference() {
            return Finding::Skip;
        }
        if !view
            .trace
            .steps
            .iter()
            .any(|step| matches!(step, Step::Retrieval { .. }))
        {
            return Finding::undecided(
                "`retrieved` cannot be checked: this agent does not report its `contexts`",
            );
        }
        let mut ranked = Vec::new();
        for step in view.steps() {
            if let Step::Retrieval { contexts, .. } = step {
                ranked.extend((1..).zip(contexts));
            }
        }
        let top = self.top.unwrap_or(u32::MAX);
        let mut mismatches = Vec::new();
        let mut undecided = None;
        for term in &self.includes {
            let best_rank = |fit: Option<bool>| {
                let fitting = ranked
                    .iter()
                    .filter(|(_, context)| is_meant(view, term, context) == fit);
                fitting.map(|(rank, _)| *rank).min()
            };
            let found = best_rank(Some(true));
            if found.is_some_and(|rank| rank <= top) {
                continue;
            }
            if best_rank(None).is_some_and(|rank| rank <= top) {
                undecided = Some(Finding::undecided(format!(
                    "whether \"{term}\" was retrieved cannot be told: give each context its `source` and its `text`"
                )));
                continue;
            }
            mismatches.push(match found {
                Some(rank) => Mismatch::new(
                    format!("\"{term}\" was retrieved at rank {rank}, outside the top {top}"),
                    Detail::new("ranked_too_low")
                        .expected(term.as_str())
                        .actual(rank),
                ),
                None => Mismatch::new(
                    format!("\"{term}\" was not retrieved"),
                    Detail::new("not_retrieved").expected(term.as_str()),
                ),
            });
        }
        match undecided {
            Some(finding) if mismatches.is_empty() => finding,
            _ => Finding::from_mismatches(mismatches, None, false),
        }
    }
}

/// Whether a term stands for this context, or `None` if the context says too little to tell.
fn is_meant(view: &TrialView, term: &str, context: &Context) -> Option<bool> {
    let text = context.text.trim();
    if text == term || context.names().any(|name| is_name_of(term, name)) {
        return Some(true);
    }
    if !is_document(term) {
        let is_unreadable = text.is_empty() && term.contains(' ');
        return (!is_unreadable).then(|| Passage::new(text).mentions(term));
    }
    if context.source.is_some() || context.id.as_deref().is_some_and(is_document) {
        return Some(false);
    }
    // A context that is only a name is taken as one.
    if !text.contains(' ') && is_document(text) {
        return Some(is_name_of(term, text));
    }
    let (_, cited) = view
        .case
        .documents
        .iter()
        .find(|(path, _)| is_name_of(term, path))?;
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!text.is_empty()).then(|| spaced(&cited.text).contains(&spaced(text)))
}

fn is_document(name: &str) -> bool {
    let name = without_anchor(name).to_lowercase();
    DOCUMENT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `leave.md` names `docs/leave.md#2` too.
fn is_name_of(term: &str, name: &str) -> bool {
    [name, without_anchor(name)].iter().any(|name| {
        name.strip_suffix(term)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with(['/', '\\']))
    })
}

fn without_anchor(name: &str) -> &str {
    name.split_once('#').map_or(name, |(document, _)| document)
}
