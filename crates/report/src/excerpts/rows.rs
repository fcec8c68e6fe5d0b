//! Labelled rows, with their texts under each other.

use super::colours::Colours;
use crate::safe_text::line;
use crate::views::layout::LabelledRow;

pub(crate) fn aligned_rows(rows: &[LabelledRow], colours: Colours) -> String {
    let width = rows.iter().map(|row| row.label.len()).max().unwrap_or(0);
    let mut out = String::new();
    for LabelledRow { label, text } in rows {
        let label = colours.style(format!("{label:<width$}")).bold();
        out += &format!("{label}  {}\n", line(text, 500));
    }
    out
}
