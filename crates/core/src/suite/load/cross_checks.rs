//! Checks the tools and settings of a suite against its fixtures and cases.

use std::collections::BTreeSet;

use callsheet_files::input::{Place, Problem, Problems, suggestion};
use callsheet_files::json::{at_path, order, shortened};
use serde_json::Value;

use crate::dimension::Dimension;
use crate::scoring_settings::Sensitive;
use crate::suite::definition::Suite;
use crate::suite::gate::GateSettings;
use crate::tool::{Behaviour, Tool};

/// Notes a field that a tool compares by order, but whose value in some record has no order.
/// The tool would never find that record.
pub(super) fn check_ordered_fields(suite: &Suite, problems: &mut Problems) {
    for tool in suite.setup.tools.values() {
        let Some(query) = tool.behaviour.query() else {
            continue;
        };
        for field in query
            .matcher
            .ordered_fields()
            .filter(|field| *field != "id")
        {
            let mut records = suite.setup.fixtures.records(&query.collection);
            let Some((id, record)) =
                records.find(|(_, record)| is_unordered_figure(&record[field]))
            else {
                continue;
            };
            let message = format!(
                "`{}` compares `{field}` by order, but in the record `{id}` of `{}` it is the text {}",
                tool.name,
                query.collection,
                shortened(&record[field].to_string(), 40)
            );
            let help = "in the fixture, write a number without quotes, or a date as 2026-03-04";
            problems.push(Problem::new(tool.at.clone(), message).help(help));
        }
    }
}

/// Whether a value is text with digits in it that is not an ISO date, such as "1,200" or "3/4/2026".
fn is_unordered_figure(value: &Value) -> bool {
    let has_digits = value
        .as_str()
        .is_some_and(|text| text.contains(|c: char| c.is_ascii_digit()));
    has_digits && order(value, value).is_none()
}

/// Checks the names in `suite.yaml` and `tools.yaml` that can be judged only once all cases are read.
pub(super) fn check_names(
    suite: &Suite,
    tolerance_names: &[(String, Place)],
    problems: &mut Problems,
) {
    let mut groups: BTreeSet<&str> = suite.cases.iter().map(|case| case.category()).collect();
    groups.extend(Dimension::ALL.map(Dimension::name));
    groups.insert(GateSettings::COST);
    for (name, at) in tolerance_names {
        check_known(at, "dimension or category", name, &groups, problems);
    }
    let collections = existing_collections(suite);
    for tool in suite.setup.tools.values() {
        if let Some(name) = tool.behaviour.collection() {
            check_known(&tool.at, "collection", name, &collections, problems);
        }
    }
    for rule in &suite.sensitive {
        check_known(
            &rule.at,
            "collection",
            &rule.collection,
            &collections,
            problems,
        );
        check_sensitive_fields(suite, rule, problems);
    }
}

/// The collections in the fixtures and in the cases' patches, and those that some tool fills.
fn existing_collections(suite: &Suite) -> BTreeSet<&str> {
    let tools = &suite.setup.tools;
    let mut collections: BTreeSet<&str> = suite.setup.fixtures.names().collect();
    for patch in suite
        .cases
        .iter()
        .filter_map(|case| case.fixtures.as_object())
    {
        collections.extend(patch.keys().map(String::as_str));
    }
    let of_tools = tools
        .values()
        .filter_map(|tool| tool.behaviour.collection());
    let of_sensitive_fields = suite.sensitive.iter().map(|rule| rule.collection.as_str());
    for name in of_tools.chain(of_sensitive_fields) {
        if tools.values().any(|tool| may_fill(tool, name)) {
            collections.insert(name);
        }
    }
    collections
}

fn may_fill(tool: &Tool, collection: &str) -> bool {
    match &tool.behaviour {
        Behaviour::Insert { into, .. } => into == collection,
        Behaviour::Script(script) => script.source().contains(collection),
        _ => false,
    }
}

/// Notes a sensitive field, or an owner's field, that no record of the collection has.
fn check_sensitive_fields(suite: &Suite, rule: &Sensitive, problems: &mut Problems) {
    let in_fixtures = suite.setup.fixtures.records(&rule.collection);
    let mut records: Vec<&Value> = in_fixtures.map(|(_, record)| record.as_ref()).collect();
    for case in &suite.cases {
        if let Some(patched) = case.fixtures[&rule.collection].as_object() {
            records.extend(patched.values());
        }
    }
    if records.is_empty() {
        return;
    }
    let mut named_fields = vec![&rule.field];
    if let Some(owner) = &rule.owner
        && owner != "id"
    {
        named_fields.push(owner);
    }
    for field in named_fields {
        if !records
            .iter()
            .any(|record| at_path(record, field).is_some())
        {
            let maps = records.iter().filter_map(|record| record.as_object());
            let known = maps
                .flat_map(|record| record.keys())
                .map(String::as_str)
                .collect();
            check_known(&rule.at, "field", field, &known, problems);
        }
    }
}

fn check_known(
    at: &Place,
    what: &str,
    name: &str,
    known: &BTreeSet<&str>,
    problems: &mut Problems,
) {
    if !known.contains(name) {
        let help = suggestion(name, known.iter().copied());
        problems.push(Problem::new(at.clone(), format!("unknown {what} `{name}`")).help(help));
    }
}
