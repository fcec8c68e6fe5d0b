//! `callsheet silver review`

use std::io::IsTerminal;

use anyhow::Context;
use callsheet_report::figures::count;
use callsheet_silver::batch::Batch;
use callsheet_silver::pages::ReviewServer;
use callsheet_silver::review::{Review, ReviewVerdict};
use callsheet_silver::terminal::{ReviewInput, review_by_lines, review_text};

use super::project_args::{FeatureArgs, conclude};
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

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
    /// The page's port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's link, and start no browser
    #[arg(long)]
    no_open: bool,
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
        let is_interrupted = if self.terminal {
            let stdin = std::io::stdin();
            let input = ReviewInput {
                reader: stdin.lock(),
                scripted: !stdin.is_terminal(),
                again: self.again,
            };
            review_by_lines(batch, &mut review, input, |text| output.note(text))?;
            false
        } else {
            let served = until_interrupted(self.serve(batch, &mut review, output))?;
            served.transpose()?.is_none()
        };
        let outcome = review.outcome();
        conclude(
            output,
            &project,
            batch.feature,
            &outcome,
            &review_text(&outcome),
        )?;
        Ok(match outcome.verdict {
            _ if is_interrupted => Exit::Interrupted,
            ReviewVerdict::Accepted => Exit::Pass,
            ReviewVerdict::Killed => Exit::Fail,
            ReviewVerdict::Unfinished => Exit::NoVerdict,
        })
    }

    /// Serves the page until the reviewer finishes there.
    async fn serve(
        &self,
        batch: Batch<'_>,
        review: &mut Review,
        output: Output,
    ) -> anyhow::Result<()> {
        let server = ReviewServer::bind(self.port.unwrap_or(0)).await;
        let server = server
            .context("the page cannot be served: choose another --port, or use --terminal")?;
        output.note(&format!(
            "Review {} at {}\nFinish on the page, or stop with Ctrl-C: each decision is saved as it is made. \
             To review here instead, add --terminal.",
            count(review.cards.len(), "case"),
            server.link
        ));
        // The file that leads the browser to the page lasts as long as this variable.
        let launcher;
        if !self.no_open && std::io::stderr().is_terminal() {
            launcher = server.launcher(&batch.folder())?;
            output.open(launcher.path());
        }
        server.serve(batch, review).await;
        Ok(())
    }
}
