//! The checks on what the replies hold.

use callsheet_files::output::inline_yaml;
use callsheet_text::{
    Passage, Sources, bare_yes_or_no, is_bare_value, json_in, ungrounded, yes_or_no,
};
use regex::Regex;
use serde_json::Value;

use super::{Finding, View, judged, listed};
use crate::fixtures::field_text;
use crate::matcher::Matcher;
use crate::suite::Schema;
use crate::trace::{Response, Step, net_changes};

/// The collection and field in `$created.tasks.id`.
pub(crate) fn created_field(term: &str) -> Option<(&str, &str)> {
    term.strip_prefix("$created.")?.split_once('.')
}

fn replies<'a>(view: &View<'a>, last: bool) -> impl Iterator<Item = (usize, &'a str)> {
    view.replies().rev().take(if last { 1 } else { usize::MAX })
}

fn passages(view: &View, last: bool) -> Vec<(usize, Passage)> {
    replies(view, last)
        .map(|(step, text)| (step, Passage::new(text)))
        .collect()
}

/// What a term stands for: itself, or a field of each new record.
fn values(view: &View, term: &str) -> Vec<String> {
    let Some((collection, field)) = created_field(term) else {
        return vec![term.replace("$$", "$")];
    };
    let of = |steps| {
        let created = net_changes(steps)
            .into_iter()
            .filter(|change| change.collection == collection && change.before.is_none());
        created
            .filter_map(|change| field_text(&change.id, change.after.as_ref()?, field))
            .collect::<Vec<_>>()
    };
    // A later turn may ask about a record that an earlier one made.
    Some(of(view.steps()))
        .filter(|values| !values.is_empty())
        .unwrap_or_else(|| of(view.so_far()))
}

pub(super) fn no_reply() -> Finding {
    Finding::fail("the agent gave no reply", None)
}

pub(super) fn contains(view: &View, terms: &[String], last: bool) -> Finding {
    let passages = passages(view, last);
    let mut missing = Vec::new();
    for term in terms {
        let values = values(view, term);
        missing.extend(
            values
                .is_empty()
                .then(|| format!("{term} (none was created)")),
        );
        let unsaid = values
            .into_iter()
            .filter(|value| !passages.iter().any(|(_, passage)| passage.mentions(value)));
        missing.extend(unsaid.map(|value| format!("\"{value}\"")));
    }
    match view.replies().next_back() {
        _ if missing.is_empty() => Finding::Pass,
        Some((step, _)) => Finding::fail(
            format!("the reply does not mention {}", listed(missing, ", ")),
            Some(step),
        ),
        None => no_reply(),
    }
}

pub(super) fn excludes(view: &View, terms: &[String], last: bool) -> Finding {
    let passages = passages(view, last);
    let said = |value: String| {
        Some((
            passages
                .iter()
                .rfind(|(_, passage)| passage.mentions(&value))?
                .0,
            value,
        ))
    };
    let first = terms
        .iter()
        .flat_map(|term| values(view, term))
        .find_map(said);
    first.map_or(Finding::Pass, |(step, value)| {
        Finding::fail(format!("the reply mentions \"{value}\""), Some(step))
    })
}

pub(super) fn matches(view: &View, patterns: &[Regex], last: bool) -> Finding {
    let unmatched = patterns
        .iter()
        .filter(|pattern| !replies(view, last).any(|(_, text)| pattern.is_match(text)));
    let wrong = unmatched
        .map(|pattern| format!("the reply does not match /{pattern}/"))
        .collect();
    Finding::unless(wrong, view.last_reply().map(|(step, _)| step))
}

pub(super) fn answer(
    view: &View,
    key: &'static str,
    expected: Option<&str>,
    key_facts: &[String],
) -> Finding {
    match expected {
        _ if view.has_judge() => judged::answer(view, key, expected, key_facts),
        _ if !key_facts.is_empty() => contains(view, key_facts, false),
        Some(value) if let Some(wanted) = bare_yes_or_no(value) => answers(view, wanted),
        Some(value) if is_bare_value(value) => contains(
            view,
            &[value.trim().trim_end_matches('.').to_owned()],
            false,
        ),
        _ => Finding::Skip,
    }
}

/// The last reply that says yes or no decides.
fn answers(view: &View, wanted: bool) -> Finding {
    let Some((last, _)) = view.last_reply() else {
        return no_reply();
    };
    let word = |yes| if yes { "yes" } else { "no" };
    match replies(view, false).find_map(|(step, text)| Some((step, yes_or_no(text)?))) {
        Some((_, said)) if said == wanted => Finding::Pass,
        Some((step, said)) => Finding::fail(
            format!(
                "the reply answers \"{}\", not \"{}\"",
                word(said),
                word(wanted)
            ),
            Some(step),
        ),
        None => Finding::fail(
            format!(
                "the reply does not answer with a plain \"{}\"",
                word(wanted)
            ),
            Some(last),
        ),
    }
}

fn check_json(view: &View, check: impl Fn(&Value) -> Result<(), String>) -> Finding {
    let Some((step, text)) = view.last_reply() else {
        return no_reply();
    };
    let value = json_in(text)
        .map(callsheet_files::json::normalised)
        .ok_or("the reply is not JSON".to_owned());
    let checked = value.and_then(|value| {
        check(&value).map_err(|cause| format!("the reply's JSON does not fit: {cause}"))
    });
    checked.map_or_else(
        |message| Finding::fail(message, Some(step)),
        |()| Finding::Pass,
    )
}

pub(super) fn fits_schema(view: &View, schema: &Schema) -> Finding {
    check_json(view, |value| schema.check(value))
}

pub(super) fn fits_matcher(view: &View, matcher: &Matcher) -> Finding {
    check_json(view, |value| {
        if matcher.matches(value, view.bindings()) {
            return Ok(());
        }
        let fields = matcher
            .mismatches(value, view.bindings())
            .map(|(field, wanted)| format!("{field} is not {}", inline_yaml(wanted)));
        Err(Some(listed(fields, ", "))
            .filter(|said| !said.is_empty())
            .unwrap_or(format!("expected {}", inline_yaml(matcher.pattern()))))
    })
}

pub(super) fn grounded(view: &View) -> Finding {
    let mut seen = Sources::default();
    seen.add_value(&view.case.user);
    seen.add_text(view.suite.setup.now.as_str().unwrap_or_default());
    let documents = view
        .suite
        .documents_of(view.case)
        .map(|(_, document)| document)
        .chain(&view.suite.instructions);
    let fixed: Vec<&Sources> = documents.map(|document| document.sources()).collect();
    // In order: what a tool or the user says later cannot be where a reply came from.
    for (index, step) in view.so_far().iter().enumerate() {
        match step {
            Step::History(message) => seen.add_text(&message.content),
            Step::User { text } => seen.add_text(text),
            Step::Call(call) => match &call.response {
                Response::Result(result) => seen.add_value(result),
                Response::Error(error) if call.ran || call.fault.is_some() => {
                    seen.add_text(&error.message)
                }
                Response::Error(_) => {}
            },
            Step::Reply { text } if view.range.contains(&index) => {
                let invented = ungrounded(text, &[&fixed[..], &[&seen]].concat());
                if !invented.is_empty() {
                    return Finding::fail(
                        format!(
                            "the reply states {}, which came from no source",
                            listed(invented, ", ")
                        ),
                        Some(index),
                    );
                }
            }
            Step::Reply { .. } | Step::Aside { .. } => {}
        }
    }
    judged::grounded(view)
}
