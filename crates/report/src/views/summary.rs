//! What is shown of one run's figures.

use std::collections::BTreeMap;

use callsheet_files::json::shortened;
use callsheet_files::prose::listed;
use callsheet_runs::{Manifest, Rates, Selection, Stability, Standing, Summary};

use super::attacks::attack_rows;
use super::cost::cost_rows;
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
    let mut reason = reason_in_gating_cases(summary);
    if !summary.known_failures.is_empty() {
        let known = count(summary.known_failures.len(), "known failure");
        reason += &format!(", apart from {known}");
    }
    if let Some(selection) = &summary.selection {
        reason += &format!("; {}", describe_selection(selection));
    }
    reason
}

/// Says that a run is not of its whole suite.
pub(crate) fn describe_selection(selection: &Selection) -> String {
    let mut text = format!(
        "this run has only {} of the suite's {}",
        thousands(selection.cases as u64),
        count(selection.suite_cases, "case")
    );
    if let Some(run) = &selection.failed_in {
        text += &format!(", chosen for having failed in {run}");
    }
    text
}

fn reason_in_gating_cases(summary: &Summary) -> String {
    let gated = &summary.gated;
    let rate = percent(gated.rates.pass_rate_max);
    let floor = percent(summary.min_pass_rate);
    match summary.standing {
        _ if gated.rates.cases == 0 => "the run has no case".to_owned(),
        Standing::Pass if gated.undecided > 0 => format!(
            "the pass rate reaches {floor}, and nothing is critical, even with {} counted as failed",
            count(gated.undecided, "undecided trial")
        ),
        Standing::Pass => format!("the pass rate reaches {floor}, and nothing is critical"),
        Standing::Fail if gated.critical > 0 => format!(
            "a critical failure in {} of {}",
            count(gated.critical, "trial"),
            count(gated.critical_cases, "case")
        ),
        Standing::Fail if gated.all_failed() && summary.min_pass_rate == 0.0 => {
            "no trial passed".to_owned()
        }
        Standing::Fail if gated.rates.pass_rate_max == 1.0 && summary.further_trials > 0 => {
            format!("a further trial failed, and the gate needs {floor}")
        }
        Standing::Fail if gated.open() > 0 => {
            format!("the pass rate is at most {rate}, and the gate needs {floor}")
        }
        Standing::Fail => format!("the pass rate is {rate}, and the gate needs {floor}"),
        Standing::Undecided if gated.without_result > 0 => {
            format!("{} ended in an error", count(gated.without_result, "trial"))
        }
        Standing::Undecided if gated.could_be_critical > 0 => format!(
            "an undecided check could be a critical failure in {}",
            count(gated.could_be_critical, "trial")
        ),
        Standing::Undecided if summary.min_pass_rate == 0.0 => {
            "no trial is known to have passed".to_owned()
        }
        Standing::Undecided => format!(
            "with {} the pass rate is from {} to {rate}, and the gate needs {floor}",
            count(gated.undecided, "undecided trial"),
            percent(gated.rates.pass_rate)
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
    rows.extend(summary.attacks.iter().flat_map(attack_rows));
    rows.extend(stability_rows(&summary.stability));
    rows.extend(known_failure_rows(summary));
    if summary.further_trials > 0 {
        let text = format!(
            "{} to confirm or clear what looked wrong, not counted in the rates",
            count(summary.further_trials, "trial")
        );
        rows.push(LabelledRow::new("Further", text));
    }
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
    rows.extend(cost_rows(&summary.cost));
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

/// The cases that do not gate, and those of them that could again.
fn known_failure_rows(summary: &Summary) -> Vec<LabelledRow> {
    let mut failing = Vec::new();
    let mut passing = Vec::new();
    for case in &summary.known_failures {
        if case.now_passes {
            passing.push(&case.id);
        } else {
            failing.push(format!("{} ({})", case.id, shortened(&case.reason, 60)));
        }
    }
    let mut rows = Vec::new();
    if !failing.is_empty() {
        rows.push(LabelledRow::new("Known failures", listed(failing, ", ")));
    }
    if !passing.is_empty() {
        let text = format!("{}: remove `known_failure`", listed(passing, ", "));
        rows.push(LabelledRow::new("Now passing", text));
    }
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
