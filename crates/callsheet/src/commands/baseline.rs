//! The flags that name a baseline, and the verdict on a run with or without one.

use std::path::{Path, PathBuf};

use callsheet_engine::RunVerdict;
use callsheet_files::prose::argument;
use callsheet_report::terminal;
use callsheet_runs::compare::{CaseScope, Comparison, comparable, compare};
use callsheet_runs::{Manifest, Run};

use crate::output::Output;

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// Gate on the comparison with this run
    #[arg(long, value_name = "RUN")]
    baseline: Option<PathBuf>,
    /// Compare only the cases that both runs have unchanged
    #[arg(long, requires = "baseline")]
    shared: bool,
}

/// The run to compare with and which cases to compare, if a baseline was named.
pub struct Baseline(Option<(Run, CaseScope)>);

impl BaselineArgs {
    pub fn open(&self, output: Output) -> anyhow::Result<Baseline> {
        let run = self
            .baseline
            .as_deref()
            .map(|dir| output.open_run(dir))
            .transpose()?;
        Ok(Baseline(run.map(|run| (run, scope(self.shared)))))
    }
}

pub fn scope(shared: bool) -> CaseScope {
    if shared {
        CaseScope::Shared
    } else {
        CaseScope::Whole
    }
}

impl Baseline {
    pub fn get(&self) -> Option<(&Run, CaseScope)> {
        self.0.as_ref().map(|(run, scope)| (run, *scope))
    }

    /// Puts another run in the baseline's place, to be compared over the same cases.
    pub fn replace(&mut self, run: Run) {
        if let Some((baseline, _)) = &mut self.0 {
            *baseline = run;
        }
    }

    /// Readies the baseline for being shown beside a run.
    pub fn mask_values_of(&mut self, run: &Run) -> anyhow::Result<()> {
        if let Some((baseline, _)) = &mut self.0 {
            baseline.mask_values_of(run)?;
        }
        Ok(())
    }

    /// Refuses a run that could not be compared, before anything is spent on it.
    pub fn admit(&self, manifest: &Manifest) -> anyhow::Result<()> {
        if let Some((baseline, scope)) = self.get() {
            comparable(&baseline.manifest, manifest, scope)?;
        }
        Ok(())
    }

    pub fn compare(&self, run: &Run) -> anyhow::Result<Option<Comparison>> {
        Ok(self
            .get()
            .map(|(baseline, scope)| compare(baseline, run, scope))
            .transpose()?)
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
        let quoted = |path: &Path| argument(&path.to_string_lossy());
        let mut command = format!("callsheet report {}", quoted(&run.dir));
        if let Some((baseline, scope)) = self.get() {
            command += &format!(" --baseline {}", quoted(&baseline.dir));
            if scope == CaseScope::Shared {
                command += " --shared";
            }
        }
        command + " --open"
    }
}

fn verdict_text(run: &Run, verdict: &RunVerdict) -> anyhow::Result<String> {
    let summary = &verdict.summary;
    if let Some(partition) = &run.manifest.partition {
        return Ok(format!(
            "{}{}\nThis is part {}. `callsheet merge` gives the verdict.\n",
            terminal::failures(run)?,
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
        terminal::failures(run)?,
        terminal::comparison_details(comparison, false),
        terminal::totals(summary),
        terminal::comparison_verdict(comparison)
    ))
}
