//! CSV and Excel rows to nodes: a map for each row below the header.

use std::collections::BTreeMap;

use super::keys::{Key, Shape};
use super::node::{Content, Entry, Node, SyntaxError, TopLists};
use super::{json, yaml};

/// How far down a header is looked for.
pub(super) const HEADER_ROWS: usize = 50;
/// What a spreadsheet shows, and exports, in place of a value.
const ERROR_VALUES: [&str; 9] = [
    "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
];

/// How a table's header is told from the rows above it, and a sheet of records from one of notes.
#[derive(Clone, Copy)]
pub struct Header {
    /// A row with this column and another is the header.
    pub key: Key,
    /// Whether a row that lacks the key is the header too.
    pub is_header: fn(&[&str]) -> bool,
    /// Whether a row that is no header was meant as one, so that its sheet is not one of notes.
    pub is_meant: fn(&[&str]) -> bool,
    /// What to look for in a file that has no such header.
    pub fallback: Option<&'static Header>,
    /// Whether the cells are only text, and never a list or a map.
    pub has_plain_cells: bool,
}

impl From<&'static str> for Header {
    fn from(key: &'static str) -> Self {
        Self::with_key(Key::new(key, Shape::Text))
    }
}

impl Header {
    pub const fn with_key(key: Key) -> Self {
        Self {
            key,
            is_header: |_| false,
            is_meant: |_| false,
            fallback: None,
            has_plain_cells: false,
        }
    }

    /// Whether this row is the header.
    pub(super) fn matches(self, row: &Row) -> bool {
        let texts = row.texts();
        texts.len() > 1 && texts.iter().any(|text| self.key.is_spelled(text))
            || (self.is_header)(&texts)
    }

    /// The error for a table that has no header.
    pub(super) fn missing(self, line: usize) -> SyntaxError {
        let key = self.fallback.unwrap_or(&self).key.name;
        SyntaxError {
            line,
            message: format!("no header row: one of the columns must be named `{key}`"),
        }
    }
}

/// A row of a CSV file or of a sheet.
pub(super) struct Row {
    pub line: usize,
    /// The cells that are not blank, by their column from 0.
    pub cells: BTreeMap<usize, Cell>,
}

impl Row {
    pub fn texts(&self) -> Vec<&str> {
        self.cells.values().map(|cell| cell.text.as_str()).collect()
    }
}

/// A cell of a CSV file or of a sheet.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Cell {
    pub text: String,
    /// The quantity that a workbook shows as `text`, if that is spelt another way.
    pub number: Option<String>,
    /// A formula whose result the workbook does not hold.
    pub is_uncalculated: bool,
}

impl Cell {
    pub fn of(text: &str) -> Self {
        Self {
            text: text.trim().to_owned(),
            ..Self::default()
        }
    }
}

/// Calls `each` with a map for every row. The separator is the first with which there is a header.
pub(super) fn parse_csv(
    text: &str,
    header: Header,
    each: &mut dyn FnMut(Node),
) -> Result<(), SyntaxError> {
    let has_header = |separator: &u8| {
        let mut top_rows = csv_rows(text, *separator).take(HEADER_ROWS);
        top_rows.any(|row| header.matches(&row))
    };
    let Some(separator) = b",;\t|".iter().copied().find(has_header) else {
        return match header.fallback {
            Some(fallback) => parse_csv(text, *fallback, each),
            None => Err(header.missing(1)),
        };
    };
    if let Some(line) = unclosed_quote(text, separator) {
        let message = "a quote that opens a cell here is never closed";
        return Err(SyntaxError::new(line, message));
    }
    parse_rows(csv_rows(text, separator), header, each)
}

fn csv_reader<R: std::io::Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

fn csv_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let records = csv_reader(text.as_bytes(), separator).into_records();
    // Flexible rows of valid UTF-8 in memory cannot fail.
    records.flatten().map(|record| csv_row(text, &record))
}

fn csv_row(text: &str, record: &csv::StringRecord) -> Row {
    let mut cells = BTreeMap::new();
    for (column, field) in record.iter().enumerate() {
        let cell = Cell::of(field);
        if !cell.text.is_empty() {
            cells.insert(column, cell);
        }
    }
    let line = record
        .position()
        .map_or(0, |position| first_line(text, position));
    Row { line, cells }
}

/// A record's position is where the one before it ended, above any blank lines.
fn first_line(text: &str, position: &csv::Position) -> usize {
    let rest = text
        .as_bytes()
        .get(position.byte() as usize..)
        .unwrap_or_default();
    position.line() as usize + rest.iter().take_while(|byte| **byte == b'\n').count()
}

/// The line of a quote that is never closed. Such a quote silently swallows the rows after it,
/// so it is found by adding a row at the end and seeing whether that is read.
fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let extended = std::io::Read::chain(text.as_bytes(), &b"\nend"[..]);
    let last = csv_reader(extended, separator)
        .into_byte_records()
        .flatten()
        .last()?;
    if last.as_slice() == b"end" {
        return None;
    }
    Some(first_line(text, last.position()?))
}

/// Calls `each` with a map for every row below the header, but for empty rows and repeated headers.
pub(super) fn parse_rows(
    mut rows: impl Iterator<Item = Row>,
    header: Header,
    each: &mut dyn FnMut(Node),
) -> Result<(), SyntaxError> {
    let Some(Row { cells: names, .. }) = rows.find(|row| header.matches(row)) else {
        return Err(header.missing(1));
    };
    for row in rows {
        // A table that was copied from a chat may end in a Markdown fence.
        if !row.cells.is_empty() && row.cells != names && row.texts() != ["```"] {
            each(row_node(row, &names, header.has_plain_cells)?);
        }
    }
    Ok(())
}

fn row_node(row: Row, names: &BTreeMap<usize, Cell>, is_plain: bool) -> Result<Node, SyntaxError> {
    let line = row.line;
    let mut entries = Vec::with_capacity(row.cells.len());
    for (column, cell) in row.cells {
        let Some(name) = names.get(&column) else {
            // pandas numbers the rows of an export in a first column that has no name.
            if is_plain && column == 0 && cell.text.parse::<u64>().is_ok() {
                continue;
            }
            let number = column + 1;
            let message =
                format!("column {number} has no header; quote a cell that holds the separator");
            return Err(SyntaxError::new(line, message));
        };
        let key = name.text.clone();
        let value = cell_node(cell, line, is_plain)
            .map_err(|cause| SyntaxError::new(line, format!("in the column `{key}`, {cause}")))?;
        entries.push(Entry { key, line, value });
    }
    Ok(Node {
        line,
        content: Content::Map(entries),
    })
}

fn cell_node(cell: Cell, line: usize, is_plain: bool) -> Result<Node, String> {
    let Cell {
        text,
        number,
        is_uncalculated,
    } = cell;
    if is_uncalculated {
        return Err(
            "a formula has no saved result: open the workbook in a spreadsheet program and save it"
                .into(),
        );
    }
    if ERROR_VALUES.contains(&text.as_str()) {
        return Err(format!(
            "`{text}` is a spreadsheet's error in place of a value: mend or clear the cell"
        ));
    }
    let inner = match number {
        Some(number) => Some(Node {
            line,
            content: Content::Bare(number),
        }),
        None if is_plain => None,
        None => structure(&text, line)?,
    };
    Ok(Node {
        line,
        content: Content::Cell(text, inner.map(Box::new)),
    })
}

/// The list or map that a cell spells in YAML or JSON, or as a list with an item a line.
fn structure(text: &str, line: usize) -> Result<Option<Node>, String> {
    let looks_like_yaml = text.starts_with(['[', '{']) || text.starts_with("- ");
    if !looks_like_yaml {
        if text.contains('\n') {
            return list_of(text.lines(), line).map(Some);
        }
        return Ok(None);
    }
    let mut document = None;
    let mut lost_text = Vec::new();
    if yaml::parse(
        text,
        TopLists::Whole,
        &mut |node| document = Some(node),
        &mut lost_text,
    )
    .is_err()
    {
        return Ok(None);
    }
    // Programs write JSON with no space after a comma, and lose nothing by it.
    if let Some(loss) = lost_text.into_iter().next()
        && !is_json(text)
    {
        // People write bullets with no thought of YAML, so each is taken as it was typed.
        if text.lines().all(is_bullet) {
            return list_of(text.lines().map(|item| &item[2..]), line).map(Some);
        }
        return Err(loss.message);
    }
    match document {
        Some(mut node) if matches!(node.content, Content::List(_) | Content::Map(_)) => {
            set_line(&mut node, line);
            Ok(Some(node))
        }
        _ => Ok(None),
    }
}

/// Whether a program wrote this as JSON. `[1,200]` is valid too, but a person may have typed it.
fn is_json(text: &str) -> bool {
    text.contains('"') && json::parse(text, TopLists::Whole, &mut |_| {}).is_ok()
}

/// Whether a line is an item of a list that is not nested.
fn is_bullet(line: &str) -> bool {
    line.strip_prefix("- ")
        .is_some_and(|item| !item.trim_start().starts_with("- "))
}

fn list_of<'a>(items: impl Iterator<Item = &'a str>, line: usize) -> Result<Node, String> {
    let items = items
        .map(Cell::of)
        .filter(|cell| !cell.text.is_empty())
        .map(|cell| cell_node(cell, line, false));
    Ok(Node {
        line,
        content: Content::List(items.collect::<Result<_, _>>()?),
    })
}

/// Puts a node and all that is in it on the line of its row.
fn set_line(node: &mut Node, line: usize) {
    node.line = line;
    match &mut node.content {
        Content::List(items) => {
            for item in items {
                set_line(item, line);
            }
        }
        Content::Map(entries) => {
            for entry in entries {
                entry.line = line;
                set_line(&mut entry.value, line);
            }
        }
        _ => {}
    }
}
