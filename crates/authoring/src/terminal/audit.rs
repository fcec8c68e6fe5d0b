//! What `audit` found.

use callsheet_report::figures::count;
use callsheet_report::terminal::line;
use console::style;

use crate::audit::{Flaw, WeakCase, Weakness};
use crate::freeze::AcceptedReasons;

/// Of the `cases` audited, `unproven` have no reference.
pub fn audited(
    suite: &str,
    cases: usize,
    unproven: usize,
    weak: &[WeakCase],
    accepted: &AcceptedReasons,
) -> String {
    let mut text: String = weak.iter().map(|weak| weak_case(weak) + "\n").collect();
    text.extend(
        accepted
            .iter()
            .map(|(id, reason)| line(&format!("Accepted {id}: {reason}"), 500) + "\n"),
    );
    if unproven > 0 {
        text += &format!(
            "With no `reference`, {} met only the silent and the refusing agent.\n",
            count(unproven, "case")
        );
    }
    let found = if weak.is_empty() {
        "no".to_owned()
    } else {
        weak.len().to_string()
    };
    let others = if weak.is_empty() && !accepted.is_empty() {
        " other"
    } else {
        ""
    };
    let ending = if weak.len() == 1 { "" } else { "s" };
    let name = line(suite, 200);
    format!(
        "{text}Audited {} of {name}: {found}{others} weak one{ending}\n",
        count(cases, "case")
    )
}

/// Its flaws, with the fix once under those that share it.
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
    let group = |flaws: &[Flaw]| {
        let messages: String = flaws
            .iter()
            .map(|flaw| format!("  │ {}\n", line(&flaw.message, 500)))
            .collect();
        format!("{messages}  └ {}\n", line(&flaws[0].fix, 2000))
    };
    format!(
        "{}  {}  {}\n{}",
        label.bold(),
        line(&weak.case, 200),
        style(line(&weak.at.to_string(), 200)).cyan(),
        weak.flaws
            .chunk_by(|left, right| left.fix == right.fix)
            .map(group)
            .collect::<String>()
    )
}
