//! What is shown of money.

use callsheet_files::prose::{dollars, listed, percent};
use callsheet_runs::RunCost;
use callsheet_runs::compare::CostChange;

use super::layout::LabelledRow;

/// An amount, or the word for one that is not known.
pub(crate) fn amount(value: Option<f64>) -> String {
    value.map_or("unknown".to_owned(), dollars)
}

/// A run's total, or as much of it as is known.
pub(crate) fn total_cost(cost: &RunCost) -> String {
    match cost.total {
        None if cost.at_least > 0.0 => format!("at least {}", dollars(cost.at_least)),
        total => amount(total),
    }
}

/// A run's total and each role's part of it, and why any is unknown. A run with no price has no row.
pub(crate) fn cost_rows(cost: &RunCost) -> Vec<LabelledRow> {
    if !cost.is_priced {
        return Vec::new();
    }
    let mut parts = vec![format!("agent {}", amount(cost.agent))];
    for (role, value) in [("judge", cost.judge), ("simulator", cost.simulator)] {
        if value != Some(0.0) {
            parts.push(format!("{role} {}", amount(value)));
        }
    }
    let mut text = format!("{} ({})", total_cost(cost), parts.join(", "));
    if let Some(paid) = cost.paid.filter(|paid| Some(*paid) != cost.total) {
        text += &format!(". This run paid {}, and reused the rest", dollars(paid));
    }
    let mut rows = vec![LabelledRow::new("Cost", text)];
    if !cost.unknown.is_empty() {
        rows.push(LabelledRow::new(
            "Unknown cost",
            listed(&cost.unknown, "; "),
        ));
    }
    rows
}

/// The agent's dollars a trial in the baseline and in the run.
pub(crate) fn cost_change_row(change: &CostChange) -> LabelledRow {
    let mut text = format!("{} → {}", amount(change.previous), amount(change.current));
    let mut remarks = Vec::new();
    if let Some((previous, current)) = change.previous.zip(change.current)
        && previous > 0.0
    {
        remarks.push(format!("{:+.0}%", (current / previous - 1.0) * 100.0));
    }
    if let Some(tolerance) = change.tolerance {
        remarks.push(format!("{} is allowed", percent(tolerance)));
    }
    remarks.extend(change.unknown.clone());
    if !remarks.is_empty() {
        text += &format!(" ({})", remarks.join("; "));
    }
    if let Some(own) = change.previous_as_priced {
        text += &format!(
            ", at this run's prices. At its own, the baseline cost {}",
            dollars(own)
        );
    }
    LabelledRow::new("Cost a trial", text)
}
