//! Excel sheets to rows, with each cell as the sheet shows it.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::item::Item;
use super::problem::{Problem, Problems};
use super::source::Source;
use super::table::{Cell, HEADER_ROWS, Header, Row, parse_rows};

/// The most that a workbook may unpack to, and the most that its cells may hold.
const MAX_UNPACKED_BYTES: usize = 200 << 20;
/// The bytes that a cell counts as, beside its text.
const CELL_COST: usize = 16;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;
/// The cells of a sheet that are not blank, by row and then column, both from 0.
type Grid = BTreeMap<u32, BTreeMap<usize, Cell>>;
type WorkbookError = Box<dyn Error>;

/// Reads each sheet that has a header; the others are notes.
pub(super) fn read(
    bytes: &[u8],
    name: &str,
    header: Header,
    read: &mut dyn FnMut(Item),
) -> Result<Problems, Problem> {
    let unreadable = |error: WorkbookError| {
        Problem::in_file(
            name,
            format!("cannot read it as an Excel workbook: {error}"),
        )
    };
    let mut workbook = open(bytes).map_err(unreadable)?;
    let mut problems = Problems::default();
    let mut has_records = false;
    let mut budget = ByteBudget(MAX_UNPACKED_BYTES);
    for sheet in workbook.sheet_names() {
        let rows = sheet_rows(&mut workbook, &sheet, &mut budget).map_err(unreadable)?;
        let top = || rows.iter().take(HEADER_ROWS);
        let is_meant = |row: &&Row| (header.is_meant)(&row.texts());
        let source = Source::new(&format!("{name}[{sheet}]"), "");
        let parsed = if top().any(|row| header.matches(row)) {
            parse_rows(rows.into_iter(), header, &mut |node| {
                read(Item::new(&source, &node))
            })
        } else if let Some(row) = top().find(is_meant) {
            Err(header.missing(row.line))
        } else {
            continue;
        };
        has_records = true;
        problems.extend(source.finish(parsed));
    }
    match header.fallback {
        _ if has_records => Ok(problems),
        Some(fallback) => self::read(bytes, name, *fallback, read),
        None => Err(Problem::in_file(name, header.missing(1).message)),
    }
}

/// How many more bytes may be made.
struct ByteBudget(usize);

impl ByteBudget {
    fn spend(&mut self, bytes: usize) -> Result<(), WorkbookError> {
        let too_large = || {
            format!(
                "it unpacks to more than the limit of {} MB",
                MAX_UNPACKED_BYTES >> 20
            )
        };
        self.0 = self.0.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

/// Opens a workbook, unless it would unpack to more than the limit.
fn open(bytes: &[u8]) -> Result<Workbook<'_>, WorkbookError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut budget = ByteBudget(MAX_UNPACKED_BYTES);
    for index in 0..archive.len() {
        // The zip reader holds each part to the size that it states.
        budget.spend(usize::try_from(archive.by_index_raw(index)?.size())?)?;
    }
    Ok(Xlsx::new(Cursor::new(bytes))?)
}

/// Reads a sheet cell by cell, since one stray cell far down would make a dense range enormous.
fn sheet_rows(
    workbook: &mut Workbook,
    sheet: &str,
    budget: &mut ByteBudget,
) -> Result<Vec<Row>, WorkbookError> {
    let mut rows = Grid::new();
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        cells => cells?,
    };
    let mut has_empty_cells = false;
    while let Some((found, style)) = cells.next_cell_with_style_id()? {
        let format = cells
            .styles()
            .get(style)
            .and_then(|style| style.number_format.as_ref());
        let cell = shown(
            found.get_value(),
            format.map_or("", |format| &format.format_code),
        );
        has_empty_cells |= *found.get_value() == DataRef::Empty;
        if !cell.text.is_empty() {
            budget.spend(CELL_COST + cell.text.len())?;
            let (row, column) = found.get_position();
            rows.entry(row).or_default().insert(column as usize, cell);
        }
    }
    drop(cells);

    if has_empty_cells {
        mark_uncalculated_formulas(workbook, sheet, &mut rows)?;
    }
    fill_merged_cells(workbook, sheet, &mut rows, budget)?;
    let numbered = rows.into_iter().map(|(row, cells)| Row {
        line: row as usize + 1,
        cells,
    });
    Ok(numbered.collect())
}

/// A formula that no spreadsheet program has calculated would otherwise pass for an empty cell.
fn mark_uncalculated_formulas(
    workbook: &mut Workbook,
    sheet: &str,
    rows: &mut Grid,
) -> Result<(), WorkbookError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            let uncalculated = Cell {
                is_uncalculated: true,
                ..Cell::default()
            };
            rows.entry(cell.pos.0)
                .or_default()
                .insert(cell.pos.1 as usize, uncalculated);
        }
    }
    Ok(())
}

/// A cell that is merged downwards belongs to each of its rows.
fn fill_merged_cells(
    workbook: &mut Workbook,
    sheet: &str,
    rows: &mut Grid,
    budget: &mut ByteBudget,
) -> Result<(), WorkbookError> {
    for merged in workbook.merge_cells_by_sheet_name(sheet)? {
        let (top, column) = (merged.start.0, merged.start.1 as usize);
        let Some(cell) = rows.get(&top).and_then(|cells| cells.get(&column)).cloned() else {
            continue;
        };
        for (_, cells) in rows.range_mut(top..=merged.end.0.max(top)).skip(1) {
            budget.spend(CELL_COST + cell.text.len())?;
            cells.insert(column, cell.clone());
        }
    }
    Ok(())
}

/// A cell as the sheet shows it. Dates are the exception: they become ISO dates, since how they
/// are shown depends on the reader's country.
fn shown(value: &DataRef, format: &str) -> Cell {
    Cell::of(&match value {
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (_, _, _, hour, minute, _, _) if time.as_f64() < 1.0 => {
                format!("{hour:02}:{minute:02}")
            }
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Float(number) => return shown_number(*number, format),
        _ => calamine::Data::from(value.clone())
            .to_string()
            .replace("\r\n", "\n"),
    })
}

fn shown_number(number: f64, format: &str) -> Cell {
    // Excel shows 15 digits: the rest is a formula's rounding error.
    let plain = format!("{number:.14e}")
        .parse()
        .unwrap_or(number)
        .to_string();
    let is_styled = format.contains(['0', '#', '?']) && !format.contains("E+");
    let styled = is_styled
        .then(|| ssfmt::format_default(number, format).ok())
        .flatten();
    let Some(text) = styled.filter(|text| text.contains(|c: char| c.is_ascii_digit())) else {
        return Cell::of(&plain);
    };
    // "007" and "555-0134" are ids, and no quantities.
    let is_id = !text.starts_with('-')
        && text
            .trim()
            .chars()
            .all(|c| c.is_ascii_digit() || "-() ".contains(c))
        && number >= 0.0
        && number.fract() == 0.0;
    Cell {
        number: (!is_id).then_some(plain),
        ..Cell::of(&text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
