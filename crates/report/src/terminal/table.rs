//! Aligned columns: the first to the left, figures to the right.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str, style};

use crate::safe_text::line;
use crate::views::layout::TableView;

const MAX_CELL_CHARS: usize = 60;

/// A table for the terminal. Its cells are made safe and shortened as they are added.
pub struct Table {
    /// The header, and then the other rows.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&str]) -> Self {
        let mut table = Self { rows: Vec::new() };
        table.row(header);
        table
    }

    pub(super) fn of(view: TableView) -> Self {
        let mut table = Self::new(&view.header);
        for row in view.rows {
            table.row(row);
        }
        table
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells = cells
            .into_iter()
            .map(|cell| line(cell.as_ref(), MAX_CELL_CHARS));
        self.rows.push(cells.collect());
    }

    fn column_widths(&self) -> Vec<usize> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut widths = vec![0; columns];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = measure_text_width(cell).max(*width);
            }
        }
        widths
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.column_widths();
        for (number, row) in self.rows.iter().enumerate() {
            let mut cells = Vec::new();
            for (column, cell) in row.iter().enumerate() {
                let alignment = if column == 0 {
                    Alignment::Left
                } else {
                    Alignment::Right
                };
                cells.push(pad_str(cell, widths[column], alignment, None));
            }
            let text = cells.join("  ");
            let text = style(text.trim_end());
            writeln!(f, "{}", if number == 0 { text.bold() } else { text })?;
        }
        Ok(())
    }
}
