//! `callsheet run`

use std::path::{Path, PathBuf};

use anyhow::bail;
use callsheet_core::suite::{MAX_REPEATS, Suite};
use callsheet_engine::agent::Agent;
use callsheet_engine::runner::Player;
use callsheet_runs::compare::auto;
use callsheet_runs::{Part, Recording, Run};

use super::baseline::BaselineArgs;
use super::execution::Execution;
use super::selection::Selection;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    /// An agent file, a run to replay, or `reference` to play each case's own [default: agent.yaml in the
    /// suite's folder]
    #[arg(long, value_name = "FILE|RUN|reference")]
    agent: Option<PathBuf>,
    /// Trials of each wording, or `auto` to spend them where outcomes vary [default: the case's `repeats`, or 1]
    #[arg(long, value_name = "N|auto", value_parser = repeats)]
    repeats: Option<Repeats>,
    /// The most trials that `--repeats auto` may run [default: 5 a wording]
    #[arg(long, value_name = "TRIALS")]
    budget: Option<u64>,
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    models: super::models::Models,
    /// Run only part M of N, to be joined by `merge`
    #[arg(long, value_name = "M/N")]
    partition: Option<Part>,
    /// Run the trials in an order shuffled by this seed [default: the suite's order]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    Fixed(u32),
    Auto,
}

fn repeats(text: &str) -> Result<Repeats, String> {
    match text.parse() {
        Ok(count @ 1..=MAX_REPEATS) => Ok(Repeats::Fixed(count)),
        _ if text.eq_ignore_ascii_case("auto") => Ok(Repeats::Auto),
        _ => Err(format!(
            "expected `auto`, or a number from 1 to {MAX_REPEATS}"
        )),
    }
}

impl RunArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = self.models.load(&self.suite)?;
        let cases = self.selection.of(&suite)?.into_iter();
        let (player, baseline) = (self.player(&suite)?, self.baseline.open()?);
        let fixed = if let Some(Repeats::Fixed(count)) = self.repeats {
            Some(count)
        } else {
            None
        };
        let mut manifest = self.execution.plan(&suite, &player, cases, fixed)?;
        manifest.seed = self.seed.unwrap_or(0);
        baseline.admit(&manifest)?;
        match self.repeats {
            Some(Repeats::Auto) if player.is_live() => {
                auto::start(&mut manifest, baseline.get(), self.budget)?
            }
            Some(Repeats::Auto) => {
                bail!("--repeats auto needs an agent that can make new trials, not a recording")
            }
            _ if self.budget.is_some() => bail!("--budget is only for --repeats auto"),
            _ => {}
        }
        if let Some(part) = self.partition {
            manifest.keep_part(part);
        }
        self.execution
            .carry_out((suite, player, manifest), &baseline, output)
    }

    fn player(&self, suite: &Suite) -> anyhow::Result<Player> {
        Ok(match &self.agent {
            Some(name) if name == Path::new("reference") => Agent::reference().into(),
            Some(run) if run.is_dir() => Player::Replay(Box::new(Recording::new(Run::open(run)?))),
            Some(file) => Agent::load(file, suite)?.into(),
            None => Agent::load(&suite.folder.join("agent.yaml"), suite)?.into(),
        })
    }
}
