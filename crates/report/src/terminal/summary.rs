//! A run's figures.

use std::collections::BTreeMap;

use callsheet_runs::{Manifest, Rates, Standing, Summary};
use console::style;

use super::{Table, line};
use crate::families;
use crate::figures::{count, percent, seconds, thousands};

pub fn summary(summary: &Summary) -> String {
    let mut dimensions = Table::new(&["Dimension", "Cases", "Pass rate"]);
    for (dimension, rates) in &summary.dimensions {
        dimensions.row([
            dimension.name(),
            &thousands(rates.cases as u64),
            &percent(rates.pass_rate),
        ]);
    }
    let mut parts = vec![groups("Category", &summary.categories)];
    if !summary.features.is_empty() && summary.features != summary.categories {
        parts.push(groups("Feature", &summary.features));
    }
    parts.extend((!summary.parents.is_empty()).then(|| parents(summary)));
    parts.extend([dimensions.to_string(), totals(summary)]);
    parts.join("\n")
}

fn parents(summary: &Summary) -> String {
    const MOST_ROWS: usize = 30;
    let mut table = Table::new(&families::HEADER);
    families::rows(summary)
        .into_iter()
        .take(MOST_ROWS)
        .for_each(|row| table.row(row));
    let more = summary
        .parents
        .len()
        .checked_sub(MOST_ROWS)
        .filter(|more| *more > 0);
    format!(
        "{table}{}",
        more.map(|more| format!("and {more} more, none of them worse\n"))
            .unwrap_or_default()
    )
}

fn groups(title: &str, groups: &BTreeMap<String, Rates>) -> String {
    let mut table = Table::new(&[title, "Cases", "Pass rate", "Score"]);
    for (name, rates) in groups {
        table.row([
            name,
            &thousands(rates.cases as u64),
            &percent(rates.pass_rate),
            &format!("{:.2}", rates.score),
        ]);
    }
    table.to_string()
}

pub fn totals(summary: &Summary) -> String {
    labelled(total_rows(summary))
}

pub(super) fn labelled(rows: Vec<(&str, String)>) -> String {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let row = |(label, text): (&str, String)| {
        format!(
            "{}  {}\n",
            style(format!("{label:<width$}")).bold(),
            line(&text, 500)
        )
    };
    rows.into_iter().map(row).collect()
}

pub(crate) fn total_rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary {
        passed,
        failed,
        errors,
        not_run,
        critical,
        rates,
        ..
    } = *summary;
    let mut rows = vec![(
        "Suite",
        format!(
            "{} ({})",
            summary.suite,
            summary.versions.get("dataset").map_or("", String::as_str)
        ),
    )];
    let model = summary
        .versions
        .get("model")
        .filter(|model| *model != Manifest::UNSTATED);
    let model = model.map(|model| format!(" ({model})")).unwrap_or_default();
    rows.push(("Agent", format!("{}{model}", summary.agent)));
    let not_run = if not_run > 0 {
        format!(" ({not_run} not run)")
    } else {
        String::new()
    };
    let trials = format!(
        "{} of {}",
        count(summary.trials, "trial"),
        count(rates.cases, "case")
    );
    rows.push((
        "Trials",
        format!(
            "{trials}: {passed} passed, {failed} failed ({critical} critical), {}{not_run}",
            count(errors, "error")
        ),
    ));
    let at_best = if errors > 0 {
        format!(
            " ({} if every error had passed)",
            percent(rates.pass_rate_max)
        )
    } else {
        String::new()
    };
    rows.push((
        "Pass rate",
        format!(
            "{}{at_best}, score {:.2}",
            percent(rates.pass_rate),
            rates.score
        ),
    ));
    if summary.pass_k.len() > 1 {
        let rates: Vec<String> = summary
            .pass_k
            .iter()
            .take(8)
            .map(|(k, rate)| format!("{k}: {rate:.3}"))
            .collect();
        rows.push(("pass^k", rates.join("   ")));
    }
    rows.extend(crate::comparison::stability_rows(&summary.stability));
    if summary.drift > 0 {
        rows.push((
            "Drift",
            format!(
                "{} unlike the world's",
                count(summary.drift, "recorded result")
            ),
        ));
    }
    if let Some(tokens) = summary.tokens.filter(|tokens| tokens.total() > 0) {
        rows.push((
            "Tokens",
            format!(
                "{} in, {} out",
                thousands(tokens.input_tokens),
                thousands(tokens.output_tokens)
            ),
        ));
    }
    if let Some(latency) = summary.latency.filter(|latency| latency.mean > 0.0) {
        rows.push((
            "Latency",
            format!(
                "median {}, 95th percentile {}",
                seconds(latency.p50),
                seconds(latency.p95)
            ),
        ));
    }
    rows.push(("Run", summary.run.display().to_string()));
    rows
}

/// The gate's verdict on a run with no baseline, and why.
pub fn standing(summary: &Summary) -> String {
    let label = match summary.standing {
        Standing::Pass => style("PASSED").green(),
        Standing::Fail => style("FAILED").red(),
        Standing::Undecided => style("NO VERDICT").yellow(),
    };
    format!(
        "{}  {}\n",
        label.bold(),
        crate::comparison::standing_reason(summary)
    )
}
