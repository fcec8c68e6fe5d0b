//! `run --record`

use anyhow::Context;
use callsheet_authoring::record::Recorder;
use callsheet_core::suite::Suite;
use callsheet_engine::{RunEnding, RunResult};
use callsheet_runs::Unrecordable;

use crate::output::Output;

/// Refuses a suite with nothing to record, before anything is run.
pub fn recorder_of(suite: &Suite) -> anyhow::Result<Recorder> {
    Recorder::of(suite).context(
        "--record keeps what live tools return, and this suite has none: give a tool `live: true` in tools.yaml",
    )
}

/// Records the live tools of a run that went to its end, and says what became of each.
pub fn record(recorder: &Recorder, result: &RunResult, output: Output) -> anyhow::Result<()> {
    if result.ending != RunEnding::Finished {
        output.note("Nothing is recorded, since the run did not finish.");
        return Ok(());
    }
    for tool in recorder.record(&result.run)? {
        output.note(&match tool.results {
            0 => format!(
                "`{}` stays live, since {}.",
                tool.name,
                why_live(tool.unrecordable)
            ),
            1 => format!(
                "`{}` now answers from 1 result in {}.",
                tool.name, tool.file
            ),
            count => format!(
                "`{}` now answers from {count} results in {}.",
                tool.name, tool.file
            ),
        });
    }
    Ok(())
}

fn why_live(unrecordable: Option<Unrecordable>) -> &'static str {
    match unrecordable {
        None => "no result of it was seen",
        Some(Unrecordable::MakesCalls) => {
            "other calls ran under it, which a recording would hide from the checks"
        }
        Some(Unrecordable::NotSwapped) => {
            "nothing could swap its body for a recording. If a Python or Node agent runs it, call `tools.wrap(fn)` on it"
        }
    }
}
