//! Keeps trials that were scored with other data out of one run.
//!
//! A run records the digests of the files that its custom checks name. A check may also write such a file,
//! so one that changes while the run is alive is struck from the record, as an agent's output is.

use callsheet_core::check_code::file_digest;
use callsheet_core::suite::Suite;
use callsheet_runs::{RunError, RunWriter};

use super::heartbeat;
use super::outputs::{strike, was_written_in};

/// Fails if a file that the run records was changed while the run was not alive.
pub(super) fn check_unchanged(writer: &mut RunWriter, suite: &Suite) -> Result<(), RunError> {
    let run = writer.run();
    let lifetime = heartbeat::lifetime_of_killed(&run.dir);
    let mut outputs = Vec::new();
    let mut obstacles = Vec::new();
    for name in run.manifest.changed_check_data(&suite.check_data()) {
        if was_written_in(lifetime.as_ref(), &suite.folder.join(&name)) {
            outputs.push(name);
        } else {
            obstacles.push(format!("the checks' file {name}"));
        }
    }
    if !obstacles.is_empty() {
        let dir = run.dir.clone();
        return Err(RunError::Changed { dir, obstacles });
    }
    strike(writer, |run| &mut run.check_data, &outputs)
}

/// Strikes the files that changed during the run from its record.
pub(super) fn strike_outputs(writer: &mut RunWriter, suite: &Suite) -> Result<(), RunError> {
    let mut outputs = Vec::new();
    for (name, recorded) in &writer.run().manifest.check_data {
        if file_digest(&suite.folder.join(name)) != *recorded {
            outputs.push(name.clone());
        }
    }
    strike(writer, |run| &mut run.check_data, &outputs)
}
