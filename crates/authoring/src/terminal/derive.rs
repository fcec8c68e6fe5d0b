//! What `derive` wrote, and what it left out.

use std::collections::BTreeMap;

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;

use crate::derive::Derivation;

pub fn derived(derivation: &Derivation, parents: usize, out: Option<&str>) -> String {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skipped in &derivation.skipped {
        by_reason
            .entry(&skipped.reason)
            .or_default()
            .push(&skipped.parent);
    }
    let left_out =
        |(reason, parents): (&&str, &Vec<&str>)| format!("  {}: {reason}\n", listed(parents, ", "));
    let left_out: String = by_reason.iter().map(left_out).collect();
    let left_out = if left_out.is_empty() {
        left_out
    } else {
        format!("Left out, wholly or in part:\n{left_out}\n")
    };
    let parents = count(parents, "parent");
    plain(&match out {
        Some(out) => {
            format!(
                "{left_out}Wrote {} from {parents} to {out}\n",
                count(derivation.cases.len(), "case")
            )
        }
        None => format!("{left_out}No case came of {parents}, so nothing was written\n"),
    })
}
