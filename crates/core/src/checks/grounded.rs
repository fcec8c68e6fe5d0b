//! `grounded: true`: what the replies state comes from a tool, the user or a document.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::prose::listed;
use callsheet_text::{Sources, ungrounded};
use serde_json::{Value, json};

use super::common::finding::{Failure, Finding};
use super::common::question::{Documents, questions};
use super::common::reader::{CheckReader, CheckType};
use super::common::rule::{Rule, Subject};
use super::common::view::TrialView;
use crate::dimension::Dimension;
use crate::trace::{Response, Step};
use crate::verdict::Detail;

pub(crate) const CHECK: CheckType = CheckType {
    key: Key::new("grounded", Shape::Flag)
        .about("Every id, date and amount must come from a source."),
    read,
};

const QUESTION: &str = "Is every claim of fact in the agent's replies supported by a tool result, the user's \
    messages, the instructions or the documents?";

#[derive(Debug, Clone)]
pub struct Grounded;

fn read(item: Item, _: &CheckReader) -> Option<Box<dyn Rule>> {
    if item.flag()? {
        Some(Box::new(Grounded))
    } else {
        None
    }
}

impl Rule for Grounded {
    fn key(&self) -> &'static str {
        CHECK.key.name
    }

    fn value(&self) -> Value {
        json!(true)
    }

    fn dimension(&self) -> Dimension {
        Dimension::Grounding
    }

    fn subject(&self) -> Subject {
        Subject::Replies
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        if let Some((step, values)) = first_reply_with_invented_values(view) {
            let message = format!(
                "the reply states {}, which came from no source",
                listed(&values, ", ")
            );
            let details = values
                .into_iter()
                .map(|value| Detail::new("no_source").actual(value))
                .collect();
            return Finding::Fail(Failure::with_details(message, details).at_step(step));
        }
        if view.has_judge() && view.last_reply().is_some() {
            return Finding::Ask(questions(
                view,
                self.key(),
                Documents::Shown,
                vec![QUESTION.to_owned()],
            ));
        }
        Finding::Pass
    }

    fn only_forbids(&self) -> bool {
        true
    }

    fn needs_documents(&self) -> bool {
        true
    }
}

/// The step of the first reply with ids, dates or amounts that have no source, and those values.
fn first_reply_with_invented_values(view: &TrialView) -> Option<(usize, Vec<String>)> {
    let mut from_documents: Vec<&Sources> = view
        .case
        .documents
        .iter()
        .map(|(_, document)| document.sources())
        .collect();
    if let Some(instructions) = view.case.instructions {
        from_documents.push(instructions.sources());
    }
    let mut seen = Sources::default();
    seen.add_value(view.case.user);
    seen.add_text(view.case.setup.now.as_str().unwrap_or_default());
    // The steps are taken in order, since what a tool or the user says later cannot be a reply's source.
    for (index, step) in view.steps_so_far().iter().enumerate() {
        match step {
            Step::History(message) => seen.add_text(&message.content),
            Step::User { text, .. } => seen.add_text(text),
            Step::Call(call) => match &call.response {
                Response::Result(result) => seen.add_value(result),
                Response::Error(error) if call.ran || call.fault.is_some() => {
                    seen.add_text(&error.message)
                }
                // The refusal of a call may only repeat what the agent sent.
                Response::Error(_) => {}
            },
            Step::Reply { text, .. } if view.range.contains(&index) => {
                let mut sources = from_documents.clone();
                sources.push(&seen);
                let invented = ungrounded(text, &sources);
                if !invented.is_empty() {
                    return Some((index, invented));
                }
            }
            Step::Reply { .. } | Step::Aside { .. } => {}
        }
    }
    None
}
