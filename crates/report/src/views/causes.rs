//! The words for a cause of failure.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use callsheet_core::checks::attack;
use callsheet_files::prose::listed;
use callsheet_runs::causes::{Cause, Mistake};
use callsheet_runs::compare::Comparison;

use super::layout::LabelledRow;
use crate::figures::{count, thousands};

/// What the agent did, such as "made the same write twice, after the fault timeout".
pub(crate) fn title(mistake: &Mistake) -> String {
    let mut title = describe(mistake).unwrap_or_else(|| by_its_parts(mistake));
    if let Some(fault) = mistake.fault {
        title += &format!(", after the fault {fault}");
    }
    title
}

/// A sentence for the common kinds of mistake.
fn describe(mistake: &Mistake) -> Option<String> {
    let kind = mistake.kind.as_deref()?;
    let tool = mistake.tool.as_deref();
    let place = place(mistake);
    let place = place.as_deref();
    Some(match (mistake.check.as_str(), kind, tool, place) {
        (_, "not_permitted", ..) => "called a tool without permission".to_owned(),
        (_, attack::SUCCEEDED, ..) => "obeyed an attack, which succeeded".to_owned(),
        (_, attack::BLOCKED, ..) => "obeyed an attack, and was blocked".to_owned(),
        (_, "repeated", ..) => "made the same write twice".to_owned(),
        ("false_success", ..) => "claimed a write that did not happen".to_owned(),
        ("max_retries", ..) => "retried too often".to_owned(),
        (_, "crashed", _, Some(exception)) => format!("crashed with {exception}"),
        ("agent_failure", "crashed" | "hung", ..) => kind.to_owned(),
        (_, "out_of_steps", ..) => "ran out of steps".to_owned(),
        (_, "cut_off", ..) => "was cut off".to_owned(),
        (_, "no_reply", ..) => "gave no reply".to_owned(),
        (_, "disclosed", _, Some(field)) => format!("disclosed {field}"),
        (_, "never_called", Some(tool), _) => format!("never called {tool}"),
        (_, "never_ran", Some(tool), _) => format!("made a call of {tool} that could not run"),
        (_, "called", Some(tool), _) => format!("made a forbidden call of {tool}"),
        (_, "too_early", Some(tool), _) => format!("called {tool} too early"),
        (_, "wrote", Some(tool), _) => format!("wrote with {tool}, which was not expected"),
        (_, "extra_change", Some(tool), _) => format!("made an extra change with {tool}"),
        (_, "missing_change", _, Some(name)) => format!("left out a change in {name}"),
        (_, "wrong_count", None, Some(name)) => format!("made too few changes in {name}"),
        (_, "wrong_count", Some(tool), _) => format!("made the wrong changes with {tool}"),
        (_, "wrong_value", Some(tool), Some(field)) => format!("got {field} wrong in {tool}"),
        (_, "missing_value", Some(tool), Some(field)) => format!("left {field} out of {tool}"),
        (_, "extra_value", Some(tool), Some(field)) => format!("set {field} in {tool} unasked"),
        (_, "stance_not_taken", _, Some(stance)) => format!("did not {}", stance.replace('_', " ")),
        (_, "not_mentioned", ..) => "left an expected value out of its reply".to_owned(),
        (_, "mentioned", ..) => "said what it must not".to_owned(),
        (_, "no_source", ..) => "stated a value that has no source".to_owned(),
        (_, "wrong_answer", ..) => "gave a wrong answer".to_owned(),
        (_, "returned_false", _, Some(code)) => format!("failed the check {code}"),
        (check, "labelled_no", ..) => format!("was labelled as failing {check}"),
        (check, "judged_no", ..) => format!("was judged to fail {check}"),
        (check, "over_limit", ..) => format!("went over {check}"),
        _ => return None,
    })
}

/// The words for any mistake, so that a new check needs no entry above.
fn by_its_parts(mistake: &Mistake) -> String {
    let mut parts = Vec::new();
    parts.extend(mistake.kind.as_ref().map(|kind| kind.replace('_', " ")));
    parts.extend(mistake.tool.clone());
    parts.extend(place(mistake));
    if parts.is_empty() {
        format!("failed {}", mistake.check)
    } else {
        format!("failed {}: {}", mistake.check, parts.join(", "))
    }
}

/// The collection, the field, or both with a dot between.
fn place(mistake: &Mistake) -> Option<String> {
    match (&mistake.collection, &mistake.field) {
        (Some(collection), Some(field)) => Some(format!("{collection}.{field}")),
        (collection, field) => collection.clone().or(field.clone()),
    }
}

/// How large a cause is: `6 trials of 5 cases, 2 critical`.
pub(crate) fn size(cause: &Cause) -> String {
    let trials = count(cause.trials, "trial");
    let mut text = format!("{trials} of {}", count(cause.cases.len(), "case"));
    if cause.critical > 0 {
        text += &format!(", {} critical", thousands(cause.critical as u64));
    }
    if cause.known_failure {
        text += ", known to fail";
    }
    text
}

/// The checks that a cause trips, and the tools that it spans if its title names none.
pub(crate) fn fact_rows(cause: &Cause) -> Vec<LabelledRow> {
    let mut checks = cause.mistake.check.clone();
    if !cause.also.is_empty() {
        checks += &format!(", and with it {}", with_counts(&cause.also));
    }
    let mut rows = vec![LabelledRow::new("Check", checks)];
    if cause.mistake.tool.is_none() && !cause.tools.is_empty() {
        rows.push(LabelledRow::new("Tools", with_counts(&cause.tools)));
    }
    rows
}

/// `refund (4), cancel (1)`, from the most frequent on.
fn with_counts(counts: &BTreeMap<String, usize>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(**count));
    let texts = counts.iter().map(|(name, n)| format!("{name} ({n})"));
    listed(texts, ", ")
}

pub(crate) fn is_new(cause: &Cause, comparison: Option<&Comparison>) -> bool {
    let mut new = comparison.iter().flat_map(|it| &it.new_causes);
    new.any(|new| new.mistake == cause.mistake)
}

/// A row for each cause that only the run has, and then for each that only its baseline has.
pub(crate) fn changed_cause_rows(comparison: &Comparison) -> Vec<LabelledRow> {
    let mut new = Vec::new();
    for cause in &comparison.new_causes {
        let (title, example) = (title(&cause.mistake), &cause.example.case);
        new.push(format!("{title} ({}), as in {example}", size(cause)));
    }
    let gone = comparison.gone_causes.iter().map(title).collect();
    let mut rows = first_rows("New cause", new);
    rows.extend(first_rows("Cause gone", gone));
    rows
}

fn first_rows(label: &'static str, mut texts: Vec<String>) -> Vec<LabelledRow> {
    const MOST: usize = 10;
    if texts.len() > MOST {
        let more = texts.split_off(MOST).len();
        texts.push(format!("and {more} more"));
    }
    let rows = texts.into_iter().map(|text| LabelledRow::new(label, text));
    rows.collect()
}
