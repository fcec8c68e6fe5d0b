//! Which files an output may take the place of.

/// Whether this is a report of a run, in any format.
pub fn is_run_report(text: &str) -> bool {
    [
        crate::html::is_report,
        crate::markdown::is_report,
        crate::junit::is_report,
        crate::csv::is_report,
    ]
    .iter()
    .any(|is_report| is_report(text))
}
