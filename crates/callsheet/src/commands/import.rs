//! `callsheet import`

use std::path::{Path, PathBuf};

use anyhow::bail;
use callsheet_core::suite::{CaseSource, Suite};
use callsheet_files::input::{Problems, extension};
use callsheet_production::import::{Import, ImportError, ImportReport, LeftOut, OutputKind};
use callsheet_production::sanitise::PrivateKind;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;
use callsheet_text::dedup::DEFAULT_THRESHOLD;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::sanitising::{Sanitising, private_kinds, replaced_text};
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Chat logs, or exports of OTLP, Jaeger, Langfuse or LangSmith, gzipped or not, or folders of them
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// A new .yaml, .json or .jsonl file, or a new folder for a suite
    #[arg(long, value_name = "FILE|DIR")]
    out: PathBuf,
    /// What to write
    #[arg(long = "as", value_name = "WHAT", default_value = "cases", value_parser = output_kinds())]
    output_kind: OutputKind,
    /// The suite that transcripts are for, or whose cases drafts should not repeat
    #[arg(long, required_if_eq("output_kind", "transcripts"))]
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
    /// Print the real values of these kinds that were replaced
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = private_kinds(), conflicts_with = "no_sanitise")]
    list_replaced: Vec<PrivateKind>,
    #[command(flatten)]
    sanitising: Sanitising,
}

fn output_kinds() -> impl TypedValueParser<Value = OutputKind> {
    PossibleValuesParser::new(["cases", "transcripts", "suite"])
        .try_map(|name| name.parse::<OutputKind>())
}

/// Parses a flag's value that is above 0 and at most 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| *share > 0.0 && *share <= 1.0)
        .ok_or("expected a number above 0 and at most 1")
}

impl ImportArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let output_kind = self.output_kind;
        match (output_kind, extension(&self.out).as_str()) {
            (OutputKind::Cases, "") => bail!(
                "`--out` must end in .yaml, .json or .jsonl; for a folder with a suite, add `--as suite`"
            ),
            (OutputKind::Transcripts, ending) if !["jsonl", "json"].contains(&ending) => {
                bail!("transcripts are JSON Lines: `--out` must end in .jsonl")
            }
            _ => {}
        }
        let suite = self.suite.as_deref().map(Suite::load).transpose()?;
        let import = Import {
            inputs: &self.inputs,
            out: &self.out,
            output_kind,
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
        let mut sanitiser = self.sanitising.sanitiser(suite.as_ref(), output)?;
        sanitiser.list_replaced(&self.list_replaced);
        let Some(ending) = until_interrupted(import.run(&mut sanitiser))? else {
            return Ok(Exit::Interrupted);
        };
        let report = ending.map_err(with_advice)?;
        if report.found_nothing_usable() {
            bail!(
                "there is nothing to write\n{}",
                what_was_read(&report).trim_end()
            );
        }
        output.result(&report, || Ok(report_text(&report, output_kind, &self.out)))?;
        Ok(Exit::Pass)
    }
}

/// Adds the flag that gets past an error.
fn with_advice(error: ImportError) -> Problems {
    match error {
        ImportError::AlreadyThere(problem) => problem.help("give `--out` a new name").into(),
        ImportError::InvalidRecord(problem) => problem
            .help("nothing was written; `--skip-invalid` leaves such records out")
            .into(),
        ImportError::Files(problems) => problems,
    }
}

fn report_text(report: &ImportReport, output_kind: OutputKind, out: &Path) -> String {
    let out = out.display();
    let mut text = what_was_read(report);
    if report.sanitised {
        text += &replaced_text(&report.replaced, &report.replaced_values);
    }
    if report.too_many_values {
        text += "There were too many private values to look for each in every other conversation: import fewer files at once.\n";
    }
    let drafts = count(report.written, "draft case");
    let accept = "Read each draft, correct it, and delete its `draft: true` to accept it.";
    text += &match output_kind {
        _ if report.written == 0 => "Nothing is new, so nothing was written.\n".to_owned(),
        OutputKind::Cases => format!("Wrote {drafts} to {out}\n{accept}\n"),
        OutputKind::Suite => format!(
            "Wrote a suite of {drafts} to {out}\n{accept}\nNext: callsheet run {out} --agent {out}/recorded.yaml\n"
        ),
        OutputKind::Transcripts => {
            format!(
                "Wrote {} to {out}\nNext: name it under `transcripts:` in an agent file\n",
                count(report.written, "transcript")
            )
        }
    };
    plain(&text)
}

fn what_was_read(report: &ImportReport) -> String {
    let mut text = format!(
        "Read {} with {}",
        count(report.conversations, "conversation"),
        count(report.tool_calls, "tool call")
    );
    if report.handoffs > 0 {
        text += &format!(" and {}", count(report.handoffs, "handoff"));
    }
    text += "\n";
    if report.mended > 0 {
        text += &format!(
            "Mended a NaN or a broken character in {}\n",
            count(report.mended, "record")
        );
    }
    for (what, number) in &report.not_understood {
        text += &format!(
            "Not understood in {}: {what}\n",
            count(*number, "conversation")
        );
    }
    for (reason, number) in &report.left_out {
        let reason = match reason {
            LeftOut::Invalid => "that could not be read",
            LeftOut::PartlyRead => "that could be read only in part",
            LeftOut::NoUserMessage => {
                "with no message from a user (many tracing libraries record messages only when told to)"
            }
            LeftOut::NearDuplicate => "as near-duplicates (`--keep-duplicates` keeps them)",
            LeftOut::OverLimit => "beyond `--limit`",
            LeftOut::NoCase => {
                "matching no single case, by a `case` field or by the user's exact words"
            }
            LeftOut::OtherStandIns => {
                "that may belong to a case with other stand-ins (import both with one CALLSHEET_SANITISE_KEY, or a run of the suite with `--no-sanitise`)"
            }
            LeftOut::UnknownArguments => "with a call whose arguments were not recorded",
        };
        text += &format!("Left out {number} {reason}\n");
    }
    text
}
