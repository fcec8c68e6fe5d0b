//! A run as a table for a spreadsheet, a row a trial.

use std::io;

use callsheet_core::dimension::Dimension;
use callsheet_core::trace::Step;
use callsheet_core::verdict::Status;
use callsheet_files::json::shortened;
use callsheet_runs::compare::Comparison;
use callsheet_runs::{CaseEntry, Run, Trial, TrialKey};

use crate::safe_text::plain;
use crate::views::comparison::directions;

const COLUMNS: [&str; 16] = [
    "case",
    "parent",
    "category",
    "feature",
    "tags",
    "variation",
    "repeat",
    "status",
    "score",
    "critical",
    "calls",
    "input_tokens",
    "output_tokens",
    "seconds",
    "violations",
    "reply",
];

/// Excel's cells hold 32,767 characters, and an escape may lengthen the text.
const MOST_CHARS: usize = 5_000;

/// A row for every planned trial. With a comparison, a last column marks the cases that are
/// newly failing or passing.
pub fn csv(run: &Run, comparison: Option<&Comparison>) -> io::Result<String> {
    let mut header = COLUMNS.to_vec();
    header.extend(Dimension::ALL.map(Dimension::name));
    let trial_columns = header.len();
    let prices = &run.manifest.prices;
    if !prices.is_empty() {
        header.push("dollars");
    }
    if comparison.is_some() {
        header.push("change");
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header)?;

    let directions = directions(comparison);
    // The outcomes are in the order of the plan, less those that have not run.
    let mut trials = run.shown_trials(&run.outcomes).map_err(io::Error::other)?;
    for key in run.manifest.plan() {
        let case = &run.manifest.cases[key.case];
        let mut row = case_cells(case, key);
        if run.outcome(key).is_some()
            && let Some(trial) = trials.next()
        {
            row.extend(trial_cells(&trial.map_err(io::Error::other)?));
        } else {
            row.push("not_run".to_owned());
        }
        row.resize(trial_columns, String::new());
        if !prices.is_empty() {
            let cost = run
                .outcome(key)
                .and_then(|trial| trial.agent_cost(prices).known());
            row.push(cost.map(|cost| cost.to_string()).unwrap_or_default());
        }
        if comparison.is_some() {
            let direction = directions.get(&case.id);
            row.push(direction.map(ToString::to_string).unwrap_or_default());
        }
        table.write_record(row)?;
    }
    String::from_utf8(table.into_inner().map_err(io::Error::other)?).map_err(io::Error::other)
}

pub(crate) fn is_report(text: &str) -> bool {
    text.starts_with(&COLUMNS.join(","))
}

/// The cells that say which trial a row is.
fn case_cells(case: &CaseEntry, key: TrialKey) -> Vec<String> {
    vec![
        text(&case.id),
        text(case.parent.as_deref().unwrap_or_default()),
        text(&case.category),
        text(case.feature.as_deref().unwrap_or_default()),
        text(&case.tags.join(", ")),
        key.variation.to_string(),
        key.repeat.to_string(),
    ]
}

/// The cells from `status` to the last dimension.
fn trial_cells(trial: &Trial) -> Vec<String> {
    let Trial { verdict, trace, .. } = trial;
    let status = match verdict.status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Error => "error",
    };
    let mut causes = Vec::new();
    for violation in &verdict.violations {
        causes.push(format!("{}: {}", violation.check, violation.message));
    }
    for check in verdict
        .undecided
        .iter()
        .filter(|check| !check.check.is_empty())
    {
        causes.push(format!("UNDECIDED {}: {}", check.check, check.reason));
    }
    if let Some(error) = &verdict.error
        && !causes.iter().any(|cause| cause.ends_with(error))
    {
        causes.push(error.clone());
    }
    let last_reply = trace.steps.iter().rev().find_map(Step::reply);
    let mut cells = vec![
        status.to_owned(),
        number(Some(verdict.score)),
        verdict.critical.to_string(),
        trace.calls().count().to_string(),
        number(trace.usage.map(|usage| usage.input_tokens as f64)),
        number(trace.usage.map(|usage| usage.output_tokens as f64)),
        number(trace.seconds),
        text(&causes.join("\n")),
        text(last_reply.unwrap_or_default()),
    ];
    for dimension in Dimension::ALL {
        cells.push(number(verdict.dimensions.get(&dimension).copied()));
    }
    cells
}

/// A number to four decimals, or an empty cell.
fn number(value: Option<f64>) -> String {
    value
        .map(|value| ((value * 1e4).round() / 1e4).to_string())
        .unwrap_or_default()
}

/// Text that a spreadsheet does not run as a formula.
fn text(raw: &str) -> String {
    let text = plain(&shortened(raw, MOST_CHARS));
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}
