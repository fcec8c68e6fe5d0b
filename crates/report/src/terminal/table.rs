//! Aligned columns: the first to the left, figures to the right.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str, style};

const MAX_CELL_CHARS: usize = 60;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(header: &[&str]) -> Self {
        let mut table = Self(Vec::new());
        table.row(header);
        table
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.0.push(
            cells
                .into_iter()
                .map(|cell| super::line(cell.as_ref(), MAX_CELL_CHARS))
                .collect(),
        );
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column| {
            self.0
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &String| measure_text_width(cell))
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for (number, row) in self.0.iter().enumerate() {
            let align = |column| {
                if column == 0 {
                    Alignment::Left
                } else {
                    Alignment::Right
                }
            };
            let cells: Vec<_> = row
                .iter()
                .enumerate()
                .map(|(column, cell)| pad_str(cell, widths[column], align(column), None))
                .collect();
            let text = cells.join("  ");
            let text = style(text.trim_end());
            writeln!(f, "{}", if number == 0 { text.bold() } else { text })?;
        }
        Ok(())
    }
}
