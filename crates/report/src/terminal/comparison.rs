//! Two runs side by side, and the gate's verdict.

use callsheet_runs::compare::Comparison;

use super::table::Table;
use crate::excerpts::colours::Colours;
use crate::excerpts::comparison::{verdict_line, verdict_with_reasons};
use crate::excerpts::rows::aligned_rows;
use crate::views::attacks::attack_change_tables;
use crate::views::comparison::{FIGURE_KINDS, change_rows, figure_table, figures_of_kind};
use crate::views::summary::stability_rows;

/// What differs between the runs, then the verdict with all its reasons.
pub fn comparison_opening(comparison: &Comparison) -> String {
    verdict_with_reasons(comparison, Colours::IfWanted)
}

/// The verdict with its gravest reason, on one line.
pub fn comparison_verdict(comparison: &Comparison) -> String {
    verdict_line(comparison, Colours::IfWanted)
}

/// Every figure, and the cases that changed. `with_stability` adds what a run's summary also lists.
pub fn comparison_details(comparison: &Comparison, with_stability: bool) -> String {
    let mut out = String::new();
    for kind in FIGURE_KINDS {
        let table = figure_table(kind, &figures_of_kind(comparison, kind));
        if !table.rows.is_empty() {
            out += &format!("{}\n", Table::of(table));
        }
    }
    for table in comparison.attacks.iter().flat_map(attack_change_tables) {
        out += &format!("{}\n", Table::of(table));
    }
    let mut rows = change_rows(comparison);
    if with_stability {
        rows.extend(stability_rows(&comparison.stability));
    }
    out + &aligned_rows(&rows, Colours::IfWanted)
}
