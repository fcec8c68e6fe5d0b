//! Which files a new report may take the place of. A mistyped path must not destroy a user's file.

use crate::{csv, html, junit, markdown};

/// Whether this is a report of a run. Each format recognises its own.
pub fn is_run_report(text: &str) -> bool {
    html::is_report(text)
        || markdown::is_report(text)
        || junit::is_report(text)
        || csv::is_report(text)
}
