//! The words and cells of a comparison, the same in every format. None of them is escaped.

use callsheet_files::prose::listed;
use callsheet_runs::compare::{Comparison, Cost, Figure, Finding, Kind};
use callsheet_runs::{Stability, Standing, Summary};

use crate::figures::{count, percent, seconds, thousands};

pub type Rows = Vec<(&'static str, String)>;

pub const TABLES: [(Kind, &str); 3] = [
    (Kind::Overall, "Overall"),
    (Kind::Category, "Category"),
    (Kind::Dimension, "Dimension"),
];

pub fn header(title: &str) -> [&str; 7] {
    [
        title,
        "Cases",
        "Previous",
        "Current",
        "Change",
        "95% interval",
        "Drop",
    ]
}

/// What the gate makes of a figure's drop.
pub fn finding(figure: &Figure) -> &'static str {
    match figure.finding {
        Finding::NoDrop => "",
        Finding::WithinTolerance => "within tolerance",
        Finding::WithinChance => "within chance",
        Finding::HiddenByErrors => "errors could hide one",
        Finding::Unsettled | Finding::Collapsed => "inconclusive",
        Finding::Regressed => "REGRESSED",
    }
}

pub fn cells(figure: &Figure) -> [String; 7] {
    [
        figure.name.clone(),
        thousands(figure.cases as u64),
        percent(figure.previous),
        percent(figure.current),
        points(figure.current - figure.previous),
        figure
            .interval
            .map(|[low, high]| format!("{} to {}", points(low), points(high)))
            .unwrap_or_default(),
        finding(figure).to_owned(),
    ]
}

fn points(change: f64) -> String {
    if change.abs() < 1e-9 {
        "0.0".to_owned()
    } else {
        format!("{:+.1}", change * 100.0)
    }
}

/// What differs in the test and what in the agent, so that one is never taken for the other.
pub fn difference_rows(comparison: &Comparison) -> Rows {
    let versions = |of_test: bool| -> Vec<String> {
        let changes = comparison
            .versions
            .iter()
            .filter(|change| change.of_test == of_test);
        let or_none =
            |version: &Option<String>| version.clone().unwrap_or_else(|| "none".to_owned());
        changes
            .map(|to| {
                format!(
                    "{} {} → {}",
                    to.name,
                    or_none(&to.previous),
                    or_none(&to.current)
                )
            })
            .collect()
    };
    let left_out = comparison.left_out.describe("left out, cases");
    let row = |label, changes: Vec<String>| match changes.is_empty() {
        true => (label, "the same".to_owned()),
        false => (label, format!("differs: {}", changes.join("; "))),
    };
    vec![
        row("Test", [versions(true), left_out].concat()),
        row("Agent", versions(false)),
    ]
}

/// The verdict's one-line account.
pub fn headline(comparison: &Comparison) -> String {
    match (comparison.reasons.first(), comparison.figures.first()) {
        (Some(reason), _) => reason.clone(),
        (None, overall) => {
            let rates = overall
                .map(|rate| format!("{} to {}", percent(rate.previous), percent(rate.current)));
            format!(
                "no regression; the pass rate went from {}",
                rates.unwrap_or_default()
            )
        }
    }
}

/// The account of a run with no baseline.
pub fn standing_reason(summary: &Summary) -> String {
    let (rate, floor) = (
        percent(summary.rates.pass_rate_max),
        percent(summary.min_pass_rate),
    );
    match summary.standing {
        Standing::Pass => format!("the pass rate reaches {floor}, and nothing is critical"),
        Standing::Fail if summary.critical > 0 => count(summary.critical, "critical failure"),
        Standing::Fail if summary.errors > 0 => {
            format!("the pass rate is at most {rate}, and the gate needs {floor}")
        }
        Standing::Fail => format!("the pass rate is {rate}, and the gate needs {floor}"),
        Standing::Undecided => format!("{} ended in an error", count(summary.errors, "trial")),
    }
}

/// The cases that changed, and the change in cost.
pub fn change_rows(comparison: &Comparison) -> Rows {
    let cases = [
        ("Newly failing", &comparison.newly_failing),
        ("Newly passing", &comparison.newly_passing),
    ];
    let cases = cases
        .into_iter()
        .filter(|(_, ids)| !ids.is_empty())
        .map(|(label, ids)| (label, listed(ids, ", ")));
    let cost = |label, cost: Option<Cost>, write: fn(f64) -> String| {
        let Cost { previous, current } = cost.filter(|cost| cost.previous + cost.current > 0.0)?;
        let change =
            (previous > 0.0).then(|| format!(" ({:+.0}%)", (current / previous - 1.0) * 100.0));
        Some((
            label,
            format!(
                "{} → {}{}",
                write(previous),
                write(current),
                change.unwrap_or_default()
            ),
        ))
    };
    cases
        .chain(cost("Tokens a trial", comparison.tokens, |tokens| {
            thousands(tokens.round() as u64)
        }))
        .chain(cost("Time a trial", comparison.seconds, seconds))
        .collect()
}

pub fn stability_rows(stability: &Stability) -> Rows {
    let unstable = stability
        .unstable
        .iter()
        .map(|case| format!("{} ({} of {})", case.id, case.passed, case.trials));
    let sensitive = stability.wording_sensitive.iter().map(|case| {
        let variations = listed(case.failing_wordings.iter().map(usize::to_string), ", ");
        format!("{} (fails in wording {variations})", case.id)
    });
    let rows = [
        ("Unstable", listed(unstable, ", ")),
        ("Wordings", listed(sensitive, ", ")),
    ];
    rows.into_iter()
        .filter(|(_, cases)| !cases.is_empty())
        .collect()
}
