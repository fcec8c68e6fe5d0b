//! Checks the names in one part of a suite against the other parts.

use std::collections::BTreeSet;

use callsheet_files::input::{Place, Problem, Problems, suggestion};
use callsheet_files::json::{at_path, order, shortened};

use crate::dimension::Dimension;
use crate::suite::{Behaviour, Suite, Tool};

/// A range passes over a value that has no order, so the tool would never find its record.
pub(super) fn check_ranges(suite: &Suite, problems: &mut Problems) {
    for tool in suite.setup.tools.values() {
        let Some(query) = tool.behaviour.query() else {
            continue;
        };
        for field in query
            .matcher
            .ordered_fields()
            .filter(|field| *field != "id")
        {
            let unordered =
                suite
                    .setup
                    .fixtures
                    .records(&query.collection)
                    .find_map(|(id, record)| {
                        let value = record.get(field)?;
                        let has_figures = value.as_str()?.contains(|c: char| c.is_ascii_digit());
                        (has_figures && order(value, value).is_none()).then_some((id, value))
                    });
            if let Some((id, value)) = unordered {
                let message = format!(
                    "`{}` compares `{field}` by order, but in the record `{id}` of `{}` it is the text {}",
                    tool.name,
                    query.collection,
                    shortened(&value.to_string(), 40)
                );
                let help = "in the fixture, write a number without quotes, or a date as 2026-03-04";
                problems.push(Problem::new(tool.at.clone(), message).help(help));
            }
        }
    }
}

/// Checks the names in `suite.yaml` and `tools.yaml` that only the cases can settle.
pub(super) fn check_settings(
    suite: &Suite,
    tolerances: &[(String, Place)],
    problems: &mut Problems,
) {
    let setup = &suite.setup;
    let mut unknown = |at: &Place, what: &str, name: &str, known: &BTreeSet<&str>| {
        if !known.contains(name) {
            let help = suggestion(name, known.iter().copied());
            problems.push(Problem::new(at.clone(), format!("unknown {what} `{name}`")).help(help));
        }
    };

    let figures = suite
        .cases
        .iter()
        .map(|case| case.category())
        .chain(Dimension::ALL.map(Dimension::name))
        .collect();
    for (name, at) in tolerances {
        unknown(at, "dimension or category", name, &figures);
    }

    let patches = || {
        suite
            .cases
            .iter()
            .filter_map(|case| case.fixtures.as_object())
            .flatten()
    };
    let mut collections: BTreeSet<&str> = setup
        .fixtures
        .names()
        .chain(patches().map(|(name, _)| name.as_str()))
        .collect();
    let used = setup
        .tools
        .values()
        .filter_map(|tool| tool.behaviour.collection());
    for name in used.chain(suite.sensitive.iter().map(|rule| rule.collection.as_str())) {
        let fills = |tool: &Tool| match &tool.behaviour {
            Behaviour::Insert { into, .. } => into == name,
            Behaviour::Script(script) => script.source().contains(name),
            _ => false,
        };
        if setup.tools.values().any(fills) {
            collections.insert(name);
        }
    }
    for tool in setup.tools.values() {
        tool.behaviour
            .collection()
            .into_iter()
            .for_each(|name| unknown(&tool.at, "collection", name, &collections));
    }
    for rule in &suite.sensitive {
        unknown(&rule.at, "collection", &rule.collection, &collections);
        let patched = patches()
            .filter(|(name, _)| **name == rule.collection)
            .filter_map(|(_, patch)| patch.as_object());
        let fixed = setup
            .fixtures
            .records(&rule.collection)
            .map(|(_, record)| record.as_ref());
        let records: Vec<_> = fixed
            .chain(patched.flat_map(|patch| patch.values()))
            .collect();
        for field in [&rule.field]
            .into_iter()
            .chain(rule.owner.iter().filter(|owner| *owner != "id"))
        {
            if !records.is_empty()
                && !records
                    .iter()
                    .any(|record| at_path(record, field).is_some())
            {
                let fields = records
                    .iter()
                    .filter_map(|record| record.as_object())
                    .flat_map(|record| record.keys());
                unknown(
                    &rule.at,
                    "field",
                    field,
                    &fields.map(String::as_str).collect(),
                );
            }
        }
    }
}
