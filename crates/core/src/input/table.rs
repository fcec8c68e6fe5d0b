//! CSV and Excel rows to nodes: a map for each row below the header.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::item::Source;
use super::node::{Entry, Kind, Node};
use super::{Item, Problem, Problems, Syntax, same_name, yaml};

/// How far down a header is looked for.
const HEADER_ROWS: usize = 50;

struct Row {
    line: usize,
    cells: Vec<String>,
}

pub(super) fn parse_csv(text: &str, key_column: &str, each: &mut dyn FnMut(Node)) -> Result<(), Syntax> {
    let has_header =
        |separator: &u8| csv_rows(text, *separator).take(HEADER_ROWS).any(|row| row.is_header(key_column));
    let separator = b",;\t|".iter().copied().find(has_header).ok_or_else(|| no_header(key_column))?;
    if let Some(line) = unclosed_quote(text, separator) {
        return Err(Syntax { line, message: "a quote that opens a cell here is never closed".into() });
    }
    parse_rows(csv_rows(text, separator), key_column, each)
}

fn csv_reader<R: std::io::Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn csv_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    // Flexible rows of valid UTF-8 in memory cannot fail.
    csv_reader(text.as_bytes(), separator).into_records().flatten().map(|record| Row {
        line: record.position().map_or(0, |position| first_line(text, position)),
        cells: record.iter().map(str::to_owned).collect(),
    })
}

/// A record's position is where the one before it ended, above any blank lines.
fn first_line(text: &str, position: &csv::Position) -> usize {
    let rest = text.as_bytes().get(position.byte() as usize..).unwrap_or_default();
    position.line() as usize + rest.iter().take_while(|byte| **byte == b'\n').count()
}

/// An unclosed quote silently swallows the rows after it, and so also a row that is added at the end.
fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let extended = std::io::Read::chain(text.as_bytes(), &b"\nend"[..]);
    let last = csv_reader(extended, separator).into_byte_records().flatten().last()?;
    last.position().filter(|_| last.as_slice() != b"end").map(|position| first_line(text, position))
}

/// Reads each sheet that has a header; the others are notes.
pub(super) fn read_workbook(
    bytes: Vec<u8>,
    name: &str,
    key_column: &str,
    read: &mut dyn FnMut(Item),
) -> Result<Problems, Problem> {
    let unreadable = |error| Problem::in_file(name, format!("cannot read it as an Excel workbook: {error}"));
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut problems, mut found) = (Problems::default(), false);
    for sheet in workbook.sheet_names() {
        let rows = match sheet_rows(&mut workbook, &sheet) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            rows => rows.map_err(unreadable)?,
        };
        if rows.iter().take(HEADER_ROWS).any(|row| row.is_header(key_column)) {
            found = true;
            let source = Source::new(&format!("{name}[{sheet}]"), "");
            let parsed = parse_rows(rows.into_iter(), key_column, &mut |node| read(source.item(&node)));
            problems.extend(source.finish(parsed));
        }
    }
    if found { Ok(problems) } else { Err(Problem::in_file(name, no_header(key_column).message)) }
}

/// Cell by cell, since one stray cell far down would make a dense range enormous.
fn sheet_rows(workbook: &mut Xlsx<Cursor<Vec<u8>>>, sheet: &str) -> Result<Vec<Row>, XlsxError> {
    const EXCEL_COLUMNS: u32 = 16_384;
    let mut rows: Vec<Row> = Vec::new();
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell()? {
        let ((row, column), text) = (cell.get_position(), cell_text(cell.get_value()));
        if text.is_empty() || column >= EXCEL_COLUMNS {
            continue;
        }
        let line = row as usize + 1;
        if rows.last().is_none_or(|last| last.line != line) {
            rows.push(Row { line, cells: Vec::new() });
        }
        if let Some(Row { cells, .. }) = rows.last_mut() {
            cells.resize(cells.len().max(column as usize), String::new());
            cells.push(text);
        }
    }
    Ok(rows)
}

fn cell_text(cell: &DataRef) -> String {
    match cell {
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (_, _, _, hour, minute, _, _) if time.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        // Excel shows 15 digits: the rest is a formula's rounding error.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        _ => calamine::Data::from(cell.clone()).to_string().replace("\r\n", "\n"),
    }
}

impl Row {
    fn is_header(&self, key_column: &str) -> bool {
        let named = self.cells.iter().filter(|cell| !cell.trim().is_empty());
        named.clone().count() > 1 && named.into_iter().any(|cell| same_name(cell, key_column))
    }
}

fn no_header(key_column: &str) -> Syntax {
    Syntax { line: 1, message: format!("no header row: one of the columns must be named `{key_column}`") }
}

fn parse_rows(
    mut rows: impl Iterator<Item = Row>,
    key_column: &str,
    each: &mut dyn FnMut(Node),
) -> Result<(), Syntax> {
    let header = rows.find(|row| row.is_header(key_column)).ok_or_else(|| no_header(key_column))?;
    for Row { line, cells } in rows.filter(|row| row.cells != header.cells) {
        let mut entries = Vec::new();
        for (column, text) in
            cells.iter().map(|cell| cell.trim()).enumerate().filter(|(_, text)| !text.is_empty())
        {
            let Some(key) = header.cells.get(column).map(|key| key.trim()).filter(|key| !key.is_empty())
            else {
                let message =
                    format!("column {} has no header; quote a cell that holds the separator", column + 1);
                return Err(Syntax { line, message });
            };
            entries.push(Entry { key: key.to_owned(), line, value: cell(text, line) });
        }
        if !entries.is_empty() {
            each(Node { line, kind: Kind::Map(entries) });
        }
    }
    Ok(())
}

/// A cell spells a structure in YAML or JSON, or a list with an item a line.
fn cell(text: &str, line: usize) -> Node {
    let mut structure = None;
    if text.starts_with(['[', '{']) || text.starts_with("- ") {
        if yaml::parse(text, &mut |node| structure = Some(node)).is_err() {
            structure = None;
        }
        structure.iter_mut().for_each(|node| move_to(node, line));
    } else if text.contains('\n') {
        let items = text.lines().map(str::trim).filter(|item| !item.is_empty()).map(|item| cell(item, line));
        structure = Some(Node { line, kind: Kind::List(items.collect()) });
    }
    Node { line, kind: Kind::Cell(text.to_owned(), structure.map(Box::new)) }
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
