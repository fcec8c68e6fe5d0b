//! The flags that send the judge's questions through Batch files, and what is said about them after a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use callsheet_core::suite::Suite;
use callsheet_engine::{BatchJudge, BatchReport};
use callsheet_files::prose::argument;
use callsheet_report::figures::count;
use callsheet_runs::Run;
use callsheet_runs::compare::CaseScope;

use super::settling::{judge_to_suggest, rescore_command};

#[derive(Clone, clap::Args)]
pub struct BatchArgs {
    /// Write the judge's open questions to this file, for its provider's Batch API, and do not call the judge
    #[arg(long, value_name = "FILE")]
    batch_out: Option<PathBuf>,
    /// Take the judge's answers from this Batch result file, and do not call the judge. May be repeated
    #[arg(long, value_name = "FILE")]
    batch_in: Vec<PathBuf>,
}

/// The Batch files of one command, which take the place of calls to the judge.
pub struct Batch {
    args: BatchArgs,
    judge: Arc<BatchJudge>,
}

impl BatchArgs {
    pub fn has_results(&self) -> bool {
        !self.batch_in.is_empty()
    }

    /// Reads and checks the files, if either flag was given.
    pub fn open(&self, suite: &Suite) -> anyhow::Result<Option<Batch>> {
        if self.batch_out.is_none() && !self.has_results() {
            return Ok(None);
        }
        let Some(spec) = &suite.scoring.judge else {
            bail!(
                "a Batch file is for one judge, and none is named: add --judge {}, or another. It needs no key",
                judge_to_suggest()
            );
        };
        let judge = BatchJudge::open(spec, self.batch_out.as_deref(), &self.batch_in)?;
        Ok(Some(Batch {
            args: self.clone(),
            judge: Arc::new(judge),
        }))
    }
}

impl Batch {
    pub fn judge(&self) -> Arc<BatchJudge> {
        Arc::clone(&self.judge)
    }

    /// Says what was read and written, and how to go on.
    pub fn account(&self, run: &Run, baseline: Option<(&Run, CaseScope)>) -> String {
        let report = &self.judge.report();
        let mut lines = Vec::new();
        if self.args.has_results() {
            lines.push(what_was_read(report));
        }
        if report.too_long > 0 {
            lines.push(format!(
                "Left out, as the evidence is too long for a judge: {}.",
                count(report.too_long, "question")
            ));
        }
        if !report.files.is_empty() {
            lines.push(what_was_written(report, run, baseline));
        } else if report.open() > 0 {
            lines.push(
                "To write the open questions to a Batch file, add: --batch-out FILE".to_owned(),
            );
        } else if self.args.batch_out.is_some() {
            lines.push("No question is open, so there is nothing to submit.".to_owned());
        }
        format!("\n{}\n", lines.join("\n"))
    }
}

fn what_was_read(report: &BatchReport) -> String {
    let mut text = format!(
        "The Batch results answer {}.",
        count(report.answered, "question")
    );
    let mut causes = Vec::new();
    for (number, cause) in [
        (report.missing, "with no result"),
        (report.failed, "whose request failed"),
        (report.unclear, "with no clear verdict"),
        (report.conflicting, "with results that conflict"),
    ] {
        if number > 0 {
            causes.push(format!("{number} {cause}"));
        }
    }
    if !causes.is_empty() {
        text += &format!(" Still open: {}.", causes.join(", "));
    }
    if report.unmatched > 0 {
        text += &format!(
            " Passed over: {} for no open question. A result fits only the judge, trace and check that it was \
             asked about.",
            count(report.unmatched, "result")
        );
    }
    text
}

fn what_was_written(
    report: &BatchReport,
    run: &Run,
    baseline: Option<(&Run, CaseScope)>,
) -> String {
    let mut names = Vec::new();
    let mut result_flags = String::new();
    for file in &report.files {
        names.push(file.display().to_string());
        result_flags += &format!(
            " --batch-in {}",
            quoted(&file.with_extension("results.jsonl"))
        );
    }
    // A part of a run cannot be rescored.
    let next = if run.manifest.partition.is_some() {
        format!(
            "run this command again, with: --resume --out {}{result_flags}",
            quoted(&run.dir)
        )
    } else {
        format!(
            "run:\n  {}{result_flags}",
            rescore_command(run, baseline, None)
        )
    };
    format!(
        "Wrote {} for the judge to {}. Submit that as a Batch, save the results, and {next}",
        count(report.open(), "question"),
        names.join(", ")
    )
}

fn quoted(path: &Path) -> String {
    argument(&path.display().to_string())
}
