//! What the steps that call models share: their flags, and the account of what was spent.

use std::path::PathBuf;

use callsheet_core::verdict::Status;
use callsheet_models::pool::{Budget, CallEvent, PoolOptions, Spending};
use callsheet_report::figures::{count, thousands};

use crate::output::{Exit, Output};
use crate::progress::Progress;
use crate::runtime::until_interrupted;

#[derive(clap::Args)]
pub struct CallingArgs {
    /// Count the calls and tokens, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Stop after this many calls
    #[arg(long, value_name = "N")]
    max_calls: Option<usize>,
    /// Start no call that could take this command past this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Call no model: write the requests as an OpenAI Batch file
    #[arg(long, value_name = "FILE")]
    batch_out: Option<PathBuf>,
    /// Call no model: read replies from a Batch result file. May be repeated
    #[arg(long, value_name = "FILE")]
    batch_in: Vec<PathBuf>,
    /// Calls at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
}

impl CallingArgs {
    /// Runs a step. `None` if the user stopped it.
    pub fn run<T>(
        &self,
        output: Output,
        step: impl AsyncFnOnce(PoolOptions) -> callsheet_silver::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let mut progress = Progress::of("calls");
        let options = PoolOptions {
            dry_run: self.dry_run,
            batch_out: self.batch_out.clone(),
            batch_in: self.batch_in.clone(),
            budget: Budget {
                max_calls: self.max_calls,
                max_tokens: self.max_tokens,
            },
            concurrency: self.concurrency.into(),
            on_event: Some(Box::new(move |event| match event {
                CallEvent::Starting(calls) => progress.extend(calls),
                CallEvent::Answered => progress.advance(Status::Passed),
                CallEvent::Failed => progress.advance(Status::Error),
            })),
            ..PoolOptions::default()
        };
        let result = until_interrupted(step(options))?.transpose()?;
        if result.is_none() {
            output.note(
                "Interrupted. The replies so far are saved: the same command goes on from them.",
            );
        }
        Ok(result)
    }

    /// For a step that has not finished. Counting or writing the requests is what was asked for.
    pub fn unfinished(&self, spending: &Spending) -> Exit {
        if self.dry_run || !spending.batch_files.is_empty() {
            Exit::Pass
        } else {
            Exit::NoVerdict
        }
    }

    pub fn account(&self, spending: &Spending) -> Vec<String> {
        let Spending {
            calls,
            tokens,
            journalled,
            read,
            unmatched,
            waiting,
            ..
        } = *spending;
        let sources = [
            (
                calls,
                format!("{calls} from calls ({})", count(tokens, "token")),
            ),
            (read, format!("{read} from Batch results")),
            (journalled, format!("{journalled} from the journal")),
        ];
        let sources: Vec<String> = sources
            .into_iter()
            .filter(|(replies, _)| *replies > 0)
            .map(|(_, text)| text)
            .collect();
        let mut lines = Vec::from_iter(
            (!sources.is_empty()).then(|| format!("Replies: {}", sources.join(", "))),
        );
        if waiting == 0 {
            return lines;
        }
        lines.push(format!(
            "{} {}, of about {} tokens in and {} out",
            if self.dry_run {
                "Would make"
            } else {
                "Waiting for"
            },
            count(waiting, "call"),
            thousands(spending.waiting_input_tokens as u64),
            thousands(spending.waiting_output_tokens as u64),
        ));
        lines.extend(
            spending
                .stopped
                .iter()
                .map(|cause| format!("Stopped: {cause}")),
        );
        lines.extend(
            (unmatched > 0)
                .then(|| format!("No request matches {}", count(unmatched, "Batch result"))),
        );
        let wrote = |file: &PathBuf| {
            format!(
                "Wrote {}: submit it, then pass its results with --batch-in",
                file.display()
            )
        };
        lines.extend(spending.batch_files.iter().map(wrote));
        lines
    }
}
