//! `run --failed-in`: the cases that failed in an earlier run.

use std::collections::HashSet;
use std::path::Path;

use anyhow::bail;
use callsheet_core::suite::{Case, Suite};
use callsheet_files::prose::listed;
use callsheet_runs::Run;

use crate::output::Output;

/// Keeps those of the `selected` cases that failed, or had no result, in the run in `dir`.
pub fn keep_failed(
    dir: &Path,
    suite: &Suite,
    selected: &mut Vec<&Case>,
    output: Output,
) -> anyhow::Result<()> {
    let run = Run::open(dir)?;
    let name = dir.display();
    let mut failed = run.failed_cases();
    if failed.is_empty() {
        bail!("no case failed in {name}, so --failed-in selects nothing");
    }
    let in_suite: HashSet<&String> = suite.cases.iter().map(|case| &case.id).collect();
    let removed: Vec<_> = failed.extract_if(.., |id| !in_suite.contains(id)).collect();
    if failed.is_empty() {
        bail!(
            "this suite has none of the cases that failed in {name}: {}",
            listed(removed, ", ")
        );
    }
    if !removed.is_empty() {
        output.note(&format!(
            "Left out, as the suite lacks them: {}",
            listed(removed, ", ")
        ));
    }
    let failed: HashSet<&String> = failed.into_iter().collect();
    selected.retain(|case| failed.contains(&case.id));
    if selected.is_empty() {
        bail!("none of the cases that failed in {name} fits --case, --category and --tag");
    }
    Ok(())
}
