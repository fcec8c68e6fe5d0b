//! `callsheet silver calibrate`

use std::path::{Path, PathBuf};

use callsheet_core::suite::{MAX_REPEATS, Suite};
use callsheet_engine::{AgentUnderTest, Repeats, RunEnding, RunOptions};
use callsheet_runs::Run;
use callsheet_silver::calibrate::{Attempt, Sets};
use callsheet_silver::store::shown;
use callsheet_silver::terminal::{calibration_text, unfinished_calibration_text};
use serde_json::json;

use super::{FeatureArgs, conclude};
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
    /// Finish the last calibration's runs. Errors are tried again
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
        let agents = [
            ("agent", Some(self.agent.as_ref().unwrap_or(&project.agent))),
            ("baseline", self.baseline.as_ref()),
        ];
        let agents: Vec<_> = agents
            .into_iter()
            .filter_map(|(role, file)| Some((role, file?)))
            .collect();
        // A slip in the second file should not wait for the first agent's runs.
        let gold = attempt.suites()?.gold;
        agents
            .iter()
            .try_for_each(|(_, file)| AgentUnderTest::load(file, &gold).map(drop))?;

        let mut runs = Vec::new();
        for (role, file) in agents {
            let suites = attempt.suites()?;
            let run = |suite, set| {
                self.run(
                    suite,
                    file,
                    attempt.folder.join(format!("{role}-{set}")),
                    output,
                )
            };
            let Some(gold) = run(suites.gold, "gold")? else {
                return Ok(Exit::Interrupted);
            };
            let Some(silver) = run(suites.silver, "silver")? else {
                return Ok(Exit::Interrupted);
            };
            runs.push(Sets { gold, silver });
        }
        let folder = shown(&attempt.folder);
        let Some(calibration) = attempt.conclude(&runs[0], runs.get(1))? else {
            conclude(
                output,
                &project,
                batch.feature,
                &json!({"verdict": null, "runs": folder}),
                &unfinished_calibration_text(&folder),
            )?;
            return Ok(Exit::NoVerdict);
        };
        calibration
            .warnings
            .iter()
            .for_each(|warning| output.note(&format!("warning: {warning}")));
        let text = calibration_text(&calibration, &folder);
        conclude(output, &project, batch.feature, &calibration, &text)?;
        Ok(if calibration.diverges() {
            Exit::Fail
        } else {
            Exit::Pass
        })
    }

    /// `None` if the user stopped it.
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
