//! Text for a terminal. Whatever came from a user or a model passes through [`plain`] or [`line`].

mod agreement;
mod comparison;
mod coverage;
mod run;
mod summary;
mod table;
mod trial;

pub use agreement::agreement;
pub use comparison::{comparison_details, comparison_opening, comparison_verdict};
pub use coverage::coverage;
pub use run::{failures, whole_run};
pub(crate) use summary::total_rows;
pub use summary::{standing, summary, totals};
pub use table::Table;
pub use trial::{failure, whole_trial};

/// Text that cannot move the cursor, set colours or reverse what follows it. Line breaks stay.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => plain.push(c),
            '\t' => plain.push(' '),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => plain.extend(c.escape_unicode()),
            _ if c.is_control() => plain.extend(c.escape_debug()),
            _ => plain.push(c),
        }
    }
    plain
}

/// [`plain`] text on one line of at most `most` characters.
pub fn line(text: &str, most: usize) -> String {
    let start = callsheet_files::json::shortened(text, most);
    plain(
        &start
            .split('\n')
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(" "),
    )
}
