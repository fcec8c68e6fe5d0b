//! What a freeze did.

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;

use crate::freeze::Frozen;

pub fn freeze_text(suite: &str, frozen: &Frozen) -> String {
    if frozen.written.is_empty() {
        return plain(&format!(
            "{suite} is already frozen as {}\n",
            frozen.version
        ));
    }
    let mut lines = vec![format!(
        "Froze {suite} as {}, with {}",
        frozen.version,
        count(frozen.cases, "case")
    )];
    if frozen.previous.is_some() {
        for change in frozen.differences.describe() {
            lines.push(format!("  {change}"));
        }
    }
    if !frozen.accepted.is_empty() {
        lines.push(format!(
            "  weak, and accepted: {}",
            listed(frozen.accepted.keys(), ", ")
        ));
    }
    if !frozen.only_literal.is_empty() {
        lines.push(format!(
            "  passed by any reply with the right words, as `callsheet audit` shows: {}",
            listed(&frozen.only_literal, ", ")
        ));
    }
    for path in &frozen.written {
        lines.push(format!("Wrote {}", path.display()));
    }
    plain(&(lines.join("\n") + "\n"))
}
