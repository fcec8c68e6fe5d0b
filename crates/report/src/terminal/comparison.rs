//! Two runs side by side, and the gate's verdict.

use callsheet_runs::compare::{Comparison, GateVerdict};
use console::style;

use super::summary::labelled;
use super::{Table, line};
use crate::comparison::{
    TABLES, cells, change_rows, difference_rows, header, headline, stability_rows,
};

const MOST_REASONS: usize = 10;

/// What differs between the runs, then the verdict with all its reasons.
pub fn comparison_opening(comparison: &Comparison) -> String {
    let mut further: Vec<String> = comparison
        .reasons
        .iter()
        .take(MOST_REASONS)
        .skip(1)
        .cloned()
        .collect();
    further.extend(
        (comparison.reasons.len() > MOST_REASONS).then(|| "and more, marked below".to_owned()),
    );
    let further: String = further
        .iter()
        .map(|reason| format!("  {}\n", line(reason, 500)))
        .collect();
    let remedy = comparison
        .remedy
        .as_ref()
        .map(|remedy| line(&remedy.message, 500) + "\n")
        .unwrap_or_default();
    format!(
        "{}{}{further}{remedy}",
        labelled(difference_rows(comparison)),
        comparison_verdict(comparison)
    )
}

pub fn comparison_verdict(comparison: &Comparison) -> String {
    let label = style(comparison.verdict.name().to_uppercase()).bold();
    let label = match comparison.verdict {
        GateVerdict::Pass => label.green(),
        GateVerdict::Inconclusive => label.yellow(),
        GateVerdict::Regressed => label.red(),
    };
    format!("{label}  {}\n", line(&headline(comparison), 500))
}

/// Every figure, and the cases that changed. `with_stability` adds what a run's summary also lists.
pub fn comparison_details(comparison: &Comparison, with_stability: bool) -> String {
    let table = |(kind, title)| {
        let mut table = Table::new(&header(title));
        comparison
            .figures
            .iter()
            .filter(|figure| figure.kind == kind)
            .for_each(|figure| table.row(cells(figure)));
        table.to_string() + "\n"
    };
    let mut rows = change_rows(comparison);
    if with_stability {
        rows.extend(stability_rows(&comparison.stability));
    }
    TABLES.map(table).concat() + &labelled(rows)
}
