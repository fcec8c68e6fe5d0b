//! What `audit` found.

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::line;
use console::style;

use crate::audit::{WeakCase, Weakness};
use crate::audit_report::AuditReport;

pub fn audit_text(report: &AuditReport) -> String {
    let AuditReport {
        suite,
        cases,
        without_reference,
        need_judge,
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
    let found = if !weak.is_empty() {
        count(weak.len(), "weak one")
    } else if accepted.is_empty() {
        "no weak ones".to_owned()
    } else {
        "no other weak ones".to_owned()
    };
    format!(
        "{text}Audited {} of {}: {found}\n",
        count(*cases, "case"),
        line(suite, 200)
    )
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
