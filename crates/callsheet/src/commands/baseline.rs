//! The flags that name a baseline, and the verdict on a run with or without one.

use std::path::{Path, PathBuf};

use callsheet_files::prose::argument;
use callsheet_report::terminal;
use callsheet_runs::compare::{CaseScope, Comparison, comparable, compare};
use callsheet_runs::{Manifest, Run, Summary};
use serde::Serialize;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct BaselineArgs {
    /// Gate on the comparison with this run
    #[arg(long, value_name = "RUN")]
    baseline: Option<PathBuf>,
    /// Compare only the cases that both runs have unchanged
    #[arg(long, requires = "baseline")]
    shared: bool,
}

/// It may hold no run.
pub struct Baseline(Option<(Run, CaseScope)>);

impl BaselineArgs {
    pub fn open(&self) -> anyhow::Result<Baseline> {
        let run = self.baseline.as_deref().map(Run::open).transpose()?;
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

    /// Refuses a run that could not be compared, before anything is spent on it.
    pub fn admit(&self, manifest: &Manifest) -> anyhow::Result<()> {
        self.get()
            .map(|(baseline, scope)| comparable(&baseline.manifest, manifest, scope))
            .transpose()?;
        Ok(())
    }

    pub fn compare(&self, run: &Run) -> anyhow::Result<Option<Comparison>> {
        Ok(self
            .get()
            .map(|(baseline, scope)| compare(baseline, run, scope))
            .transpose()?)
    }

    /// Prints a run's result, and gives the gate's exit code.
    pub fn conclude(&self, run: &Run, output: Output) -> anyhow::Result<Exit> {
        #[derive(Serialize)]
        struct Compared<'a> {
            #[serde(flatten)]
            summary: &'a Summary,
            comparison: &'a Comparison,
        }
        let mut summary = Summary::of(run);
        if let Some(partition) = &run.manifest.partition {
            output.result(&summary, || {
                let verdict = format!(
                    "This is part {}. `callsheet merge` gives the verdict.",
                    partition.part
                );
                Ok(format!(
                    "{}{}\n{verdict}\n",
                    terminal::failures(run)?,
                    terminal::totals(&summary)
                ))
            })?;
            // A scheduler retries what fails, and would do so until the agent got lucky.
            return Ok(if summary.errors > 0 {
                Exit::NoVerdict
            } else {
                Exit::Pass
            });
        }
        let Some(comparison) = self.compare(run)? else {
            output.result(&summary, || Ok(terminal::whole_run(run, &summary)?))?;
            self.offer_page(run, output);
            return Ok(summary.standing.into());
        };
        summary.standing = comparison.verdict.into();
        summary.min_pass_rate = run.manifest.gate.min_pass_rate.unwrap_or(0.0);
        output.result(
            &Compared {
                summary: &summary,
                comparison: &comparison,
            },
            || {
                Ok(format!(
                    "{}\n{}{}\n{}\n{}",
                    terminal::comparison_opening(&comparison),
                    terminal::failures(run)?,
                    terminal::comparison_details(&comparison, false),
                    terminal::totals(&summary),
                    terminal::comparison_verdict(&comparison)
                ))
            },
        )?;
        self.offer_page(run, output);
        Ok(summary.standing.into())
    }

    fn offer_page(&self, run: &Run, output: Output) {
        let path = |path: &Path| argument(&path.to_string_lossy());
        let against = self.get().map(|(baseline, scope)| {
            let shared = if scope == CaseScope::Shared {
                " --shared"
            } else {
                ""
            };
            format!(" --baseline {}{shared}", path(&baseline.dir))
        });
        let against = against.unwrap_or_default();
        output.note(&format!(
            "See it in a browser: callsheet report {}{against} --open",
            path(&run.dir)
        ));
    }
}
