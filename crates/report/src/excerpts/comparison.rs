//! The gate's verdict on two runs, with its reasons.

use callsheet_runs::compare::{Comparison, GateVerdict};

use super::colours::Colours;
use super::rows::aligned_rows;
use crate::safe_text::line;
use crate::views::comparison::{agent_differences, headline, test_differences, verdict_label};
use crate::views::layout::LabelledRow;

const MOST_REASONS: usize = 10;

/// What differs between the runs, then the verdict with all its reasons.
pub(crate) fn verdict_with_reasons(comparison: &Comparison, colours: Colours) -> String {
    let differences = [
        LabelledRow::new("Test", test_differences(comparison)),
        LabelledRow::new("Agent", agent_differences(comparison)),
    ];
    let mut out = aligned_rows(&differences, colours);
    out += &verdict_line(comparison, colours);
    for reason in comparison.reasons.iter().take(MOST_REASONS).skip(1) {
        out += &format!("  {}\n", line(reason, 500));
    }
    if comparison.reasons.len() > MOST_REASONS {
        out += "  and more, marked below\n";
    }
    if let Some(remedy) = &comparison.remedy {
        out += &format!("{}\n", line(&remedy.message, 500));
    }
    out
}

/// The verdict with its gravest reason.
pub(crate) fn verdict_line(comparison: &Comparison, colours: Colours) -> String {
    let label = colours.style(verdict_label(comparison).to_uppercase());
    let label = match comparison.verdict {
        GateVerdict::Pass => label.green(),
        GateVerdict::Inconclusive => label.yellow(),
        GateVerdict::Regressed => label.red(),
    };
    format!("{}  {}\n", label.bold(), line(&headline(comparison), 500))
}
