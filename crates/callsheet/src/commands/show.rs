//! `callsheet show`

use std::path::PathBuf;

use anyhow::anyhow;
use callsheet_core::input::suggestion;
use callsheet_core::run::{Run, Summary};
use callsheet_core::verdict::Status;
use callsheet_report::figures::count;
use callsheet_report::terminal;
use serde_json::json;

use crate::output::{Exit, Output};

/// More failures than this would push the summary off the screen.
const MOST_FAILURES: usize = 20;

#[derive(clap::Args)]
pub struct Show {
    /// A run's folder
    run: PathBuf,
    /// A case's id
    case: Option<String>,
}

impl Show {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let run = Run::open(&self.run)?;
        let Some(id) = self.case else {
            let summary = Summary::of(&run);
            output.result(&summary, || describe(&run, &summary))?;
            return Ok(Exit::Pass);
        };
        let ids = || run.manifest.cases.iter().map(|case| case.id.as_str());
        let case = ids()
            .position(|other| other == id)
            .ok_or_else(|| anyhow!("this run has no case `{id}`: {}", suggestion(&id, ids())))?;
        let trials = run.trials(run.outcomes_of(case))?.collect::<Result<Vec<_>, _>>()?;
        output.result(&json!({"case": id, "trials": trials}), || match trials.as_slice() {
            [] => Ok("No trial of this case has ended.\n".to_owned()),
            _ => Ok(trials.iter().map(terminal::whole_trial).collect::<Vec<_>>().join("\n")),
        })?;
        Ok(Exit::Pass)
    }
}

/// A run's failures, its figures and its verdict.
pub fn describe(run: &Run, summary: &Summary) -> anyhow::Result<String> {
    Ok(format!("{}{}\n{}", failures(run)?, terminal::summary(summary), terminal::standing(summary)))
}

/// The worst trial of each case that did not pass, critical ones first.
pub fn failures(run: &Run) -> anyhow::Result<String> {
    let worst = run.worst_outcomes();
    let mut text = String::new();
    for (outcome, trial) in worst.iter().zip(run.trials(worst.iter().copied().take(MOST_FAILURES))?) {
        let outcomes = run.outcomes_of(outcome.key.case);
        let not_passed = outcomes.iter().filter(|outcome| outcome.status != Status::Passed).count();
        let note = if outcomes.len() > 1 {
            format!(" ({not_passed} of {} trials)", outcomes.len())
        } else {
            String::new()
        };
        text += &(terminal::failure(&trial?, &note) + "\n");
    }
    if !worst.is_empty() {
        let more = worst.len().saturating_sub(MOST_FAILURES);
        let more =
            if more > 0 { format!("{} more did not pass. ", count(more, "case")) } else { String::new() };
        text += &terminal::plain(&format!(
            "{more}See a whole trace with: callsheet show {} CASE\n\n",
            run.dir.display()
        ));
    }
    Ok(text)
}
