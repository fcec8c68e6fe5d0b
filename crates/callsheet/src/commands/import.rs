//! `callsheet import`

use std::path::PathBuf;

use anyhow::bail;
use callsheet_core::suite::{CaseSource, Suite};
use callsheet_files::input::extension;
use callsheet_production::import::{Import, Product};
use callsheet_production::terminal::{imported, nothing_imported};
use callsheet_text::dedup::DEFAULT_THRESHOLD;

use super::sanitising::Sanitising;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Chat logs, OTLP JSON or Jaeger exports, gzipped or not, or folders of them
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// A new .yaml, .json or .jsonl file, or a new folder for a suite
    #[arg(long, value_name = "FILE|DIR")]
    out: PathBuf,
    /// What to write
    #[arg(long = "as", value_name = "WHAT", default_value = "cases", value_parser = ["cases", "transcripts", "suite"])]
    product: String,
    /// The suite that transcripts are for, or whose cases drafts should not repeat
    #[arg(long, required_if_eq("product", "transcripts"))]
    suite: Option<PathBuf>,
    /// The drafts' source
    #[arg(long, default_value = "production", value_parser = ["production", "known-failure"])]
    source: String,
    /// The drafts' feature
    #[arg(long, value_name = "NAME")]
    feature: Option<String>,
    /// The overlap of the user's words from which a conversation is a near-duplicate
    #[arg(long, value_name = "0..1", default_value_t = DEFAULT_THRESHOLD, value_parser = share)]
    threshold: f64,
    /// Write near-duplicates too
    #[arg(long, conflicts_with = "threshold")]
    keep_duplicates: bool,
    /// The most drafts to write
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Leave out records that cannot be read, instead of stopping
    #[arg(long)]
    skip_invalid: bool,
    #[command(flatten)]
    sanitising: Sanitising,
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| *share > 0.0 && *share <= 1.0)
        .ok_or("expected a number above 0 and at most 1")
}

impl ImportArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let product = match (self.product.as_str(), extension(&self.out).as_str()) {
            ("suite", _) => Product::Suite,
            ("cases", "") => bail!(
                "`--out` must end in .yaml, .json or .jsonl; for a folder with a suite, add `--as suite`"
            ),
            ("cases", _) => Product::Cases,
            (_, "jsonl" | "json") => Product::Transcripts,
            _ => bail!("transcripts are JSON Lines: `--out` must end in .jsonl"),
        };
        let suite = self.suite.as_deref().map(Suite::load).transpose()?;
        let import = Import {
            inputs: &self.inputs,
            out: &self.out,
            product,
            suite: suite.as_ref(),
            source: if self.source == "production" {
                CaseSource::Production
            } else {
                CaseSource::KnownFailure
            },
            feature: self.feature.as_deref(),
            threshold: (!self.keep_duplicates).then_some(self.threshold),
            limit: self.limit as usize,
            skip_invalid: self.skip_invalid,
        };
        let report = import.run(&mut self.sanitising.sanitiser(suite.as_ref(), output)?)?;
        if report.is_fruitless() {
            bail!("{}", nothing_imported(&report));
        }
        output.result(&report, || Ok(imported(&report, product, &self.out)))?;
        Ok(Exit::Pass)
    }
}
