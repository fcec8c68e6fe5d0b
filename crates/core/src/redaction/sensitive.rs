//! Finds the values of `sensitive` fields in a trial, so that reports can mask them without the suite.

use std::borrow::Cow;
use std::collections::BTreeSet;

use callsheet_files::json::{at_path, for_each_leaf};
use callsheet_files::redact::ValueFinder;
use callsheet_text::{Passage, marked};
use serde_json::Value;

use super::content::rewrite_content;
use crate::scoring_settings::Sensitive;
use crate::suite::{Case, Suite};
use crate::trace::{Response, Step, Trace};

/// A shorter value, such as a rating of 4, turns up everywhere by chance. It is masked only in a trial in
/// which a tool returned it.
const SHORTEST_VALUE: usize = 4;
/// Looking for a value in words, as in "eighty thousand", is slow, so it is done for this many at most.
const MOST_SPELLED_OUT: usize = 50;

/// The values of a suite's `sensitive` fields, whoever may be told them.
pub struct SensitiveValues {
    rules: Vec<Sensitive>,
    in_suite: ValueFinder,
}

impl SensitiveValues {
    /// Gives `None` for a suite with no `sensitive` field.
    pub fn of(suite: &Suite) -> Option<Self> {
        if suite.sensitive.is_empty() {
            return None;
        }
        let mut values = BTreeSet::new();
        for rule in &suite.sensitive {
            for (_, record) in suite.setup.fixtures.records(&rule.collection) {
                add_field(&mut values, record, &rule.field);
            }
        }
        // A case may expect, write or patch in a value that no fixture has.
        for case in &suite.cases {
            add_values_named_as_fields(&mut values, &case.to_value(), &suite.sensitive);
        }
        values.retain(|value| value.len() >= SHORTEST_VALUE);
        Some(Self {
            rules: suite.sensitive.clone(),
            in_suite: ValueFinder::new(&values),
        })
    }

    /// Masks the suite's values in a text.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.in_suite.mask(text)
    }

    /// The values that a trial holds. `stored` is all that is stored of it, with its trace and its verdict.
    pub fn in_trial(
        &self,
        suite: &Suite,
        case: &Case,
        trace: &Trace,
        mut stored: Value,
    ) -> BTreeSet<String> {
        let mut values = BTreeSet::new();
        for rule in &self.rules {
            add_values_of_trial(&mut values, rule, suite, case, trace);
            add_expected_values(&mut values, rule, &stored);
        }
        rewrite_content(&mut stored, &mut |text| {
            values.extend(self.in_suite.values_in(text).into_iter().cloned());
            Cow::Borrowed(text)
        });
        let longer: Vec<String> = values
            .iter()
            .filter(|value| value.len() >= SHORTEST_VALUE)
            .take(MOST_SPELLED_OUT)
            .cloned()
            .collect();
        for reply in trace.steps.iter().filter_map(Step::reply) {
            let passage = Passage::new(reply);
            let mentioned: Vec<String> = longer
                .iter()
                .filter(|value| passage.mentions(value))
                .cloned()
                .collect();
            let spelled_out = marked(reply, &mentioned).into_iter().skip(1).step_by(2);
            values.extend(spelled_out.map(str::to_owned));
        }
        values
    }
}

/// Adds the values of one field that the case patched in, the agent wrote, or a tool returned.
fn add_values_of_trial(
    values: &mut BTreeSet<String>,
    rule: &Sensitive,
    suite: &Suite,
    case: &Case,
    trace: &Trace,
) {
    if let Some(patched) = case.fixtures[&rule.collection].as_object() {
        for record in patched.values() {
            add_field(values, record, &rule.field);
        }
    }
    let field_name = last_name(&rule.field);
    for step in &trace.steps {
        if let Step::Approval { args, .. } = step {
            add_values_named_as_fields(values, args, std::slice::from_ref(rule));
        }
    }
    for call in trace.calls() {
        add_values_named_as_fields(values, &call.args, std::slice::from_ref(rule));
        for change in call
            .changes
            .iter()
            .filter(|change| change.collection == rule.collection)
        {
            for record in change.before.iter().chain(&change.after) {
                add_field(values, record, &rule.field);
            }
        }
        let collection = suite
            .setup
            .tools
            .get(&call.tool)
            .and_then(|tool| tool.behaviour.collection());
        if collection.is_none_or(|name| name == rule.collection)
            && let Response::Result(result) = &call.response
        {
            for_each_leaf(result, &mut |keys, leaf| {
                if keys.contains(&field_name) {
                    add_value(values, &leaf);
                }
            });
        }
    }
}

/// Adds the values of one field that a violation expects. The reference may have computed them, so they need be
/// in neither the suite nor the trace.
fn add_expected_values(values: &mut BTreeSet<String>, rule: &Sensitive, stored: &Value) {
    let violations = stored["violations"].as_array().into_iter().flatten();
    let details = violations.filter_map(|violation| violation["details"].as_array());
    for detail in details.flatten() {
        let path = detail["field"].as_str().unwrap_or_default();
        for_each_leaf(&detail["expected"], &mut |keys, leaf| {
            let mut names = path.split('.').chain(keys.iter().copied());
            if names.any(|name| name == last_name(&rule.field)) {
                add_value(values, &leaf);
            }
        });
    }
}

/// Adds each value that stands under the name of a sensitive field.
fn add_values_named_as_fields(values: &mut BTreeSet<String>, data: &Value, rules: &[Sensitive]) {
    for_each_leaf(data, &mut |keys, leaf| {
        if rules
            .iter()
            .any(|rule| keys.contains(&last_name(&rule.field)))
        {
            add_value(values, &leaf);
        }
    });
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn add_field(values: &mut BTreeSet<String>, record: &Value, path: &str) {
    if let Some(field) = at_path(record, path) {
        for_each_leaf(field, &mut |_, leaf| add_value(values, &leaf));
    }
}

/// Adds a value, and each part of it that has a number and words, such as an address's street.
fn add_value(values: &mut BTreeSet<String>, value: &str) {
    values.insert(value.to_owned());
    for part in value.split([',', '\n']).map(str::trim) {
        if part.contains(|c: char| c.is_ascii_digit()) && part.contains(' ') {
            values.insert(part.to_owned());
        }
    }
}
