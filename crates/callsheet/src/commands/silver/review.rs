//! `callsheet silver review`

use std::io::IsTerminal;

use callsheet_files::input::Problems;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;
use callsheet_silver::batch::Batch;
use callsheet_silver::pages::ReviewPage;
use callsheet_silver::review::{Lapse, Review, ReviewVerdict};
use callsheet_silver::terminal::{ReviewInput, review_by_lines, review_text};

use super::project_args::{FeatureArgs, conclude};
use crate::commands::page::PageArgs;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    target: FeatureArgs,
    /// Read decisions from stdin, with no page
    #[arg(long, conflicts_with_all = ["port", "no_open"])]
    terminal: bool,
    /// With --terminal, also show the cases that are already decided
    #[arg(long, requires = "terminal")]
    again: bool,
    #[command(flatten)]
    page: PageArgs,
}

impl ReviewArgs {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let batch = self.target.batch(&project)?;
        let mut review = Review::open(batch)?;
        if review.void > 0 {
            output.note(&format!(
                "The batch has changed, which voids {}.",
                count(review.void, "earlier decision")
            ));
        }
        let mut is_finished = true;
        if self.terminal {
            let stdin = std::io::stdin();
            let input = ReviewInput {
                reader: stdin.lock(),
                scripted: !stdin.is_terminal(),
                again: self.again,
            };
            review_by_lines(batch, &mut review, input, |text| output.note(text))?;
        } else {
            output.note("To review in the terminal instead, add --terminal.");
            let task = format!("Review {}", count(review.cards.len(), "case"));
            let review = &mut review;
            let mut page = ReviewPage { batch, review };
            is_finished = self.page.serve(&mut page, &task, &batch.folder(), output)?;
        }
        let exit = self.print_outcome(batch, &mut review, output)?;
        Ok(if is_finished { exit } else { Exit::Interrupted })
    }

    /// The verdict is that of the files as they are now, which someone else may have changed.
    fn print_outcome(
        &self,
        batch: Batch,
        review: &mut Review,
        output: Output,
    ) -> anyhow::Result<Exit> {
        let lapse = match review.refresh_with_project(batch) {
            Ok(()) => None,
            Err(Lapse::Unreadable(problems)) => return Err(problems.into()),
            Err(lapse) => Some(Problems::from(lapse)),
        };
        let outcome = review.outcome();
        let mut object = serde_json::to_value(&outcome)?;
        let mut text = review_text(&outcome);
        let mut exit = match outcome.verdict {
            ReviewVerdict::Accepted => Exit::Pass,
            ReviewVerdict::Killed => Exit::Fail,
            ReviewVerdict::Unfinished => Exit::NoVerdict,
        };
        if let Some(Problems(problems)) = lapse
            && let Some(problem) = problems.first()
            && outcome.verdict != ReviewVerdict::Killed
        {
            object["verdict"] = "void".into();
            object["bad_at_most"] = serde_json::Value::Null;
            object["reason"] = problem.message.as_str().into();
            text = plain(&format!(
                "The review of batch {} gives no verdict: {}.\n",
                batch.number, problem.message
            ));
            exit = Exit::NoVerdict;
        }
        let project = self.target.project.load()?;
        conclude(
            output,
            &project,
            self.target.feature(&project)?,
            &object,
            &text,
        )?;
        Ok(exit)
    }
}
