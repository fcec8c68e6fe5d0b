//! Tells a run's output from the files that it depends on: a file that changes while the run is alive is output.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::SystemTime;

use callsheet_runs::{Manifest, RunError, RunWriter};

/// Whether a file was last written in the `lifetime` of a run that was killed, and so could not strike it.
pub(super) fn was_written_in(lifetime: Option<&RangeInclusive<SystemTime>>, file: &Path) -> bool {
    let modified = file.metadata().and_then(|file| file.modified());
    lifetime.is_some_and(|lifetime| modified.is_ok_and(|time| lifetime.contains(&time)))
}

/// Takes these files out of one of the manifest's records of digests.
pub(super) fn strike(
    writer: &mut RunWriter,
    record: fn(&mut Manifest) -> &mut BTreeMap<String, String>,
    names: &[String],
) -> Result<(), RunError> {
    if names.is_empty() {
        return Ok(());
    }
    tracing::debug!(?names, "these files are taken for output");
    let mut manifest = writer.run().manifest.clone();
    for name in names {
        record(&mut manifest).remove(name);
    }
    writer.replan(manifest)
}
