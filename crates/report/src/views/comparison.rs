//! What is shown of a comparison.

use std::collections::HashMap;

use callsheet_files::prose::listed;
use callsheet_runs::compare::{Comparison, Cost, Figure, FigureKind, Finding};
use serde::Serialize;

use super::causes::changed_cause_rows;
use super::cost::cost_change_row;
use super::layout::{LabelledRow, TableView};
use super::summary::describe_selection;
use crate::figures::{count, percent, seconds, thousands};

/// The kinds of figure, in the order of their tables.
pub(crate) const FIGURE_KINDS: [FigureKind; 6] = [
    FigureKind::Overall,
    FigureKind::Added,
    FigureKind::OtherWorld,
    FigureKind::Changed,
    FigureKind::Category,
    FigureKind::Dimension,
];

pub(crate) fn figures_of_kind(comparison: &Comparison, kind: FigureKind) -> Vec<&Figure> {
    let figures = comparison.figures.iter().chain(&comparison.uncompared);
    figures.filter(|figure| figure.kind == kind).collect()
}

/// A table of some figures of one kind.
pub(crate) fn figure_table(kind: FigureKind, figures: &[&Figure]) -> TableView {
    let title = match kind {
        FigureKind::Overall => "Overall",
        FigureKind::Category => "Category",
        FigureKind::Dimension => "Dimension",
        FigureKind::Added => "Added cases",
        FigureKind::OtherWorld => "In another world",
        FigureKind::Changed => "Edited cases",
    };
    let mut table = TableView::new(&[
        title,
        "Cases",
        "Previous",
        "Current",
        "Change",
        "95% interval",
        "Drop",
    ]);
    for figure in figures {
        let interval = match figure.interval {
            Some([low, high]) => format!("{} to {}", points(low), points(high)),
            None => String::new(),
        };
        let mut drop = finding(figure).to_owned();
        if let Some(rate) = figure.with_further_trials {
            drop = format!("{drop} ({} with further trials)", percent(rate));
        }
        table.rows.push(vec![
            figure.name.clone(),
            thousands(figure.cases as u64),
            percent(figure.previous),
            percent(figure.current),
            points(figure.current - figure.previous),
            interval,
            drop.trim_start().to_owned(),
        ]);
    }
    table
}

/// What the gate makes of a figure's drop.
pub(crate) fn finding(figure: &Figure) -> &'static str {
    match figure.finding {
        Finding::NoDrop => "",
        Finding::WithinTolerance => "within tolerance",
        Finding::WithinChance => "within chance",
        Finding::HiddenByErrors => "errors could hide one",
        Finding::Unsettled | Finding::Collapsed => "inconclusive",
        Finding::Regressed => "REGRESSED",
    }
}

/// A change of a rate, in percentage points with a sign.
fn points(change: f64) -> String {
    if change.abs() < 1e-9 {
        "0.0".to_owned()
    } else {
        format!("{:+.1}", change * 100.0)
    }
}

/// What differs in the test: its versions, and the cases that were left out.
pub(crate) fn test_differences(comparison: &Comparison) -> String {
    let mut differences = version_differences(comparison, true);
    if comparison.replayed {
        differences.push("the baseline was replayed and scored again".to_owned());
    }
    for cases in not_compared(comparison) {
        differences.push(format!("not paired, {cases}"));
    }
    same_or_differs(&differences)
}

/// The cases that were not compared, grouped by the reason.
pub(crate) fn not_compared(comparison: &Comparison) -> Vec<String> {
    let mut groups = comparison.left_out.describe("cases");
    if !comparison.other_world.is_empty() {
        let ids = listed(&comparison.other_world, ", ");
        groups.push(format!("cases whose calls get other results now: {ids}"));
    }
    groups
}

/// The word for the verdict, in lower case. What the baseline has too is not called a fall.
pub(crate) fn verdict_label(comparison: &Comparison) -> String {
    if comparison.blocked {
        "blocked".to_owned()
    } else {
        comparison.verdict.to_string()
    }
}

/// What differs in the agent. It is shown apart, so that it is never taken for a change of the
/// test.
pub(crate) fn agent_differences(comparison: &Comparison) -> String {
    same_or_differs(&version_differences(comparison, false))
}

fn version_differences(comparison: &Comparison, of_test: bool) -> Vec<String> {
    let mut differences = Vec::new();
    for change in &comparison.versions {
        if change.of_test == of_test {
            let previous = change.previous.as_deref().unwrap_or("none");
            let current = change.current.as_deref().unwrap_or("none");
            differences.push(format!("{} {previous} → {current}", change.name));
        }
    }
    differences
}

fn same_or_differs(differences: &[String]) -> String {
    if differences.is_empty() {
        "the same".to_owned()
    } else {
        format!("differs: {}", differences.join("; "))
    }
}

/// The verdict's gravest reason, or how the pass rate went if it has none.
pub(crate) fn headline(comparison: &Comparison) -> String {
    if let Some(reason) = comparison.reasons.first() {
        return reason.clone();
    }
    let whole = percent(comparison.pass_rate);
    let Some(overall) = comparison.figures.first().filter(|figure| figure.cases > 0) else {
        return format!("no regression; the pass rate is {whole}");
    };
    let (previous, current) = (percent(overall.previous), percent(overall.current));
    let mut text = if current == whole {
        format!("no regression; the pass rate went from {previous} to {current}")
    } else {
        format!(
            "no regression; the pass rate is {whole}, and went from {previous} to {current} in the {}",
            count(overall.cases, "compared case")
        )
    };
    if let Some(rate) = overall.with_further_trials {
        text += &format!(" ({} with further trials)", percent(rate));
    }
    if let Some(selection) = &comparison.selection {
        text += &format!("; {}", describe_selection(selection));
    }
    text
}

/// The [`headline`] and then the further reasons. There is always at least one.
pub(crate) fn reasons(comparison: &Comparison) -> Vec<String> {
    if comparison.reasons.is_empty() {
        vec![headline(comparison)]
    } else {
        comparison.reasons.clone()
    }
}

/// The causes and the cases that changed, and the change in cost.
pub(crate) fn change_rows(comparison: &Comparison) -> Vec<LabelledRow> {
    let mut rows = changed_cause_rows(comparison);
    for (label, ids) in [
        ("Newly failing", &comparison.newly_failing),
        ("Newly passing", &comparison.newly_passing),
    ] {
        if !ids.is_empty() {
            rows.push(LabelledRow::new(label, listed(ids, ", ")));
        }
    }
    let mut allowed = Vec::new();
    for case in &comparison.broken_cases {
        if case.finding == Finding::WithinTolerance && case.dimension.is_none() {
            allowed.push(&case.id);
        }
    }
    allowed.dedup();
    if !allowed.is_empty() {
        rows.push(LabelledRow::new(
            "Broken, but allowed",
            listed(allowed, ", "),
        ));
    }
    let tokens = |tokens: f64| thousands(tokens.round() as u64);
    if let Some(change) = cost_change(comparison.tokens, tokens) {
        rows.push(LabelledRow::new("Tokens a trial", change));
    }
    rows.extend(comparison.cost.as_ref().map(cost_change_row));
    if let Some(change) = cost_change(comparison.seconds, seconds) {
        rows.push(LabelledRow::new("Time a trial", change));
    }
    rows
}

/// `120 → 150 (+25%)`, or `None` if neither run spent anything.
fn cost_change(cost: Option<Cost>, write: fn(f64) -> String) -> Option<String> {
    let Cost { previous, current } = cost.filter(|cost| cost.previous + cost.current > 0.0)?;
    let mut text = format!("{} → {}", write(previous), write(current));
    if previous > 0.0 {
        text += &format!(" ({:+.0}%)", (current / previous - 1.0) * 100.0);
    }
    Some(text)
}

/// Which way a case has gone since the baseline.
#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Direction {
    NewlyFailing,
    NewlyPassing,
}

/// The cases that are newly failing or passing, by id. With no comparison there are none.
pub(crate) fn directions(comparison: Option<&Comparison>) -> HashMap<&String, Direction> {
    let mut directions = HashMap::new();
    if let Some(comparison) = comparison {
        for id in &comparison.newly_failing {
            directions.insert(id, Direction::NewlyFailing);
        }
        for id in &comparison.newly_passing {
            directions.insert(id, Direction::NewlyPassing);
        }
    }
    directions
}
