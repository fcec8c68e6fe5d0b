//! Gathers the tests of a config: its own, those in other files, and those of its scenarios.

use std::path::Path;

use callsheet_files::input::{Header, Key, Problem, Problems, Shape, extension, read_export};
use indexmap::IndexSet;
use serde_json::Value;

use super::csv_row::test_of_row;
use super::files::{FILE_SCHEME, Folder, is_code, with_references_resolved};
use super::test::Test;
use crate::convert::draft::{LeftOut, left_out};
use crate::convert::record::{Record, list};

/// A test's place, and the test as it is written, with the folder that its paths start from.
pub(super) type Listed = (String, Result<(Value, Folder), LeftOut>);

/// The header of a table of tests has one of promptfoo's own columns, or else is the first row.
const HEADER: Header = Header {
    is_header: |words| {
        let is_own = |word: &&str| word.starts_with("__") && !word.contains([',', ';', '\t', '|']);
        words.iter().any(is_own)
    },
    fallback: Some(&Header {
        is_header: |words| !words.is_empty(),
        ..PLAIN
    }),
    ..PLAIN
};
const PLAIN: Header = Header {
    has_plain_cells: true,
    ..Header::with_key(Key::new("__expected", Shape::Text))
};

pub(super) fn of_config(
    config: &mut Record,
    name: &str,
    folder: &Folder,
) -> Result<Vec<Listed>, Problems> {
    let mut tests = listed(config.take("tests"), name, folder)?;
    let scenarios = listed(config.take("scenarios"), name, folder)?;
    for (index, (place, scenario)) in scenarios.into_iter().enumerate() {
        match scenario {
            Ok((scenario, _)) => {
                let place = format!("{name}, scenario {}", index + 1);
                add_scenario(Record::of(scenario), &place, folder, &mut tests)?;
            }
            Err(note) => tests.push((place, Err(note))),
        }
    }
    Ok(tests)
}

/// A scenario runs each of its tests with each entry of its `config`.
fn add_scenario(
    mut scenario: Record,
    place: &str,
    folder: &Folder,
    tests: &mut Vec<Listed>,
) -> Result<(), Problems> {
    let or_one = |value: Value| match value {
        Value::Null => Value::Object(Default::default()),
        value => value,
    };
    let own_tests = listed(or_one(scenario.take("tests")), place, folder)?;
    for (_, entry) in listed(or_one(scenario.take("config")), place, folder)? {
        for (place, test) in own_tests.clone() {
            let merged = match (entry.clone(), test) {
                (Ok((entry, entry_folder)), Ok((test, test_folder))) => {
                    let entry = Test::of(entry, &place, &entry_folder)?;
                    let test = Test::of(test, &place, &test_folder)?;
                    Ok((entry.joined(test).into_value(), test_folder))
                }
                (Err(note), _) | (_, Err(note)) => Err(note),
            };
            tests.push((place, merged));
        }
    }
    Ok(())
}

/// Reads a list, each of whose items is a map or the name of a file of them.
fn listed(written: Value, place: &str, folder: &Folder) -> Result<Vec<Listed>, Problems> {
    let mut tests = Vec::new();
    for (index, item) in list(written).into_iter().enumerate() {
        let Some(reference) = item.as_str().or(item["path"].as_str()) else {
            let place = format!("{place}, test {}", index + 1);
            tests.push((place, Ok((item, folder.clone()))));
            continue;
        };
        let is_remote = reference.contains("://") && !reference.starts_with(FILE_SCHEME);
        if is_remote || is_code(reference) {
            let reason =
                "nothing is fetched or run: save these tests as CSV or JSON, and name that file";
            tests.push((reference.to_owned(), Err(left_out("tests", reason))));
            continue;
        }
        for path in folder.matching(reference)? {
            add_file(&path, &mut tests)?;
        }
    }
    Ok(tests)
}

fn add_file(path: &Path, tests: &mut Vec<Listed>) -> Result<(), Problems> {
    let name = path.display().to_string();
    let records = read_export(path, &name, HEADER)?;
    let is_joined = |column: &&str| column.contains([';', '\t']);
    if is_table(path) && columns(&records).iter().any(is_joined) {
        let message = "the columns must be separated by commas";
        return Err(Problem::in_file(&name, message).into());
    }
    add_records(path, records, tests);
    Ok(())
}

/// Adds the tests of a file that has been read.
pub(super) fn add_records(path: &Path, records: Vec<(usize, Value)>, tests: &mut Vec<Listed>) {
    let columns = columns(&records);
    for (line, record) in &records {
        let test = if is_table(path) {
            test_of_row(record, &columns)
        } else {
            with_references_resolved(record.clone())
        };
        let place = format!("{}:{line}", path.display());
        tests.push((place, Ok((test, Folder::of(path)))));
    }
}

fn is_table(path: &Path) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "xlsx")
}

/// The keys of all records. A row lacks those of its empty cells.
fn columns(records: &[(usize, Value)]) -> IndexSet<&str> {
    let maps = records.iter().filter_map(|(_, record)| record.as_object());
    maps.flat_map(|map| map.keys().map(String::as_str))
        .collect()
}
