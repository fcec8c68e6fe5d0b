//! What the steps that call models share: their flags, and the account of what was spent.

use std::path::PathBuf;

use callsheet_core::verdict::Status;
use callsheet_models::pool::{Budget, CallEvent, PoolOptions, Spending};
use callsheet_report::figures::{count, thousands};

use crate::output::{Exit, Output};
use crate::progress::Progress;
use crate::runtime::until_interrupted;

// These flags say how a step may get its replies. A doc comment here would show in `--help`.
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
    /// Call no model: write the requests as a Batch file in their provider's format
    #[arg(long, value_name = "FILE")]
    batch_out: Option<PathBuf>,
    /// Call no model: read replies from a Batch result file. May be repeated
    #[arg(long, value_name = "FILE")]
    batch_in: Vec<PathBuf>,
    /// The most calls to make at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=4096))]
    concurrency: u16,
    /// An earlier step of this command may have used the Batch results.
    #[arg(skip)]
    is_later_step: bool,
}

/// What came of a step that calls models.
pub struct StepResult {
    pub object: serde_json::Value,
    pub text: String,
    pub exit: Exit,
    /// It finished, and did not fail.
    pub is_done: bool,
    pub spending: Spending,
}

impl CallingArgs {
    /// Leaves for the next step what this one did not spend of the budget.
    pub fn deduct(&mut self, spending: &Spending) {
        self.max_calls = self
            .max_calls
            .map(|most| most.saturating_sub(spending.calls));
        self.max_tokens = self
            .max_tokens
            .map(|most| most.saturating_sub(spending.tokens));
        self.is_later_step = true;
    }

    /// Sums a step up. `passed` is `None` if it has not finished.
    pub fn result(
        &self,
        result: &impl serde::Serialize,
        text: String,
        spending: &Spending,
        passed: Option<bool>,
    ) -> anyhow::Result<StepResult> {
        Ok(StepResult {
            object: serde_json::to_value(result)?,
            text,
            exit: match passed {
                None => self.unfinished(spending),
                Some(true) => Exit::Pass,
                Some(false) => Exit::Fail,
            },
            is_done: passed == Some(true),
            spending: spending.clone(),
        })
    }

    /// Runs a step, showing the progress of its calls. Returns `None` if the user stopped it.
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

    /// Returns the exit code of a step that has not finished. It is a success if all that was asked for was to
    /// count the requests or to write them.
    fn unfinished(&self, spending: &Spending) -> Exit {
        if self.dry_run || !spending.batch_files.is_empty() {
            Exit::Pass
        } else {
            Exit::NoVerdict
        }
    }

    /// Returns lines that say where the replies came from, and what the step still waits for.
    pub fn account(&self, spending: &Spending) -> Vec<String> {
        let mut lines = Vec::new();
        let sources = sources_of_replies(spending);
        if !sources.is_empty() {
            lines.push(format!("Replies: {}", sources.join(", ")));
        }
        if spending.waiting == 0 {
            return lines;
        }
        let opening = if self.dry_run {
            "Would make"
        } else {
            "Waiting for"
        };
        lines.push(format!(
            "{opening} {}, of about {} tokens in and {} out",
            count(spending.waiting, "call"),
            thousands(spending.waiting_input_tokens as u64),
            thousands(spending.waiting_output_tokens as u64),
        ));
        if let Some(cause) = &spending.stopped {
            lines.push(format!("Stopped: {cause}"));
        }
        if spending.unmatched > 0 && !self.is_later_step {
            let results = count(spending.unmatched, "Batch result");
            lines.push(format!("No request matches {results}"));
        }
        for file in &spending.batch_files {
            lines.push(format!(
                "Wrote {}: submit it, then pass its results with --batch-in",
                file.display()
            ));
        }
        lines
    }
}

fn sources_of_replies(spending: &Spending) -> Vec<String> {
    let mut sources = Vec::new();
    if spending.calls > 0 {
        let tokens = count(spending.tokens, "token");
        sources.push(format!("{} from calls ({tokens})", spending.calls));
    }
    if spending.read > 0 {
        sources.push(format!("{} from Batch results", spending.read));
    }
    if spending.journalled > 0 {
        sources.push(format!("{} from the journal", spending.journalled));
    }
    sources
}
