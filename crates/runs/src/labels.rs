//! Reads a person's labels, and finds the trial that each is about.

use std::collections::HashMap;
use std::path::Path;

use callsheet_files::input::{self, Header, Item, Key, Keys, Problems, Shape};

use crate::store::Run;
use crate::trial::Outcome;

const KEYS: Keys = &[
    Key::new("case", Shape::Text).required(),
    Key::new("variation", Shape::Count).aliases(&["wording"]),
    Key::new("repeat", Shape::Count),
    Key::new("check", Shape::Text),
    Key::new("label", Shape::Choice(&["pass", "fail"])).aliases(&["verdict"]),
    Key::new("note", Shape::Text).aliases(&["notes", "comment"]),
];

/// A report's cells hold an agent's replies, which need not be sound YAML.
const HEADER: Header = Header {
    has_plain_cells: true,
    ..Header::with_key(KEYS[0])
};

/// The shape of a file of labels.
pub const LABELS_FILE: Shape = Shape::List(&Shape::Map(&[KEYS]));

/// The words that a label may be, and whether each means a pass.
const LABELS: [(&str, bool); 10] = [
    ("pass", true),
    ("fail", false),
    ("passed", true),
    ("failed", false),
    ("yes", true),
    ("no", false),
    ("true", true),
    ("false", false),
    ("1", true),
    ("0", false),
];

/// The checks that may ask the judge a question.
const JUDGED_CHECKS: [&str; 7] = [
    "rubric",
    "expected_outcome",
    "expected_answer",
    "key_facts",
    "expect",
    "unanswerable",
    "grounded",
];

/// A person's verdict on one trial.
pub(crate) struct Label<'a> {
    pub outcome: &'a Outcome,
    /// The check that it is about. With none, it is about all the judge's questions on the trial.
    pub check: Option<&'static str>,
    pub passes: bool,
}

/// Reads the labels of `run`'s trials. `name` is what messages call the file.
pub(crate) fn read_labels<'a>(
    run: &'a Run,
    path: &Path,
    name: &str,
) -> Result<Vec<Label<'a>>, Problems> {
    let case_indexes = run.manifest.case_indexes();
    let mut labels = Vec::new();
    let mut lines = HashMap::new();
    let problems = input::read_records(path, name, HEADER, |item| {
        let Some(label) = read_label(item, run, &case_indexes) else {
            return;
        };
        match lines.insert((label.outcome.key, label.check), item.line) {
            Some(first) => item.problem(format!("this trial already has a label, on line {first}")),
            None => labels.push(label),
        }
    });
    problems.or_value(Some(labels))
}

/// Returns `None` for a row with a problem, and for one whose label is still empty.
fn read_label<'a>(
    item: Item,
    run: &'a Run,
    case_indexes: &HashMap<String, usize>,
) -> Option<Label<'a>> {
    // A run's own CSV report, with a `label` column added, has many columns that say nothing of the label.
    let fields = if item.entry("status").is_some() && item.entry("category").is_some() {
        item.known_fields(&[KEYS])?
    } else {
        item.fields(&[KEYS])?
    };
    let (_, passes) = fields.get("label")?.choice(&LABELS, |(name, _)| name)?;
    let mut id = fields.require("case")?.name()?;
    // The report puts an apostrophe before an id that a spreadsheet would run as a formula.
    if id.starts_with('\'') && !case_indexes.contains_key(&id) {
        id.remove(0);
    }
    let Some(&case) = case_indexes.get(&id) else {
        let ids = run.manifest.cases.iter().map(|case| case.id.as_str());
        item.unknown("case", &id, ids);
        return None;
    };
    let variation = fields.count("variation", 0, u32::MAX);
    let repeat = fields.count("repeat", 0, u32::MAX);
    let check = fields
        .get("check")
        .and_then(|item| item.choice(&JUDGED_CHECKS, |name| name));
    let mut fitting = run.outcomes_of(case).iter().filter(|Outcome { key, .. }| {
        variation.is_none_or(|variation| variation == key.variation)
            && repeat.is_none_or(|repeat| repeat == key.repeat)
    });
    let cause = match (fitting.next(), fitting.next()) {
        (Some(outcome), None) => {
            return Some(Label {
                outcome,
                check,
                passes,
            });
        }
        (None, _) => format!("the run has no such trial of `{id}`"),
        _ => format!("`{id}` has several trials, and this fits more than one"),
    };
    item.problem_with_help(
        cause,
        "give `variation` and `repeat`, counted from 0 as `callsheet show` prints them",
    );
    None
}
