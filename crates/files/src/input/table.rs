//! CSV and Excel rows to nodes: a map for each row below the header.

use std::collections::BTreeMap;

use super::node::{Entry, Kind, Node};
use super::{Key, Shape, Syntax, json, yaml};

/// How far down a header is looked for.
pub(super) const HEADER_ROWS: usize = 50;
/// What a spreadsheet shows, and exports, in place of a value.
const ERROR_VALUES: [&str; 9] = [
    "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
];

/// How a table's header is told from the rows above it, and a sheet of records from one of notes.
#[derive(Clone, Copy)]
pub struct Header {
    /// The column that it must have.
    pub key: Key,
    /// Whether a row that lacks the key was meant as a header all the same.
    pub is_meant: fn(&[&str]) -> bool,
}

impl From<&'static str> for Header {
    fn from(key: &'static str) -> Self {
        Self {
            key: Key::new(key, Shape::Text),
            is_meant: |_| false,
        }
    }
}

impl Header {
    pub(super) fn is(self, row: &Row) -> bool {
        row.cells.len() > 1
            && row
                .cells
                .values()
                .any(|cell| self.key.is_spelled(&cell.text))
    }

    pub(super) fn missing(self, line: usize) -> Syntax {
        let key = self.key.name;
        Syntax {
            line,
            message: format!("no header row: one of the columns must be named `{key}`"),
        }
    }
}

pub(super) struct Row {
    pub line: usize,
    /// Those that are not blank, by column.
    pub cells: BTreeMap<usize, Cell>,
}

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

pub(super) fn parse_csv(
    text: &str,
    header: Header,
    each: &mut dyn FnMut(Node),
) -> Result<(), Syntax> {
    let has_header = |separator: &u8| {
        csv_rows(text, *separator)
            .take(HEADER_ROWS)
            .any(|row| header.is(&row))
    };
    let separator = b",;\t|"
        .iter()
        .copied()
        .find(has_header)
        .ok_or_else(|| header.missing(1))?;
    if let Some(line) = unclosed_quote(text, separator) {
        return Err(Syntax {
            line,
            message: "a quote that opens a cell here is never closed".into(),
        });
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
    // Flexible rows of valid UTF-8 in memory cannot fail.
    csv_reader(text.as_bytes(), separator)
        .into_records()
        .flatten()
        .map(|record| Row {
            line: record
                .position()
                .map_or(0, |position| first_line(text, position)),
            cells: record
                .iter()
                .map(Cell::of)
                .enumerate()
                .filter(|(_, cell)| !cell.text.is_empty())
                .collect(),
        })
}

/// A record's position is where the one before it ended, above any blank lines.
fn first_line(text: &str, position: &csv::Position) -> usize {
    let rest = text
        .as_bytes()
        .get(position.byte() as usize..)
        .unwrap_or_default();
    position.line() as usize + rest.iter().take_while(|byte| **byte == b'\n').count()
}

/// An unclosed quote silently swallows the rows after it, and so also a row that is added at the end.
fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let extended = std::io::Read::chain(text.as_bytes(), &b"\nend"[..]);
    let last = csv_reader(extended, separator)
        .into_byte_records()
        .flatten()
        .last()?;
    last.position()
        .filter(|_| last.as_slice() != b"end")
        .map(|position| first_line(text, position))
}

pub(super) fn parse_rows(
    mut rows: impl Iterator<Item = Row>,
    header: Header,
    each: &mut dyn FnMut(Node),
) -> Result<(), Syntax> {
    let names = rows
        .find(|row| header.is(row))
        .ok_or_else(|| header.missing(1))?
        .cells;
    for Row { line, cells } in rows.filter(|row| row.cells != names && !row.cells.is_empty()) {
        let entry = |(column, cell): (usize, Cell)| {
            let fail = |message| Syntax { line, message };
            let no_name = || {
                fail(format!(
                    "column {} has no header; quote a cell that holds the separator",
                    column + 1
                ))
            };
            let key = names.get(&column).ok_or_else(no_name)?.text.clone();
            let value = cell_node(cell, line)
                .map_err(|cause| fail(format!("in the column `{key}`, {cause}")))?;
            Ok(Entry { key, line, value })
        };
        each(Node {
            line,
            kind: Kind::Map(cells.into_iter().map(entry).collect::<Result<_, _>>()?),
        });
    }
    Ok(())
}

fn cell_node(
    Cell {
        text,
        number,
        is_uncalculated,
    }: Cell,
    line: usize,
) -> Result<Node, String> {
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
            kind: Kind::Bare(number),
        }),
        None => structure(&text, line)?,
    };
    Ok(Node {
        line,
        kind: Kind::Cell(text, inner.map(Box::new)),
    })
}

/// A cell spells a structure in YAML or JSON, or a list with an item a line.
fn structure(text: &str, line: usize) -> Result<Option<Node>, String> {
    if !text.starts_with(['[', '{']) && !text.starts_with("- ") {
        return text
            .contains('\n')
            .then(|| list_of(text.lines(), line))
            .transpose();
    }
    let (mut found, mut slips) = (None, Vec::new());
    if yaml::parse(text, &mut |node| found = Some(node), &mut slips).is_err() {
        return Ok(None);
    }
    match slips.into_iter().next() {
        None => {}
        // Programs write JSON with no spaces, and people write bullets with no thought of comments.
        Some(_) if text.contains('"') && json::parse(text, &mut |_| {}).is_ok() => {}
        Some(_)
            if text.lines().all(|item| {
                item.starts_with("- ") && !item[2..].trim_start().starts_with("- ")
            }) =>
        {
            return list_of(text.lines().map(|item| &item[2..]), line).map(Some);
        }
        Some(slip) => return Err(slip.message),
    }
    found.iter_mut().for_each(|node| move_to(node, line));
    Ok(found.filter(|node| matches!(node.kind, Kind::List(_) | Kind::Map(_))))
}

fn list_of<'a>(items: impl Iterator<Item = &'a str>, line: usize) -> Result<Node, String> {
    let items = items
        .map(Cell::of)
        .filter(|cell| !cell.text.is_empty())
        .map(|cell| cell_node(cell, line));
    Ok(Node {
        line,
        kind: Kind::List(items.collect::<Result<_, _>>()?),
    })
}

fn move_to(node: &mut Node, line: usize) {
    node.line = line;
    match &mut node.kind {
        Kind::List(items) => items.iter_mut().for_each(|item| move_to(item, line)),
        Kind::Map(entries) => entries.iter_mut().for_each(|entry| {
            entry.line = line;
            move_to(&mut entry.value, line);
        }),
        _ => {}
    }
}
