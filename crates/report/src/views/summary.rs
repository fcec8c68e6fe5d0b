//! What is shown of one run's figures.

use std::collections::BTreeMap;

use callsheet_files::prose::listed;
use callsheet_runs::{Manifest, Rates, Stability, Standing, Summary};

use super::layout::{LabelledRow, TableView};
use crate::figures::{count, percent, seconds, thousands};

const MOST_PASS_K: usize = 8;

/// The word for a run's standing, in lower case.
pub(crate) fn standing_label(standing: Standing) -> &'static str {
    match standing {
        Standing::Pass => "passed",
        Standing::Fail => "failed",
        Standing::Undecided => "no verdict",
    }
}

/// Why a run with no baseline has its standing.
pub(crate) fn standing_reason(summary: &Summary) -> String {
    let rate = percent(summary.rates.pass_rate_max);
    let floor = percent(summary.min_pass_rate);
    match summary.standing {
        Standing::Pass if summary.undecided > 0 => format!(
            "the pass rate reaches {floor}, and nothing is critical, even with {} counted as failed",
            count(summary.undecided, "undecided trial")
        ),
        Standing::Pass => format!("the pass rate reaches {floor}, and nothing is critical"),
        Standing::Fail if summary.critical > 0 => count(summary.critical, "critical failure"),
        Standing::Fail if summary.errors > 0 => {
            format!("the pass rate is at most {rate}, and the gate needs {floor}")
        }
        Standing::Fail => format!("the pass rate is {rate}, and the gate needs {floor}"),
        Standing::Undecided if summary.errors > summary.undecided => {
            format!(
                "{} ended in an error",
                count(summary.errors - summary.undecided, "trial")
            )
        }
        Standing::Undecided if summary.could_be_critical > 0 => format!(
            "an undecided check could be a critical failure in {}",
            count(summary.could_be_critical, "trial")
        ),
        Standing::Undecided => format!(
            "with {} the pass rate is from {} to {rate}, and the gate needs {floor}",
            count(summary.undecided, "undecided trial"),
            percent(summary.rates.pass_rate)
        ),
    }
}

/// The rates of each category or feature. `title` says which.
pub(crate) fn group_table(title: &'static str, groups: &BTreeMap<String, Rates>) -> TableView {
    let mut table = TableView::new(&[title, "Cases", "Pass rate", "Score"]);
    for (name, rates) in groups {
        table.rows.push(vec![
            name.clone(),
            thousands(rates.cases as u64),
            percent(rates.pass_rate),
            format!("{:.2}", rates.score),
        ]);
    }
    table
}

pub(crate) fn dimension_table(summary: &Summary) -> TableView {
    let mut table = TableView::new(&["Dimension", "Cases", "Pass rate"]);
    for (dimension, rates) in &summary.dimensions {
        table.rows.push(vec![
            dimension.to_string(),
            thousands(rates.cases as u64),
            percent(rates.pass_rate),
        ]);
    }
    table
}

/// The derived cases, with a row for each parent and the worst first.
pub(crate) fn family_table(summary: &Summary) -> TableView {
    let mut families: Vec<_> = summary.parents.iter().collect();
    families
        .sort_by(|(_, left), (_, right)| left.rates.pass_rate.total_cmp(&right.rates.pass_rate));
    let mut table = TableView::new(&[
        "Parent",
        "Its pass rate",
        "Derived cases",
        "Not passed",
        "Their pass rate",
    ]);
    for (parent, family) in families {
        table.rows.push(vec![
            parent.clone(),
            family
                .parent_pass_rate
                .map_or("not run".to_owned(), percent),
            thousands(family.rates.cases as u64),
            thousands(family.not_passed.len() as u64),
            percent(family.rates.pass_rate),
        ]);
    }
    table
}

/// What was run, how it went as a whole, and what it cost.
pub(crate) fn total_rows(summary: &Summary) -> Vec<LabelledRow> {
    let dataset = summary.versions.get("dataset").map_or("", String::as_str);
    let mut rows = vec![
        LabelledRow::new("Suite", format!("{} ({dataset})", summary.suite)),
        LabelledRow::new("Agent", describe_agent(summary)),
        LabelledRow::new("Trials", describe_trials(summary)),
        LabelledRow::new("Pass rate", describe_rates(summary)),
    ];
    if summary.pass_k.len() > 1 {
        let first = summary.pass_k.iter().take(MOST_PASS_K);
        let rates: Vec<String> = first.map(|(k, rate)| format!("{k}: {rate:.3}")).collect();
        rows.push(LabelledRow::new("pass^k", rates.join("   ")));
    }
    rows.extend(stability_rows(&summary.stability));
    if summary.replaced_attempts > 0 {
        let attempts = count(summary.replaced_attempts, "earlier attempt");
        rows.push(LabelledRow::new(
            "Replaced",
            format!("{attempts} that ended in an error"),
        ));
    }
    if summary.drift > 0 {
        let results = count(summary.drift, "recorded result");
        rows.push(LabelledRow::new(
            "Drift",
            format!("{results} unlike the world's"),
        ));
    }
    if let Some(tokens) = summary.tokens
        && tokens.total() > 0
    {
        let text = format!(
            "{} in, {} out",
            thousands(tokens.input_tokens),
            thousands(tokens.output_tokens)
        );
        rows.push(LabelledRow::new("Tokens", text));
    }
    if let Some(latency) = summary.latency
        && latency.mean > 0.0
    {
        let text = format!(
            "median {}, 95th percentile {}",
            seconds(latency.p50),
            seconds(latency.p95)
        );
        rows.push(LabelledRow::new("Latency", text));
    }
    rows.push(LabelledRow::new("Run", summary.run.display().to_string()));
    rows
}

fn describe_agent(summary: &Summary) -> String {
    match summary.versions.get("model") {
        Some(model) if model != Manifest::UNSTATED => format!("{} ({model})", summary.agent),
        _ => summary.agent.clone(),
    }
}

fn describe_trials(summary: &Summary) -> String {
    let mut text = format!(
        "{} of {}: {} passed, {} failed ({} critical), {}",
        count(summary.trials, "trial"),
        count(summary.rates.cases, "case"),
        summary.passed,
        summary.failed,
        summary.critical,
        count(summary.errors - summary.undecided, "error")
    );
    if summary.not_run > 0 {
        text += &format!(" ({} not run)", summary.not_run);
    }
    if summary.undecided > 0 {
        text += &format!(", {} undecided", summary.undecided);
    }
    text
}

fn describe_rates(summary: &Summary) -> String {
    let rates = summary.rates;
    let mut text = percent(rates.pass_rate);
    if summary.errors > 0 {
        let open = match summary.undecided {
            0 => "error",
            undecided if undecided == summary.errors => "undecided trial",
            _ => "error and undecided trial",
        };
        text += &format!(
            " ({} if every {open} had passed)",
            percent(rates.pass_rate_max)
        );
    }
    format!("{text}, score {:.2}", rates.score)
}

/// The cases that pass only sometimes, and those that pass only in some variations.
pub(crate) fn stability_rows(stability: &Stability) -> Vec<LabelledRow> {
    let unstable = stability
        .unstable
        .iter()
        .map(|case| format!("{} ({} of {})", case.id, case.passed, case.trials));
    let sensitive = stability.wording_sensitive.iter().map(|case| {
        let variations = listed(case.failing_wordings.iter().map(usize::to_string), ", ");
        format!("{} (fails in variation {variations})", case.id)
    });
    let mut rows = vec![
        LabelledRow::new("Unstable", listed(unstable, ", ")),
        LabelledRow::new("Variations", listed(sensitive, ", ")),
    ];
    rows.retain(|row| !row.text.is_empty());
    rows
}
