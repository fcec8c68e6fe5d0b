//! A case that `audit` finds weak.

use callsheet_core::audit::{Flaw, WeakCase, Weakness};
use console::style;

use super::line;

/// Its flaws, with the fix once under those that share it.
pub fn weak_case(weak: &WeakCase) -> String {
    let cannot_pass = weak.flaws.iter().any(|flaw| flaw.problem == Weakness::CannotPass);
    let label = if cannot_pass { style("CANNOT PASS").red() } else { style("CANNOT FAIL").yellow() };
    let group = |flaws: &[Flaw]| {
        let messages: String =
            flaws.iter().map(|flaw| format!("  │ {}\n", line(&flaw.message, 500))).collect();
        format!("{messages}  └ {}\n", line(&flaws[0].fix, 2000))
    };
    format!(
        "{}  {}  {}\n{}",
        label.bold(),
        line(&weak.case, 200),
        style(line(&weak.at.to_string(), 200)).cyan(),
        weak.flaws.chunk_by(|left, right| left.fix == right.fix).map(group).collect::<String>()
    )
}
