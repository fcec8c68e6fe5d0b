//! What `derive` wrote, and what it left out.

use std::collections::BTreeMap;

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;

use crate::derive::DeriveReport;

pub fn derive_text(report: &DeriveReport) -> String {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skipped in &report.skipped {
        by_reason
            .entry(&skipped.reason)
            .or_default()
            .push(&skipped.parent);
    }
    let mut text = String::new();
    if !by_reason.is_empty() {
        text += "Left out, wholly or in part:\n";
        for (reason, parents) in &by_reason {
            text += &format!("  {}: {reason}\n", listed(parents, ", "));
        }
        text += "\n";
    }
    let parents = count(report.parents, "parent");
    text += &match &report.out {
        Some(out) => format!(
            "Wrote {} from {parents} to {out}\n",
            count(report.cases, "case")
        ),
        None => format!("No case came of {parents}, so nothing was written\n"),
    };
    if let Some(more @ 1..) = report.beyond_budget {
        text += &format!(
            "A larger --budget would add up to {}\n",
            count(more, "case")
        );
    }
    plain(&text)
}
