//! Picks the parser for a file, and hands what it finds to the caller's reader.

use std::path::Path;

use serde_json::{Map, Value};

use super::file::{extension, read_bytes, read_text};
use super::item::Item;
use super::node::{Node, TopLists};
use super::problem::{Problem, Problems};
use super::source::Source;
use super::table::Header;
use super::{json, table, workbook, yaml};

/// Calls `read` on each record of a file that holds one record or a list of them.
pub fn read_records(
    path: &Path,
    name: &str,
    header: impl Into<Header>,
    mut read: impl FnMut(Item),
) -> Problems {
    try_read_records(path, name, header.into(), &mut read).unwrap_or_else(Problems::from)
}

/// Reads the records of another tool's file, each with its line. It reads as that tool would: a table's cells
/// are text, and YAML means what YAML says, even where a person may have meant something else.
pub fn read_export(
    path: &Path,
    name: &str,
    header: Header,
) -> Result<Vec<(usize, Value)>, Problems> {
    let mut records = Vec::new();
    let mut keep = |item: Item| records.push((item.line, exported_value(item)));
    let problems = if matches!(extension(path).as_str(), "yaml" | "yml") {
        let text = read_text(path, name)?;
        let source = Source::new(name, &text);
        let mut keep_all = |node: Node| {
            for record in Item::new(&source, &node).list() {
                keep(record);
            }
        };
        source.finish(yaml::parse(
            &text,
            TopLists::InPieces,
            &mut keep_all,
            &mut Vec::new(),
        ))
    } else {
        read_records(path, name, header, keep)
    };
    problems.or_value(Some(records))
}

fn exported_value(record: Item) -> Value {
    if !record.is_map() {
        return record.value();
    }
    let mut fields = Map::new();
    for entry in record.entries().unwrap_or_default() {
        let value = if entry.is_cell() {
            entry.scalar().into()
        } else {
            entry.value()
        };
        if fields.insert(entry.key.to_owned(), value).is_some() {
            entry.problem(format!("two columns are named `{}`", entry.key));
        }
    }
    fields.into()
}

/// Fails if the file cannot be opened at all. Otherwise it returns the problems inside the file.
fn try_read_records(
    path: &Path,
    name: &str,
    header: Header,
    read: &mut dyn FnMut(Item),
) -> Result<Problems, Problem> {
    let extension = extension(path);
    if extension == "xlsx" {
        return workbook::read(&read_bytes(path, name)?, name, header, read);
    }
    let text = read_text(path, name)?;
    let source = Source::new(name, &text);
    let mut read_node = |node: Node| {
        for record in Item::new(&source, &node).list() {
            read(record);
        }
    };
    let parsed = match extension.as_str() {
        "json" | "jsonl" | "ndjson" => json::parse(&text, TopLists::InPieces, &mut read_node),
        "csv" | "tsv" => table::parse_csv(&text, header, &mut read_node),
        _ => source.parse_yaml(TopLists::InPieces, &mut read_node),
    };
    Ok(source.finish(parsed))
}

/// Reads a YAML or JSON file that holds one document. An empty file is an empty document.
pub fn read_document<T>(
    path: &Path,
    name: &str,
    problems: &mut Problems,
    read: impl FnOnce(Item) -> T,
) -> Option<T> {
    read_edited_document(path, name, &[], problems, read)
}

/// A change that is made to a document as it is read.
#[derive(Debug, Clone)]
pub struct Edit {
    /// The keys that lead to the value, from the top.
    pub keys: Vec<String>,
    /// It is read as if it stood there without quotes. `None` removes the key.
    pub value: Option<String>,
}

/// As [`read_document`], with some values changed. The file stays as it is.
pub fn read_edited_document<T>(
    path: &Path,
    name: &str,
    edits: &[Edit],
    problems: &mut Problems,
    read: impl FnOnce(Item) -> T,
) -> Option<T> {
    let text = match read_text(path, name) {
        Ok(text) => text,
        Err(problem) => {
            problems.push(problem);
            return None;
        }
    };
    let source = Source::new(name, &text);
    let mut documents = Vec::new();
    let mut keep = |node| documents.push(node);
    let parsed = if extension(path) == "json" {
        json::parse(&text, TopLists::Whole, &mut keep)
    } else {
        source.parse_yaml(TopLists::Whole, &mut keep)
    };
    if let Some(second) = documents.get(1) {
        Item::new(&source, second)
            .problem("a second document starts here, and this file holds one");
    }
    let mut document = documents.into_iter().next().unwrap_or(Node::EMPTY);
    for edit in edits {
        if parsed.is_ok() && !document.edit(&edit.keys, edit.value.as_deref()) {
            let message = format!(
                "`{}` cannot be set, as it is not in a map",
                edit.keys.join(".")
            );
            problems.push(Problem::in_file(name, message));
        }
    }
    let value = parsed.is_ok().then(|| read(Item::new(&source, &document)));
    problems.extend(source.finish(parsed));
    value
}

/// Reads a value made by a program as if it stood in the file `name`.
pub fn read_value<T>(
    value: &Value,
    name: &str,
    read: impl FnOnce(Item) -> Option<T>,
) -> Result<T, Problems> {
    let source = Source::new(name, "");
    let result = read(Item::new(&source, &Node::of_value(value)));
    source.finish(Ok(())).or_value(result)
}

/// The value of a text that is one YAML document.
pub fn yaml_value(text: &str) -> Option<Value> {
    let mut documents = Vec::new();
    yaml::parse(
        text,
        TopLists::Whole,
        &mut |node| documents.push(node),
        &mut Vec::new(),
    )
    .ok()?;
    match documents.as_slice() {
        [only] => Some(only.to_value()),
        _ => None,
    }
}
