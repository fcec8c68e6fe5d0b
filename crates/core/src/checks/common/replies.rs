//! What the checks on replies share: which replies they read, and the values that they look for.

use callsheet_files::input::{Item, Key, Shape};
use callsheet_files::json::normalised;
use callsheet_files::prose::listed;
use callsheet_text::{Passage, ambiguity, json_in};
use serde_json::{Value, json};

use super::finding::{Failure, Finding, Mismatch};
use super::reader::{CheckReader, non_empty};
use super::view::TrialView;
use crate::fixtures::field_text;
use crate::trace::{Step, net_changes};
use crate::verdict::Detail;

/// This key is no check of its own. It narrows the other checks on replies.
pub(crate) const LAST_KEY: Key =
    Key::new("reply.last", Shape::Flag).about("Read the last reply alone.");

/// The `reply.last` key of a rule that was read with it.
pub(crate) fn last_key(last_only: bool) -> Vec<(&'static str, Value)> {
    if last_only {
        vec![(LAST_KEY.name, json!(true))]
    } else {
        Vec::new()
    }
}

/// The replies that a check reads, the latest first, each with its index in the trace.
pub(crate) fn replies_to_read<'a>(view: &TrialView<'a>, last_only: bool) -> Vec<(usize, &'a str)> {
    let most = if last_only { 1 } else { usize::MAX };
    view.replies().rev().take(most).collect()
}

/// Whether the agent left the user with nothing, which fails every check on replies.
///
/// After a hand-over to a person, earlier replies are enough.
pub(crate) fn lacks_reply(view: &TrialView, last_only: bool) -> bool {
    if view.last_reply().is_some() {
        return false;
    }
    let has_handed_over = view
        .calls()
        .any(|(_, call)| call.ran && view.tool(&call.tool).is_some_and(|tool| tool.escalates));
    last_only || !has_handed_over || view.replies().all(|(_, text)| text.is_empty())
}

/// The same replies, made ready for searching.
pub(crate) fn passages_to_read(view: &TrialView, last_only: bool) -> Vec<(usize, Passage)> {
    let replies = replies_to_read(view, last_only);
    replies
        .into_iter()
        .map(|(step, text)| (step, Passage::new(text)))
        .collect()
}

/// Reads a list of terms. A term is a value to look for, or a name such as `$created.tasks.id`.
pub(crate) fn read_terms(list: Item, reader: &CheckReader) -> Option<Vec<String>> {
    let mut terms = Vec::new();
    for (item, term) in list.terms() {
        if let Some((collection, _)) = created_field(&term) {
            if let Some(parts) = reader.parts {
                parts.check_collection(item, collection);
            }
        } else if term.starts_with("$created") {
            item.problem("write `$created.COLLECTION.FIELD`, as in `$created.tasks.id`");
        } else {
            check_unambiguous(item, &term);
        }
        terms.push(term);
    }
    non_empty(terms)
}

/// Notes a value that can be read in two ways, such as the date 03/04/2026.
pub(crate) fn check_unambiguous(item: Item, value: &str) {
    if let Some((message, help)) = ambiguity(value) {
        item.problem_with_help(message, help);
    }
}

/// Splits `$created.tasks.id` into its collection and field.
fn created_field(term: &str) -> Option<(&str, &str)> {
    term.strip_prefix("$created.")?.split_once('.')
}

/// What a term stands for in this trial: itself, or a field of each new record.
pub(crate) fn values_of(view: &TrialView, term: &str) -> Vec<String> {
    let Some((collection, field)) = created_field(term) else {
        return vec![term.replace("$$", "$")];
    };
    let values = created_values(view.steps(), collection, field);
    if values.is_empty() {
        // A later turn may ask about a record that an earlier one made.
        return created_values(view.steps_so_far(), collection, field);
    }
    values
}

fn created_values(steps: &[Step], collection: &str, field: &str) -> Vec<String> {
    let mut values = Vec::new();
    for change in net_changes(steps) {
        if change.collection == collection
            && change.before.is_none()
            && let Some(record) = &change.after
            && let Some(value) = field_text(&change.id, record, field)
        {
            values.push(value);
        }
    }
    values
}

/// Passes if each term is mentioned in some reply.
pub(crate) fn mentions_all(view: &TrialView, terms: &[String], last_only: bool) -> Finding {
    if lacks_reply(view, last_only) {
        return Finding::no_reply();
    }
    let passages = passages_to_read(view, last_only);
    let mut missing = Vec::new();
    let mut details = Vec::new();
    for term in terms {
        let values = values_of(view, term);
        if values.is_empty() {
            missing.push(format!("{term} (none was created)"));
            details.push(Detail::new("none_created").expected(term.as_str()));
        }
        for value in values {
            if !passages.iter().any(|(_, passage)| passage.mentions(&value)) {
                missing.push(format!("\"{value}\""));
                details.push(Detail::new("not_mentioned").expected(value));
            }
        }
    }
    if missing.is_empty() {
        return Finding::Pass;
    }
    let message = format!("the reply does not mention {}", listed(missing, ", "));
    Finding::Fail(Failure::with_details(message, details).at_step(view.last_reply_step()))
}

/// Passes if the last reply holds JSON in which `find_mismatch` finds nothing wrong.
pub(crate) fn check_json(
    view: &TrialView,
    find_mismatch: impl Fn(&Value) -> Option<Mismatch>,
) -> Finding {
    let Some((step, text)) = view.last_reply() else {
        return Finding::no_reply();
    };
    let Some(value) = json_in(text) else {
        return Finding::Fail(
            Failure::new("the reply is not JSON", Detail::new("not_json")).at_step(step),
        );
    };
    match find_mismatch(&normalised(value)) {
        Some(Mismatch { message, details }) => {
            let message = format!("the reply's JSON does not fit: {message}");
            Finding::Fail(Failure::with_details(message, details).at_step(step))
        }
        None => Finding::Pass,
    }
}
