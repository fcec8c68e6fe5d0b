//! A run's undecided checks, in a few lines for each.

use callsheet_runs::{Run, RunError};

use super::colours::Colours;
use crate::safe_text::line;
use crate::views::undecided::undecided_views;

/// A paragraph for each undecided check. It is empty if there is none.
pub(crate) fn undecided_excerpt(run: &Run, colours: Colours) -> Result<String, RunError> {
    let mut out = String::new();
    for view in undecided_views(run)? {
        let label = colours.style("UNDECIDED").yellow().bold();
        out += &format!("{label}  {}\n", line(&view.title, 200));
        for (index, text) in view.lines.iter().enumerate() {
            let margin = if index + 1 == view.lines.len() {
                '└'
            } else {
                '│'
            };
            out += &format!("  {margin} {}\n", line(text, 500));
        }
        out += "\n";
    }
    Ok(out)
}
