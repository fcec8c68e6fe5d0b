//! What `silver gate` prints.

use callsheet_report::terminal::{Table, line};

use super::diversity::diversity_table;
use super::lines::plain_lines;
use super::task::untested_text;
use crate::batch::{Batch, Record};
use crate::candidate::Rejection;
use crate::gate::GateReport;
use crate::records::gated::{Diversity, Gated};
use crate::records::tally::{Count, Coverage, Funnel};
use crate::store::shown;
use crate::style::Likeness;

pub fn gate_text(batch: Batch, report: &GateReport, spent: Vec<String>) -> String {
    let mut text = plain_lines([format!("{}, batch {}", report.feature, report.batch)]);
    text += &plain_lines(spent);
    let Some(result) = &report.result else {
        return text + "The gate needs a model's reply for each case, to check it.\n";
    };
    text += &funnel_text(&result.funnel, &result.rejected);
    text += &format!(
        "\n{}\n{}\n",
        coverage_table(&result.coverage),
        batch_diversity_table(&result.diversity)
    );
    if let Some(untested) = &result.untested {
        text += &untested_text(untested);
    }
    if let Some(style) = &result.style {
        text += &style_text(style);
    }
    for conflict in &result.conflicts {
        text += &plain_lines([format!(
            "The documents disagree on {}\n",
            conflict.describe()
        )]);
    }
    let verdict = match &result.failure {
        Some(failure) => format!("failed: {failure}"),
        None => "passed".to_owned(),
    };
    let record = shown(&batch.folder().join(Gated::FILE));
    text + &plain_lines([format!(
        "The gate {verdict}. Every case and reason is in {record}"
    )])
}

/// Counts the cases that were lost to each reason, with the first of them as an example.
pub(super) fn funnel_text(funnel: &Funnel, rejected: &[Rejection]) -> String {
    const INDENT: &str = "         ";
    let mut lines = vec![format!("{:>5}  generated", funnel.generated)];
    for (reason, lost) in &funnel.rejected {
        let lost = format!("-{lost}");
        lines.push(format!("{lost:>5}  {}", reason.describe()));
        if let Some(example) = rejected.iter().find(|other| other.reason == *reason) {
            if let Some(said) = example.case.turns.first() {
                lines.push(format!("{INDENT}\"{}\"", line(said, 90)));
            }
            lines.push(format!("{INDENT}{}", line(&example.detail, 100)));
        }
    }
    lines.push(format!("{:>5}  kept", funnel.kept));
    plain_lines(lines)
}

fn style_text(style: &Likeness) -> String {
    let mut table = Table::new(&["Style", "gold", "this batch"]);
    for row in style.rows() {
        table.row(row);
    }
    format!("{table}{}\n", plain_lines(style.warning()))
}

fn coverage_table(coverage: &Coverage) -> String {
    let kinds = coverage
        .kinds
        .iter()
        .map(|(kind, count)| ((*kind).to_owned(), *count))
        .collect();
    let groups = [
        ("persona", &coverage.personas),
        ("scenario", &coverage.scenarios),
        ("family", &coverage.families),
        ("kind", &kinds),
        ("tool", &coverage.tools),
        ("role", &coverage.roles),
    ];
    let mut table = Table::new(&["Coverage", "generated", "kept"]);
    for (group, counts) in groups {
        for (name, Count { generated, kept }) in counts {
            table.row([
                format!("{group:<9}{name}"),
                generated.to_string(),
                kept.to_string(),
            ]);
        }
    }
    table.to_string()
}

fn batch_diversity_table(diversity: &Diversity) -> String {
    let mut comparisons = Vec::new();
    if let (Some(number), Some(previous)) = (diversity.previous_batch, &diversity.previous) {
        comparisons.push((format!("batch {number}"), previous));
    }
    if let Some(gold) = &diversity.gold {
        comparisons.push(("gold".to_owned(), gold));
    }
    diversity_table("this batch", diversity.ratios, comparisons)
}
