//! Which files an output may take the place of.

use std::path::Path;

use callsheet_files::input::Problem;

/// Refuses a file that holds anything but what `is_own` knows, which `own` names for the user.
pub fn ensure_replaceable(
    path: &Path,
    own: &str,
    is_own: impl Fn(&str) -> bool,
) -> Result<(), Problem> {
    // Nothing is lost where there is no file, or only a device such as /dev/stdout.
    if !path.is_file() && !path.is_dir() {
        return Ok(());
    }
    let bytes = std::fs::read(path).map_err(|error| Problem::unwritable(path, &error))?;
    if bytes.trim_ascii().is_empty() || str::from_utf8(&bytes).is_ok_and(is_own) {
        return Ok(());
    }
    let message = format!("it exists and is not {own}, so it is left as it is");
    Err(Problem::in_file(&path.display().to_string(), message).help("choose another file"))
}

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
