//! What `audit` found.

use std::collections::BTreeMap;

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::line;
use console::style;

use crate::audit::{Mistake, WeakCase, Weakness};
use crate::audit_report::AuditReport;

pub fn audit_text(report: &AuditReport) -> String {
    let AuditReport {
        suite,
        cases,
        without_reference,
        need_judge,
        custom_not_run,
        weak,
        accepted,
    } = report;
    let mut text: String = weak.iter().map(|weak| weak_case(weak) + "\n").collect();
    for (id, reason) in accepted {
        text += &format!("{}\n", line(&format!("Accepted {id}: {reason}"), 500));
    }
    if *without_reference > 0 {
        let cases = count(*without_reference, "case");
        text +=
            &format!("With no `reference`, {cases} met only the wrong agents that need none.\n");
    }
    if !need_judge.is_empty() {
        text += &format!(
            "A judge is needed for {}, in which a right reply may stay undecided: {}. Name one under `scoring.judge`.\n",
            count(need_judge.len(), "case"),
            line(&listed(need_judge, ", "), 500)
        );
    }
    text += &custom_note(custom_not_run);
    let found = if !weak.is_empty() {
        count(weak.len(), "weak one")
    } else if accepted.is_empty() {
        "no weak ones".to_owned()
    } else {
        "no other weak ones".to_owned()
    };
    let unproven = custom_not_run.values().filter(|agents| !agents.is_empty());
    let found = match unproven.count() {
        0 => found,
        cases => format!("{found}, and {cases} not shown to be sound"),
    };
    format!(
        "{text}Audited {} of {}: {found}\n",
        count(*cases, "case"),
        line(suite, 200)
    )
}

/// Says what the audit cannot vouch for, since it runs no `custom` check.
fn custom_note(cases: &BTreeMap<String, Vec<Mistake>>) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let mut text = format!(
        "The `custom` checks of {} were not run. `run --agent reference` shows whether the references pass them.\n",
        count(cases.len(), "case")
    );
    for (id, agents) in cases.iter().filter(|(_, agents)| !agents.is_empty()) {
        let agents: Vec<String> = agents.iter().map(Mistake::to_string).collect();
        text += &format!(
            "  In {}, only a `custom` check could stop: {}\n",
            line(id, 200),
            agents.join(", ")
        );
    }
    text
}

/// Lists a case's flaws, with each fix once under the flaws that share it.
fn weak_case(weak: &WeakCase) -> String {
    let cannot_pass = weak
        .flaws
        .iter()
        .any(|flaw| flaw.problem == Weakness::CannotPass);
    let label = if cannot_pass {
        style("CANNOT PASS").red()
    } else {
        style("CANNOT FAIL").yellow()
    };
    let place = style(line(&weak.at.to_string(), 200)).cyan();
    let mut text = format!("{}  {}  {place}\n", label.bold(), line(&weak.case, 200));
    for flaws in weak.flaws.chunk_by(|left, right| left.fix == right.fix) {
        for flaw in flaws {
            text += &format!("  │ {}\n", line(&flaw.message, 500));
        }
        text += &format!("  └ {}\n", line(&flaws[0].fix, 2000));
    }
    text
}
