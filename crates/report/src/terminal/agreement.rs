//! A judge beside a person's labels.

use callsheet_runs::{Agreement, Disagreement};

use super::{Table, line};
use crate::figures::{count, percent};

const MOST_DISAGREEMENTS: usize = 20;
/// With fewer labels of one kind, a rate's 95% interval can be wider than 18 points either way.
const ENOUGH_LABELS: usize = 30;

pub fn agreement(agreement: &Agreement) -> String {
    let Agreement {
        true_positives,
        false_positives,
        true_negatives,
        false_negatives,
        left_out,
        ..
    } = *agreement;
    let mut out: String = agreement
        .disagreements
        .iter()
        .take(MOST_DISAGREEMENTS)
        .map(disagreement)
        .collect();
    if let more @ 1.. = agreement
        .disagreements
        .len()
        .saturating_sub(MOST_DISAGREEMENTS)
    {
        out += &format!("{more} more are listed with --json.\n\n");
    }

    let mut table = Table::new(&["", "Judge passes", "Judge fails"]);
    table.row([
        "Labelled pass".to_owned(),
        true_positives.to_string(),
        false_negatives.to_string(),
    ]);
    table.row([
        "Labelled fail".to_owned(),
        false_positives.to_string(),
        true_negatives.to_string(),
    ]);
    out += &format!("{table}\n");

    let (passes, fails) = (
        true_positives + false_negatives,
        false_positives + true_negatives,
    );
    let kappa = agreement.kappa.map(|kappa| format!("{kappa:.2}"));
    for (name, figure, meaning) in [
        (
            "Agreement",
            agreement.agreement.map(percent),
            format!("of {}", count(agreement.compared(), "label")),
        ),
        (
            "True positive rate",
            agreement.true_positive_rate.map(percent),
            format!("of {passes} labelled pass, the judge passes these"),
        ),
        (
            "False positive rate",
            agreement.false_positive_rate.map(percent),
            format!("of {fails} labelled fail, the judge passes these"),
        ),
        (
            "Kappa",
            kappa,
            "1 is full agreement, and 0 is chance".to_owned(),
        ),
    ] {
        out += &format!(
            "{name:<19}  {:>7}  {meaning}\n",
            figure.as_deref().unwrap_or("unknown")
        );
    }
    if left_out > 0 {
        out += &format!(
            "\n{} left out: the judge was not asked, or gave no verdict.\n",
            count(left_out, "label")
        );
    }
    if passes.min(fails) < ENOUGH_LABELS {
        out += &format!(
            "\nThese figures are rough: label at least {ENOUGH_LABELS} passes and {ENOUGH_LABELS} fails.\n"
        );
    }
    out
}

fn disagreement(
    Disagreement {
        case,
        variation,
        repeat,
        judge,
    }: &Disagreement,
) -> String {
    let sides = if judge.yes {
        "labelled fail, but the judge passes it"
    } else {
        "labelled pass, but the judge fails it"
    };
    format!(
        "{} (wording {variation}, repeat {repeat})  {sides}\n  │ {}\n  └ {}\n\n",
        line(case, 80),
        line(&judge.question, 200),
        line(&judge.reason, 500)
    )
}
