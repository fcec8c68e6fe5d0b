//! A run's figures.

use callsheet_runs::{Standing, Summary};
use console::style;

use super::table::Table;
use crate::excerpts::colours::Colours;
use crate::excerpts::rows::aligned_rows;
use crate::views::attacks::attack_tables;
use crate::views::summary::{
    dimension_table, family_table, group_table, standing_label, standing_reason, total_rows,
};

const MOST_FAMILIES: usize = 30;

/// A run's tables of pass rates, and then its totals.
pub fn summary(summary: &Summary) -> String {
    let mut parts = vec![Table::of(group_table("Category", &summary.categories)).to_string()];
    if !summary.features.is_empty() && summary.features != summary.categories {
        parts.push(Table::of(group_table("Feature", &summary.features)).to_string());
    }
    if !summary.parents.is_empty() {
        parts.push(worst_families(summary));
    }
    parts.push(Table::of(dimension_table(summary)).to_string());
    for table in summary.attacks.iter().flat_map(attack_tables) {
        parts.push(Table::of(table).to_string());
    }
    parts.push(totals(summary));
    parts.join("\n")
}

fn worst_families(summary: &Summary) -> String {
    let mut table = family_table(summary);
    let more = table.rows.len().saturating_sub(MOST_FAMILIES);
    table.rows.truncate(MOST_FAMILIES);
    let mut out = Table::of(table).to_string();
    if more > 0 {
        out += &format!("and {more} more, none of them worse\n");
    }
    out
}

/// What was run, how it went as a whole, and what it cost.
pub fn totals(summary: &Summary) -> String {
    aligned_rows(&total_rows(summary), Colours::IfWanted)
}

/// The gate's verdict on a run with no baseline, and why.
pub fn standing(summary: &Summary) -> String {
    let label = style(standing_label(summary.standing).to_uppercase());
    let label = match summary.standing {
        Standing::Pass => label.green(),
        Standing::Fail => label.red(),
        Standing::Undecided => label.yellow(),
    };
    format!("{}  {}\n", label.bold(), standing_reason(summary))
}
