//! Tables written out in a text (CSV, TSV, Markdown), whose headers are fields.

use std::ops::Range;

use callsheet_text::is_among;
use serde_json::{Map, Value};

use super::fields::FieldMeaning;
use super::kind::{Finding, PrivateKind};
use super::rules::Rules;
use super::stated::GRAMMAR;

const SEPARATORS: [char; 4] = ['\t', '|', ',', ';'];
const LONGEST_HEADER: usize = 60;

/// What a table's header says about the rows below it.
struct Table {
    separator: char,
    columns: Vec<FieldMeaning>,
    /// Whether each row is a key and its value.
    is_upright: bool,
}

/// One row of a table. A quoted cell may take it over several lines.
struct Row {
    /// Where each cell is, without its padding and quotes.
    cells: Vec<Range<usize>>,
    /// Where the next row starts.
    next: usize,
}

pub(super) fn find(text: &str, rules: &Rules, found: &mut Vec<Finding>) {
    if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
        return;
    }
    let mut table: Option<Table> = None;
    let mut at = 0;
    let mut after_gap = false;
    while let Some(line) = text[at..].split_inclusive(['\n', '\r']).next() {
        // An empty row, or the rule below a header.
        if !line.contains(char::is_alphanumeric) {
            after_gap |= line.trim().is_empty() && !(line == "\n" && text[..at].ends_with('\r'));
            at += line.len();
            continue;
        }
        let row = table
            .as_ref()
            .and_then(|table| table.row(text, at, line, after_gap));
        let mut header = None;
        if row.is_none() || after_gap {
            header = Table::headed(line, rules);
        }
        // A row with the role `customer` in it is no header.
        if row.is_some() {
            header = header.filter(Table::has_certain_column);
        }
        match (&table, row) {
            (Some(table), Some(row)) if header.is_none() => {
                table.find_in(text, &row, rules, found);
                at = row.next;
            }
            _ => {
                table = header;
                at += line.len();
            }
        }
        after_gap = false;
    }
}

impl Table {
    /// The table that `line` is the header of, if any of it may be private.
    fn headed(line: &str, rules: &Rules) -> Option<Self> {
        let separator = SEPARATORS
            .into_iter()
            .find(|separator| line.contains(*separator))?;
        // As in "Here is the export: name,email".
        let line = match line.split_once(": ") {
            Some((lead, rest)) if !lead.contains(separator) => rest,
            _ => line,
        };
        let names: Vec<&str> = Row::at(line, 0, separator)
            .cells
            .into_iter()
            .map(|cell| &line[cell])
            .collect();
        if names.iter().any(|name| name.len() > LONGEST_HEADER)
            || remarks(&names, line, separator) > 0
        {
            return None;
        }
        let record: Map<String, Value> = names
            .iter()
            .map(|name| ((*name).to_owned(), Value::Null))
            .collect();
        let columns: Vec<FieldMeaning> = names
            .iter()
            .map(|name| FieldMeaning::of(&[name], Some(&record), rules))
            .collect();
        let is_upright = matches!(names[..], [_, second] if is_among(second, "value details"));
        let is_private = columns.iter().any(|column| {
            !matches!(
                column,
                FieldMeaning::Open | FieldMeaning::Kept | FieldMeaning::Amount
            )
        });
        (is_private || is_upright).then_some(Self {
            separator,
            columns,
            is_upright,
        })
    }

    /// Whether a column is private whatever its cells look like.
    fn has_certain_column(&self) -> bool {
        self.columns
            .iter()
            .any(|column| matches!(column, FieldMeaning::Is(_)))
    }

    /// The row that starts at `start`, unless the table has ended there.
    fn row(&self, text: &str, start: usize, line: &str, after_gap: bool) -> Option<Row> {
        let row = Row::at(text, start, self.separator);
        if !text[start..row.next].contains(self.separator) {
            return None;
        }
        let cells: Vec<&str> = row.cells.iter().map(|cell| &text[cell.clone()]).collect();
        let is_whole = cells.len() == self.columns.len();
        // One cell of a wide row may well be a remark.
        let remarks_allowed = usize::from(is_whole && cells.len() > 2);
        let is_row =
            (is_whole || !after_gap) && remarks(&cells, line, self.separator) <= remarks_allowed;
        is_row.then_some(row)
    }

    fn find_in(&self, text: &str, row: &Row, rules: &Rules, found: &mut Vec<Finding>) {
        let upright;
        let columns = match row.cells.first() {
            Some(key) if self.is_upright => {
                upright = [
                    FieldMeaning::Open,
                    FieldMeaning::of(&[&text[key.clone()]], None, rules),
                ];
                &upright[..]
            }
            _ => &self.columns[..],
        };
        let mut name_before = None;
        for (cell, field) in row.cells.iter().zip(columns) {
            let kind = field.kind(&text[cell.clone()]);
            if let Some(kind) = kind {
                found.push((cell.clone(), kind));
            }
            // Side by side, a first and a last name make a full one, which other conversations may have.
            let name = (kind == Some(PrivateKind::Name)).then_some(cell.start);
            if name.is_some()
                && let Some(start) = name_before
            {
                found.push((start..cell.end, PrivateKind::Name));
            }
            name_before = name;
        }
    }
}

/// How many cells read as prose, if the commas are spaced as in "Hello, I forgot my password".
fn remarks(cells: &[&str], line: &str, separator: char) -> usize {
    let is_grammar =
        |word: &str| is_among(word, GRAMMAR) && !is_among(word, "of no at on by to in");
    let is_spaced = ",;".contains(separator)
        && line
            .split(separator)
            .skip(1)
            .all(|rest| rest.starts_with(char::is_whitespace));
    cells
        .iter()
        .filter(|cell| is_spaced && cell.split(' ').any(is_grammar))
        .count()
}

impl Row {
    /// Splits the row at `start`. The `csv` crate does not say where a cell is, which replacing needs.
    fn at(text: &str, start: usize, separator: char) -> Self {
        let mut cells = Vec::new();
        let mut at = start;
        let indented = text[start..].trim_start_matches(' ');
        if separator == '|' && indented.starts_with('|') {
            at = text.len() - indented.len() + 1;
        }
        loop {
            let rest = &text[at..];
            let quoted = if separator == '|' {
                0
            } else {
                quoted_length(rest)
            };
            let length = rest[quoted..]
                .find([separator, '\n', '\r'])
                .map_or(rest.len(), |end| quoted + end);
            let is_padding = |c: char| c.is_whitespace() || "\"`*".contains(c);
            let cell = rest[..length].trim_start_matches(is_padding);
            let first = at + length - cell.len();
            let is_last = !rest[length..].starts_with(separator);
            if !(is_last && separator == '|' && cell.is_empty()) {
                cells.push(first..first + cell.trim_end_matches(is_padding).len());
            }
            at = text.len().min(at + length + 1);
            if is_last {
                return Self { cells, next: at };
            }
        }
    }
}

/// Up to the closing quote of a cell that starts with one, else 0. A doubled quote closes nothing.
fn quoted_length(cell: &str) -> usize {
    let mut rest = cell.trim_start_matches(' ');
    while let Some((_, after)) = rest
        .strip_prefix('"')
        .and_then(|inside| inside.split_once('"'))
    {
        rest = after;
    }
    cell.len() - rest.len()
}
