//! `callsheet label`

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use callsheet_core::suite::Suite;
use callsheet_engine::{RunVerdict, is_suite_of};
use callsheet_report::LabelPage;
use callsheet_report::figures::count;
use callsheet_runs::labelling::{Labels, Trials};
use callsheet_runs::{Run, RunError, RunWriter};
use serde_json::json;

use super::baseline::BaselineArgs;
use super::models::Models;
use super::page::PageArgs;
use super::settling::{folder, how_to_settle, rescore_command};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct LabelArgs {
    /// The run. It keeps the labels, and its trials are scored with them
    run: PathBuf,
    /// Label N of the judge's questions, drawn at random and without its answers [default: the undecided ones]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The suite that the run was made with [default: where it was then]
    #[arg(long)]
    suite: Option<PathBuf>,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    page: PageArgs,
}

impl LabelArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let manifest = Run::open(&self.run)?.manifest;
        if manifest.partition.is_some() {
            let name = self.run.display();
            bail!("{name} is only a part of a run: `merge` the parts first");
        }
        // The writer keeps other processes out, so that no label is written over.
        let mut writer = RunWriter::resume(&self.run, manifest).map_err(without_hint)?;
        let mut run = writer.run().clone();
        run.masking.reveal = output.reveal;
        let suite = &self.suite_of(&run)?;
        let mut baseline = self.baseline.open(output)?;
        baseline.bring_up_with(suite, &run)?;
        // A baseline that cannot be compared is refused before anyone has done any work.
        baseline.compare(&run)?;

        let mut runs = vec![&run];
        runs.extend(baseline.get().map(|(baseline, _)| baseline));
        let labels = Labels::of_runs(runs.iter().copied())?;
        let questions = match self.sample {
            Some(size) => Trials {
                suite,
                runs: vec![&run],
            }
            .sample(size as usize)?,
            None => Trials { suite, runs }.undecided(&labels)?,
        };
        let asked = questions.len();
        let mut page = LabelPage::new(suite, &run, questions, labels, self.sample.is_some());
        let mut is_finished = true;
        if asked == 0 {
            output.note(self.why_nothing_is_asked());
        } else {
            let task = format!("Label {}", count(asked, "question"));
            is_finished = self.page.serve(&mut page, &task, &self.run, output)?;
            output.note(&format!("Labelled {} of {asked}.", page.labelled()));
        }
        let labelled = page.labelled();
        let labels = page.labels;

        writer.take_labels(suite, &labels)?;
        let mut run = writer.finish()?;
        run.masking.reveal = output.reveal;
        let exit = if self.sample.is_some() && labelled < asked {
            output.result(&json!({"questions": asked, "labelled": labelled}), || {
                Ok(SAMPLE_UNFINISHED.to_owned())
            })?;
            Exit::NoVerdict
        } else {
            baseline.relabel(suite, &labels)?;
            let verdict = RunVerdict::of(&run, baseline.get())?;
            let mut advice = how_to_settle(&run, baseline.get());
            if self.sample.is_some() && asked > 0 && suite.scoring.judge.is_some() {
                let run = folder(&run);
                advice +=
                    &format!("\nTo see how well the judge agrees:\n  callsheet agreement {run}\n");
            }
            baseline.print_verdict(&run, &verdict, &advice, output)?;
            verdict.standing.into()
        };
        Ok(if is_finished { exit } else { Exit::Interrupted })
    }

    /// Loads the run's own suite. With any other, the labelled trials would be scored unlike the rest.
    fn suite_of(&self, run: &Run) -> anyhow::Result<Suite> {
        let given = run.manifest.suite_arguments.clone().unwrap_or_default();
        let name = self.run.display();
        let path = self.suite.as_deref().unwrap_or(Path::new(&given.path));
        if self.suite.is_none() && !path.exists() {
            bail!(
                "the suite of {name} is not where it was when that was run: name it with --suite"
            );
        }
        let suite = Models::of(&given).load(path)?;
        if !is_suite_of(&suite, &run.manifest) {
            let mut moved = run.clone();
            moved.manifest.suite_arguments = Some(Models::of(&given).with_suite(path));
            bail!(
                "the suite or Callsheet has changed since {name} was scored. Score it again, which keeps its \
                 labels, and label the new run:\n  {}",
                rescore_command(&moved, None, None)
            );
        }
        Ok(suite)
    }

    fn why_nothing_is_asked(&self) -> &'static str {
        match self.sample {
            Some(_) => {
                "There is nothing to label: no check of this run has a question for a judge."
            }
            None => {
                "There is nothing to label: no check waits for an answer. To check the judge, add --sample N."
            }
        }
    }
}

const SAMPLE_UNFINISHED: &str = "The run's failures would give the judge's answers away, so they are not shown \
    until the sample is labelled. Run this command again to go on.\n";

/// The usual advice on a busy run names a flag that this command lacks.
fn without_hint(error: RunError) -> anyhow::Error {
    match error {
        RunError::Busy(_) => anyhow!("{error}: wait for it to end"),
        _ => error.into(),
    }
}
