//! A run as a table for a spreadsheet, a row a trial.

use std::collections::HashMap;
use std::io;

use callsheet_core::dimension::Dimension;
use callsheet_core::trace::Step;
use callsheet_core::verdict::Status;
use callsheet_files::json::shortened;
use callsheet_runs::compare::Comparison;
use callsheet_runs::{CaseEntry, Run, Trial, TrialKey};

use crate::terminal::plain;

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

/// With a comparison, a last column marks the cases that are newly failing or passing.
pub fn csv(run: &Run, comparison: Option<&Comparison>) -> io::Result<String> {
    let mut changes = HashMap::new();
    if let Some(comparison) = comparison {
        changes.extend(
            comparison
                .newly_failing
                .iter()
                .map(|id| (id, "newly_failing")),
        );
        changes.extend(
            comparison
                .newly_passing
                .iter()
                .map(|id| (id, "newly_passing")),
        );
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    let dimensions = Dimension::ALL.map(Dimension::name);
    table.write_record(
        COLUMNS
            .into_iter()
            .chain(dimensions)
            .chain(comparison.map(|_| "change")),
    )?;
    let mut trials = run.trials(&run.outcomes).map_err(io::Error::other)?;
    for key in run.manifest.plan() {
        let case = &run.manifest.cases[key.case];
        let trial = run
            .outcome(key)
            .and_then(|_| trials.next())
            .transpose()
            .map_err(io::Error::other)?;
        let mut row = row(case, key, trial.as_ref());
        row.resize(COLUMNS.len() + dimensions.len(), String::new());
        row.extend(comparison.map(|_| {
            changes
                .get(&case.id)
                .copied()
                .unwrap_or_default()
                .to_owned()
        }));
        table.write_record(row)?;
    }
    String::from_utf8(table.into_inner().map_err(io::Error::other)?).map_err(io::Error::other)
}

pub(crate) fn is_report(text: &str) -> bool {
    text.starts_with(&COLUMNS.join(","))
}

fn row(case: &CaseEntry, key: TrialKey, trial: Option<&Trial>) -> Vec<String> {
    let names = [
        &case.id,
        case.parent.as_deref().unwrap_or_default(),
        &case.category,
        case.feature.as_deref().unwrap_or_default(),
        &case.tags.join(", "),
    ];
    let mut row = Vec::from(names.map(text));
    row.extend([key.variation, key.repeat].map(|number| number.to_string()));
    let Some(Trial { verdict, trace, .. }) = trial else {
        row.push("not_run".to_owned());
        return row;
    };
    let status = match verdict.status {
        Status::Passed => "passed",
        Status::Failed => "failed",
        Status::Error => "error",
    };
    let violations = verdict
        .violations
        .iter()
        .map(|violation| format!("{}: {}", violation.check, violation.message));
    row.extend([
        status.to_owned(),
        number(Some(verdict.score)),
        verdict.critical.to_string(),
        trace.calls().count().to_string(),
        number(trace.usage.map(|usage| usage.input_tokens as f64)),
        number(trace.usage.map(|usage| usage.output_tokens as f64)),
        number(trace.seconds),
        text(
            &violations
                .chain(verdict.error.clone())
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        text(
            trace
                .steps
                .iter()
                .rev()
                .find_map(Step::reply)
                .unwrap_or_default(),
        ),
    ]);
    row.extend(Dimension::ALL.map(|dimension| number(verdict.dimensions.get(&dimension).copied())));
    row
}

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
