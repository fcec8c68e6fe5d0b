//! What `run` and `rescore` share: where the run goes, and taking it to its verdict.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Case, Suite};
use callsheet_engine::runner::{Ending, Event, Job, Player};
use callsheet_engine::trial::Scorer;
use callsheet_runs::compare::CaseScope;
use callsheet_runs::{Manifest, Run, RunError, RunWriter};

use super::baseline::Baseline;
use crate::output::{Exit, Output};
use crate::progress::Progress;
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct Execution {
    /// Where to write the run [default: a new folder under runs/]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Finish the run in --out, or start it if there is none. Errors are tried again, failures never
    #[arg(long, requires = "out")]
    resume: bool,
    /// Trials at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
    /// Refuse a suite that has no lock, or differs from it
    #[arg(long)]
    locked: bool,
}

/// How a run's trials ended. `None` if the user stopped them.
type Played = Option<Result<Ending, RunError>>;

impl Execution {
    /// Starts the run in `out`, or finishes it.
    pub fn resuming(out: PathBuf, concurrency: u16) -> Self {
        Self {
            out: Some(out),
            resume: true,
            concurrency,
            locked: false,
        }
    }

    /// The manifest of a new run of `cases`.
    pub fn plan<'a>(
        &self,
        suite: &Suite,
        player: &Player,
        cases: impl Iterator<Item = &'a Case>,
        repeats: Option<u32>,
    ) -> anyhow::Result<Manifest> {
        let lock = LockStatus::of(suite)?;
        if self.locked && !matches!(lock, LockStatus::Matches { .. }) {
            anyhow::bail!("--locked was given. {lock}");
        }
        player
            .plan(suite, &lock, cases, repeats)
            .map_err(anyhow::Error::msg)
    }

    pub fn play(
        self,
        (suite, player, manifest): (Suite, Player, Manifest),
        baseline: Option<(&Run, CaseScope)>,
        output: Output,
    ) -> anyhow::Result<(Run, Played)> {
        let scorer = Scorer::new(&suite).map_err(|cause| anyhow!(cause))?;
        let out = self.out.unwrap_or_else(new_folder);
        if baseline.is_some_and(|(run, _)| run.dir.canonicalize().ok() == out.canonicalize().ok()) {
            anyhow::bail!(
                "--out is the baseline, and a run compared with itself would pass: choose another"
            );
        }
        let mut writer = if self.resume {
            RunWriter::resume(&out, manifest)
        } else {
            RunWriter::create(&out, manifest)
        }?;
        let Run {
            manifest, outcomes, ..
        } = writer.run();
        if !outcomes.is_empty() {
            output.note(&format!(
                "Resuming: {} of {} trials have ended.",
                outcomes.len(),
                manifest.planned()
            ));
        }
        // One part cannot tell whether the whole is inconclusive.
        let settle_against = baseline.filter(|_| manifest.partition.is_none());
        let job = Job::new(suite, player, scorer, manifest, self.concurrency.into());

        let mut progress = Progress::of("trials");
        let ending =
            until_interrupted(job.run(&mut writer, settle_against, |event| match event {
                Event::Planned(trials) => progress.extend(trials),
                Event::Ended(trial) => progress.advance(trial.verdict.status),
            }))?;
        drop(progress);
        if ending.is_none() {
            job.save_unjudged(&mut writer)?;
        }
        Ok((writer.finish()?, ending))
    }

    pub fn carry_out(
        self,
        work: (Suite, Player, Manifest),
        baseline: &Baseline,
        output: Output,
    ) -> anyhow::Result<Exit> {
        let (run, ending) = self.play(work, baseline.get(), output)?;
        let exit = baseline.conclude(&run, output)?;
        let resume = format!(
            "The finished trials are saved. To go on, add: --resume --out {}",
            run.dir.display()
        );
        let cause = match ending {
            None => {
                output.note(&format!("Interrupted. {resume}"));
                return Ok(Exit::Interrupted);
            }
            Some(Ok(Ending::Finished)) => return Ok(exit),
            Some(Ok(Ending::Stopped(cause))) => cause,
            Some(Err(error)) => error.to_string(),
        };
        output.note(&format!("The run stopped early: {cause}\n{resume}"));
        Ok(if exit == Exit::Pass {
            Exit::NoVerdict
        } else {
            exit
        })
    }
}

fn new_folder() -> PathBuf {
    let first =
        Path::new("runs").join(jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string());
    let numbered = (2..).map(|number| PathBuf::from(format!("{}-{number}", first.display())));
    // Making the folder claims it, so two runs that start in one second cannot share it.
    let is_taken = |folder: &PathBuf| {
        let made = std::fs::create_dir_all("runs").and_then(|()| std::fs::create_dir(folder));
        made.is_err() && folder.exists()
    };
    std::iter::once(first.clone())
        .chain(numbered)
        .find(|folder| !is_taken(folder))
        .unwrap_or_default()
}
