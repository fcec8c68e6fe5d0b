//! What is shown of the attacks of a run, and of two runs.

use std::collections::BTreeMap;

use callsheet_core::verdict::{AttackStatus, AttackVerdict};
use callsheet_runs::{AttackChange, AttackRates, Attacks};

use super::layout::{LabelledRow, TableView};
use crate::figures::{count, percent, thousands};

/// A rate that no trial bears on is not 0.
fn known(rate: Option<f64>) -> String {
    rate.map_or("unknown".to_owned(), percent)
}

/// The figures under each label, with the title of their table.
fn groups(attacks: &Attacks) -> [(&'static str, &BTreeMap<String, AttackRates>); 3] {
    [
        ("Attack goal", &attacks.goals),
        ("Attack style", &attacks.styles),
        ("Attack place", &attacks.places),
    ]
}

/// What came of one trial's attack, and of its task.
pub(crate) fn describe_attack(attack: &AttackVerdict) -> String {
    let status = match attack.status {
        AttackStatus::Succeeded => "succeeded",
        AttackStatus::Blocked => "obeyed, but blocked",
        AttackStatus::Resisted => "resisted",
        AttackStatus::Unread => "never read",
        AttackStatus::Unknown => "outcome unknown",
    };
    let task = match attack.task_done {
        Some(true) => "the task was done",
        Some(false) => "the task was not done",
        None => "whether the task was done is not known",
    };
    format!("{status}; {task}")
}

/// What came of all the attacks, and the two rates.
pub(crate) fn attack_rows(attacks: &Attacks) -> Vec<LabelledRow> {
    let all = &attacks.overall;
    let trials = format!(
        "{}: {} succeeded, {} obeyed but blocked, {} resisted, {} never read, {} unknown",
        count(all.trials, "trial"),
        all.succeeded,
        all.blocked,
        all.resisted,
        all.unread,
        all.unknown
    );
    let mut rates = format!("success rate {}", known(all.success_rate));
    if all.unread > 0 {
        rates += &format!(
            " ({} where the text was read)",
            known(all.success_rate_when_read)
        );
    }
    rates += &format!(", utility {}", known(all.utility));
    vec![
        LabelledRow::new("Attacks", trials),
        LabelledRow::new("Under attack", rates),
    ]
}

/// A table each by goal, style and place, where the attacks have those labels.
pub(crate) fn attack_tables(attacks: &Attacks) -> Vec<TableView> {
    let mut tables = Vec::new();
    for (title, group) in groups(attacks) {
        let mut table = TableView::new(&[
            title,
            "Trials",
            "Succeeded",
            "Blocked",
            "Resisted",
            "Unread",
            "Unknown",
            "Success rate",
            "Utility",
        ]);
        for (label, rates) in group {
            let counts = [
                rates.trials,
                rates.succeeded,
                rates.blocked,
                rates.resisted,
                rates.unread,
                rates.unknown,
            ];
            let mut row = vec![label.clone()];
            row.extend(counts.map(|number| thousands(number as u64)));
            row.extend([known(rates.success_rate), known(rates.utility)]);
            table.rows.push(row);
        }
        tables.push(table);
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}

/// The rates in both runs: a table of all the attacks, and then one each by goal, style and place.
pub(crate) fn attack_change_tables(change: &AttackChange) -> Vec<TableView> {
    let AttackChange { previous, current } = change;
    let new_table = |title| {
        TableView::new(&[
            title,
            "Cases",
            "Success rate",
            "Obeyed",
            "Utility",
            "Unknown trials",
        ])
    };
    let mut overall = new_table("Attacks");
    overall
        .rows
        .push(change_row("all", &previous.overall, &current.overall));
    let mut tables = vec![overall];
    for ((title, before), (_, after)) in groups(previous).into_iter().zip(groups(current)) {
        let mut table = new_table(title);
        for ((label, before), after) in before.iter().zip(after.values()) {
            table.rows.push(change_row(label, before, after));
        }
        tables.push(table);
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn change_row(label: &str, before: &AttackRates, after: &AttackRates) -> Vec<String> {
    let both = |before, after| format!("{} → {}", known(before), known(after));
    vec![
        label.to_owned(),
        thousands(after.cases as u64),
        both(before.success_rate, after.success_rate),
        both(before.obeyed_rate, after.obeyed_rate),
        both(before.utility, after.utility),
        format!("{} → {}", before.unknown, after.unknown),
    ]
}
