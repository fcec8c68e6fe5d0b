//! `callsheet silver calibrate`

use std::path::{Path, PathBuf};

use callsheet_core::suite::{MAX_REPEATS, Suite};
use callsheet_engine::{AgentUnderTest, Repeats, RunEnding, RunOptions};
use callsheet_runs::Run;
use callsheet_silver::calibrate::{Attempt, AttemptEnding};
use callsheet_silver::store::shown;
use callsheet_silver::terminal::{
    calibration_text, undecided_calibration_text, unfinished_calibration_text,
};
use serde_json::json;

use super::project_args::{FeatureArgs, conclude};
use crate::commands::execution::run_with_progress;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Calibrate {
    #[command(flatten)]
    target: FeatureArgs,
    /// An agent file [default: the project's `agent`, or its agent.yaml]
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// The file of an earlier or better agent, to see whether both sets move alike from it
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Trials of each case
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    repeats: Option<u32>,
    /// Finish the last calibration's runs. Trials that ended in errors are tried again
    #[arg(long)]
    resume: bool,
    /// Trials at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
}

impl Calibrate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let batch = self.target.batch(&project)?;
        let attempt = Attempt::begin(batch, self.resume)?;
        let agent = self.agent.as_deref().unwrap_or(&project.agent);
        let baseline = self.baseline.as_deref();
        // A mistake in the baseline's file should not wait for the agent's runs.
        let gold = attempt.gold_suite()?;
        AgentUnderTest::load(agent, &gold)?;
        if let Some(baseline) = baseline {
            AgentUnderTest::load(baseline, &gold)?;
        }

        let runs = shown(&attempt.folder);
        let run = |suite, file: &Path, out| self.run(suite, file, out, output);
        match attempt.calibrate(agent, baseline, run)? {
            AttemptEnding::Interrupted => Ok(Exit::Interrupted),
            ending @ (AttemptEnding::HasErrors | AttemptEnding::Undecided) => {
                let object = json!({"verdict": null, "runs": runs});
                let text = match ending {
                    AttemptEnding::Undecided => undecided_calibration_text(&runs),
                    _ => unfinished_calibration_text(&runs),
                };
                conclude(output, &project, batch.feature, &object, &text)?;
                Ok(Exit::NoVerdict)
            }
            AttemptEnding::Calibrated(calibration) => {
                for warning in &calibration.warnings {
                    output.note(&format!("warning: {warning}"));
                }
                let text = calibration_text(&calibration, &runs);
                conclude(output, &project, batch.feature, &calibration, &text)?;
                Ok(if calibration.diverges() {
                    Exit::Fail
                } else {
                    Exit::Pass
                })
            }
        }
    }

    /// Runs one agent on one set. It returns `None` if the user stopped the run.
    fn run(
        &self,
        suite: Suite,
        agent: &Path,
        out: PathBuf,
        output: Output,
    ) -> anyhow::Result<Option<Run>> {
        let agent = AgentUnderTest::load(agent, &suite)?;
        let options = RunOptions {
            repeats: self.repeats.map_or(Repeats::PerCase, Repeats::Fixed),
            out: Some(out),
            resume: true,
            concurrency: self.concurrency.into(),
            ..RunOptions::default()
        };
        let result = run_with_progress(suite, agent, options, output)?;
        match result.ending {
            RunEnding::Finished => {}
            RunEnding::Stopped(cause) => output.note(&format!("The run stopped early: {cause}")),
            RunEnding::Cancelled => {
                output.note("Interrupted. The finished trials are saved. To go on, add: --resume");
                return Ok(None);
            }
        }
        Ok(Some(result.run))
    }
}
