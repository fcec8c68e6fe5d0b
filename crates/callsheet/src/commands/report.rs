//! `callsheet report`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};
use callsheet_files::input::extension;
use callsheet_files::output::ensure_replaceable;
use callsheet_files::output::write_file;
use callsheet_report::csv::csv;
use callsheet_report::html::{Against, html};
use callsheet_report::junit::junit;
use callsheet_report::markdown::markdown;
use callsheet_report::replacing::is_run_report;
use callsheet_runs::Run;
use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::baseline::BaselineArgs;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Report {
    /// A run's folder. Given several, the page is about the latest, and draws the history of all
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    baseline: BaselineArgs,
    /// The kind of report [default: by the ending of --out]
    #[arg(long, ignore_case = true, required_unless_present_any = ["out", "open"])]
    format: Option<Format>,
    /// The file to write [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the page and open it. --out then defaults to report.html in the run's folder
    #[arg(long)]
    open: bool,
}

/// The aliases are the files' endings.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[value(alias = "htm")]
    Html,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "xml")]
    Junit,
    Csv,
}

impl Report {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let (mut run, earlier) = self.latest_and_earlier(output)?;
        let mut out = self.out.clone();
        if out.is_none() && self.open {
            out = Some(run.dir.join("report.html"));
        }
        let format = self.choose_format(out.as_deref())?;
        if let Some(out) = &out {
            check_can_be_written(out)?;
        }
        let text = self.render(format, &mut run, &earlier, output)?;
        if let Some(out) = &out {
            write_file(out, text)?;
            output.note(&format!("Wrote {}", out.display()));
            if self.open {
                output.open(out);
            }
            let object = json!({"format": format, "out": out.to_string_lossy()});
            output.result(&object, || Ok(String::new()))?;
        } else if output.json {
            let object = json!({"format": format, "text": text});
            output.result(&object, || Ok(String::new()))?;
        } else {
            output.result(&(), || Ok(text))?;
        }
        Ok(Exit::Pass)
    }

    /// The format that is asked for, if the other flags suit it.
    fn choose_format(&self, out: Option<&Path>) -> anyhow::Result<Format> {
        let by_ending = out.and_then(|out| Format::from_str(&extension(out), true).ok());
        let Some(format) = self.format.or(by_ending) else {
            bail!("the ending of --out names no format: give --format");
        };
        if self.runs.len() > 1 && format != Format::Html {
            bail!("only --format html takes several runs: give one, and any other as --baseline");
        }
        if self.open && format != Format::Html {
            bail!("--open is only for --format html");
        }
        Ok(format)
    }

    fn render(
        &self,
        format: Format,
        run: &mut Run,
        earlier: &[Run],
        output: Output,
    ) -> anyhow::Result<String> {
        let mut baseline = self.baseline.open(output)?;
        baseline.bring_up_to(run, output)?;
        baseline.mask_values_of(run)?;
        let comparison = baseline.compare(run)?;
        let comparison = comparison.as_ref();
        Ok(match format {
            Format::Html => {
                let against = match (baseline.get(), comparison) {
                    (Some((baseline, _)), Some(comparison)) => Some(Against {
                        baseline,
                        comparison,
                    }),
                    _ => None,
                };
                html(run, against, earlier)?
            }
            Format::Markdown => markdown(run, comparison)?,
            Format::Junit => junit(run, comparison)?,
            Format::Csv => csv(run, comparison)?,
        })
    }

    /// Opens the runs. Returns the latest, and the others of its suite from the oldest on.
    fn latest_and_earlier(&self, output: Output) -> anyhow::Result<(Run, Vec<Run>)> {
        let mut runs = self
            .runs
            .iter()
            .map(|dir| output.open_run(dir))
            .collect::<Result<Vec<_>, _>>()?;
        runs.sort_by_cached_key(place_in_history);
        let latest = runs.pop().context("no run was given")?;
        for other in runs.extract_if(.., |run| run.manifest.suite != latest.manifest.suite) {
            let (dir, suite) = (other.dir.display(), &other.manifest.suite);
            output.note(&format!(
                "{dir} is left out, as it is a run of another suite, `{suite}`."
            ));
        }
        if !runs.is_empty() {
            output.note(&format!(
                "The page is about the latest run, {}.",
                latest.dir.display()
            ));
        }
        Ok((latest, runs))
    }
}

/// A rescored run stands where its agent ran. Old runs know only their second, so their files break a tie.
fn place_in_history(run: &Run) -> (String, String, Option<SystemTime>) {
    let manifest = &run.manifest;
    let (played, started) = (manifest.played().to_owned(), manifest.started.clone());
    (played, started, run.last_written())
}

fn check_can_be_written(out: &Path) -> anyhow::Result<()> {
    // An empty file may be replaced, and a run's trials may still be empty.
    if Run::owns(out) {
        bail!("{} is a part of a run: choose another --out", out.display());
    }
    Ok(ensure_replaceable(
        out,
        "an earlier report of a run",
        is_run_report,
    )?)
}
