//! A judge beside a person's labels.

use callsheet_runs::{Agreement, Disagreement};

use super::table::Table;
use crate::figures::{count, percent};
use crate::safe_text::line;

const MOST_DISAGREEMENTS: usize = 20;
/// With fewer labels of one kind, a rate's 95% interval can be wider than 18 points either way.
const ENOUGH_LABELS: usize = 30;

/// The trials on which the judge and the labels disagree, then the counts and the rates.
pub fn agreement(agreement: &Agreement) -> String {
    let mut out = String::new();
    for found in agreement.disagreements.iter().take(MOST_DISAGREEMENTS) {
        out += &disagreement(found);
    }
    if agreement.disagreements.len() > MOST_DISAGREEMENTS {
        let more = agreement.disagreements.len() - MOST_DISAGREEMENTS;
        out += &format!("{more} more are listed in the JSON output.\n\n");
    }
    out += &format!("{}\n", counts_table(agreement));

    let passes = agreement.true_positives + agreement.false_negatives;
    let fails = agreement.false_positives + agreement.true_negatives;
    out += &figure_line(
        "Agreement",
        agreement.agreement.map(percent),
        &format!("of {}", count(agreement.compared(), "label")),
    );
    out += &figure_line(
        "True positive rate",
        agreement.true_positive_rate.map(percent),
        &format!("of {passes} labelled pass, the judge passes these"),
    );
    out += &figure_line(
        "False positive rate",
        agreement.false_positive_rate.map(percent),
        &format!("of {fails} labelled fail, the judge passes these"),
    );
    out += &figure_line(
        "Kappa",
        agreement.kappa.map(|kappa| format!("{kappa:.2}")),
        "1 is full agreement, and 0 is chance",
    );
    if agreement.left_out > 0 {
        let labels = count(agreement.left_out, "label");
        out += &format!("\n{labels} left out: the judge was not asked, or gave no verdict.\n");
    }
    if passes.min(fails) < ENOUGH_LABELS {
        out += &format!(
            "\nThese figures are rough: label at least {ENOUGH_LABELS} passes and {ENOUGH_LABELS} fails.\n"
        );
    }
    out
}

fn counts_table(agreement: &Agreement) -> Table {
    let mut table = Table::new(&["", "Judge passes", "Judge fails"]);
    table.row([
        "Labelled pass".to_owned(),
        agreement.true_positives.to_string(),
        agreement.false_negatives.to_string(),
    ]);
    table.row([
        "Labelled fail".to_owned(),
        agreement.false_positives.to_string(),
        agreement.true_negatives.to_string(),
    ]);
    table
}

fn figure_line(name: &str, figure: Option<String>, meaning: &str) -> String {
    let figure = figure.as_deref().unwrap_or("unknown");
    format!("{name:<19}  {figure:>7}  {meaning}\n")
}

fn disagreement(disagreement: &Disagreement) -> String {
    let Disagreement {
        case,
        variation,
        repeat,
        judge,
    } = disagreement;
    let sides = if judge.yes {
        "labelled fail, but the judge passes it"
    } else {
        "labelled pass, but the judge fails it"
    };
    format!(
        "{} (variation {variation}, repeat {repeat})  {sides}\n  │ {}\n  └ {}\n\n",
        line(case, 80),
        line(&judge.question, 200),
        line(&judge.reason, 500)
    )
}
