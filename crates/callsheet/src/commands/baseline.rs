//! The flags that name a baseline, and the verdict on a run with or without one.

use std::path::PathBuf;

use anyhow::bail;
use callsheet_core::suite::Suite;
use callsheet_engine::{RunVerdict, replay_baseline};
use callsheet_report::terminal;
use callsheet_runs::compare::{CaseScope, Comparison, comparable, compare};
use callsheet_runs::labelling::Labels;
use callsheet_runs::{BaselineReplay, Manifest, Run};
use tempfile::TempDir;

use super::models::suite_of;
use super::settling::{baseline_flags, folder};
use crate::output::Output;
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// Gate on the comparison with this run
    #[arg(long, value_name = "RUN")]
    baseline: Option<PathBuf>,
    /// Compare only the cases that both runs have unchanged
    #[arg(long, requires = "baseline")]
    shared: bool,
}

/// The run to compare with, if a baseline was named, and which cases to compare.
pub struct Baseline {
    run: Option<Run>,
    scope: CaseScope,
    /// Holds a replay of the baseline that is made for this command alone.
    scratch: Option<TempDir>,
}

impl BaselineArgs {
    pub fn open(&self, output: Output) -> anyhow::Result<Baseline> {
        let run = self
            .baseline
            .as_deref()
            .map(|dir| output.open_run(dir))
            .transpose()?;
        Ok(Baseline::new(run, self.shared))
    }
}

impl Baseline {
    pub fn new(run: Option<Run>, shared: bool) -> Self {
        let scope = if shared {
            CaseScope::Shared
        } else {
            CaseScope::Whole
        };
        Self {
            run,
            scope,
            scratch: None,
        }
    }

    pub fn get(&self) -> Option<(&Run, CaseScope)> {
        self.run.as_ref().map(|run| (run, self.scope))
    }

    /// Brings the baseline up to date with a run that has ended, and has the two share their labels.
    pub fn bring_up_to(&mut self, run: &mut Run, output: Output) -> anyhow::Result<()> {
        if !self.take_kept_replay(run)? {
            self.replay_for(&run.manifest)?;
        }
        self.share_labels(run, output)
    }

    /// Brings the baseline up to date with a run whose suite is at hand.
    pub fn bring_up_with(&mut self, suite: &Suite, run: &Run) -> anyhow::Result<()> {
        if !self.take_kept_replay(run)? && self.needs_replay(&run.manifest) {
            self.replay_with(suite.clone(), &run.manifest)?;
        }
        Ok(())
    }

    /// Takes the replay of the baseline that `run` keeps, if it has one.
    fn take_kept_replay(&mut self, run: &Run) -> anyhow::Result<bool> {
        if let Some(baseline) = &mut self.run
            && let Some(kept) = BaselineReplay::kept_by(run, baseline)?
        {
            *baseline = Run {
                masking: baseline.masking.clone(),
                ..kept
            };
            return Ok(true);
        }
        Ok(false)
    }

    fn needs_replay(&self, run: &Manifest) -> bool {
        let baseline = self.run.as_ref();
        baseline.is_some_and(|baseline| BaselineReplay::is_needed(&baseline.manifest, run))
    }

    /// Replays the baseline if it needs that, and if the run's suite is still where it was, unchanged.
    fn replay_for(&mut self, run: &Manifest) -> anyhow::Result<()> {
        if self.needs_replay(run)
            && let Some(suite) = suite_of(run)
        {
            self.replay_with(suite, run)?;
        }
        Ok(())
    }

    fn replay_with(&mut self, suite: Suite, run: &Manifest) -> anyhow::Result<()> {
        if let Some(baseline) = &mut self.run {
            let scratch = self.scratch.insert(TempDir::new()?);
            let replaying = replay_baseline(suite, baseline, run, scratch.path());
            let Some(replayed) = until_interrupted(replaying)? else {
                bail!("the replay of the baseline was interrupted");
            };
            if let Some(replayed) = replayed? {
                *baseline = replayed;
            }
        }
        Ok(())
    }

    /// Scores both runs with the labels of both, so that equal evidence has one verdict. No file is changed.
    pub fn share_labels(&mut self, run: &mut Run, output: Output) -> anyhow::Result<()> {
        let Some(baseline) = &mut self.run else {
            return Ok(());
        };
        let labels = Labels::of_runs([&*run, &*baseline])?;
        if labels.is_empty() {
            return Ok(());
        }
        if let Some(suite) = suite_of(&run.manifest) {
            run.relabel(&suite, &labels)?;
            return self.relabel(&suite, &labels);
        }
        if !labels.are_known_to(run)? || !labels.are_known_to(baseline)? {
            output.note(&format!(
                "warning: the two runs have different labels, and each is compared with its own, since the \
                 suite has moved or changed. To share them: callsheet rescore {} --suite SUITE --baseline {}",
                folder(run),
                folder(baseline)
            ));
        }
        Ok(())
    }

    /// Scores a baseline that is up to date with `suite` with these labels. Its files are not changed.
    pub fn relabel(&mut self, suite: &Suite, labels: &Labels) -> anyhow::Result<()> {
        if let Some(baseline) = &mut self.run {
            baseline.relabel(suite, labels)?;
        }
        Ok(())
    }

    /// Readies the baseline for being shown beside a run.
    pub fn mask_values_of(&mut self, run: &Run) -> anyhow::Result<()> {
        if let Some(baseline) = &mut self.run {
            baseline.mask_values_of(run)?;
        }
        Ok(())
    }

    /// Brings the baseline up to date with a run that is yet to be written, or refuses that run.
    pub fn admit(&mut self, manifest: &Manifest) -> anyhow::Result<()> {
        self.replay_for(manifest)?;
        if let Some((baseline, scope)) = self.get() {
            comparable(&baseline.manifest, manifest, scope)?;
        }
        Ok(())
    }

    pub fn compare(&self, run: &Run) -> anyhow::Result<Option<Comparison>> {
        let Some((baseline, scope)) = self.get() else {
            return Ok(None);
        };
        let comparison = compare(baseline, run, scope)?;
        Ok(Some(comparison.with_causes(baseline, run)?))
    }

    /// Prints a run's verdict, the advice on how to go on, and the command that shows the run in a browser.
    pub fn print_verdict(
        &self,
        run: &Run,
        verdict: &RunVerdict,
        advice: &str,
        output: Output,
    ) -> anyhow::Result<()> {
        output.result(verdict, || verdict_text(run, verdict))?;
        output.advise(advice)?;
        if run.manifest.partition.is_none() {
            output.note(&format!(
                "See it in a browser: {}",
                self.report_command(run)
            ));
        }
        Ok(())
    }

    fn report_command(&self, run: &Run) -> String {
        let flags = baseline_flags(self.get());
        format!("callsheet report {}{flags} --open", folder(run))
    }
}

fn verdict_text(run: &Run, verdict: &RunVerdict) -> anyhow::Result<String> {
    let summary = &verdict.summary;
    if let Some(partition) = &run.manifest.partition {
        return Ok(format!(
            "{}{}\nThis is part {}. `callsheet merge` gives the verdict.\n",
            terminal::failures(run, None)?,
            terminal::totals(summary),
            partition.part
        ));
    }
    let Some(comparison) = &verdict.comparison else {
        return Ok(terminal::whole_run(run, summary)?);
    };
    Ok(format!(
        "{}\n{}{}\n{}\n{}",
        terminal::comparison_opening(comparison),
        terminal::failures(run, Some(comparison))?,
        terminal::comparison_details(comparison, false),
        terminal::totals(summary),
        terminal::comparison_verdict(comparison)
    ))
}
