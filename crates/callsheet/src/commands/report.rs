//! `callsheet report`

use std::path::PathBuf;

use anyhow::{Context, bail};
use callsheet_core::input::extension;
use callsheet_core::output::write_file;
use callsheet_core::run::Run;
use callsheet_report::{csv::csv, junit::junit, markdown::markdown};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::baseline::BaselineArgs;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Report {
    /// A run's folder
    run: PathBuf,
    #[command(flatten)]
    baseline: BaselineArgs,
    /// [default: by the ending of --out]
    #[arg(long, ignore_case = true, required_unless_present = "out")]
    format: Option<Format>,
    /// The file to write [default: stdout]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// The aliases are the files' endings.
#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "xml")]
    Junit,
    Csv,
}

impl Report {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let by_ending = || Format::from_str(&extension(self.out.as_ref()?), true).ok();
        let format =
            self.format.or_else(by_ending).context("the ending of --out names no format: give --format")?;
        let run = Run::open(&self.run)?;
        let comparison = self.baseline.open()?.compare(&run)?;
        let text = match format {
            Format::Markdown => markdown(&run, comparison.as_ref())?,
            Format::Junit => junit(&run, comparison.as_ref())?,
            Format::Csv => csv(&run, comparison.as_ref())?,
        };
        match &self.out {
            Some(out) if Run::owns(out) => {
                bail!("{} is a part of a run: choose another --out", out.display())
            }
            Some(out) => {
                write_file(out, text)?;
                output.note(&format!("Wrote {}", out.display()));
                output
                    .result(&json!({"format": format, "out": out.to_string_lossy()}), || Ok(String::new()))?;
            }
            None if output.json => {
                output.result(&json!({"format": format, "text": text}), || Ok(String::new()))?
            }
            None => output.result(&(), || Ok(text))?,
        }
        Ok(Exit::Pass)
    }
}
