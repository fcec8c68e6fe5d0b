//! Makes text that users or models had a part in safe to print.

use callsheet_report::terminal::plain;

/// Joins lines, each without the control characters that could steer a terminal.
pub(super) fn plain_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| plain(&line) + "\n").collect()
}
