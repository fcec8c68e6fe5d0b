//! `callsheet silver review`

use std::io::{BufRead, IsTerminal};

use anyhow::Context;
use callsheet_report::figures::count;
use callsheet_silver::batch::Batch;
use callsheet_silver::candidate::Kind;
use callsheet_silver::pages::ReviewServer;
use callsheet_silver::review::{Card, Decision, Review, Verdict};

use super::{FeatureArgs, conclude, lines};
use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

const KEYS: &str =
    "Type a (accept), r (reject), b (back) or q (quit), and Enter. A note may follow a or r.";

#[derive(clap::Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    target: FeatureArgs,
    /// Read decisions from stdin, with no page
    #[arg(long, conflicts_with_all = ["port", "no_open"])]
    terminal: bool,
    /// With --terminal, go through the cases that are decided too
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
        let ended = match self.terminal {
            true => Some(self.ask(batch, &mut review, output)),
            false => until_interrupted(self.serve(batch, &mut review, output))?,
        };
        let is_interrupted = ended.transpose()?.is_none();
        let outcome = review.outcome();
        conclude(
            output,
            &project,
            batch.feature,
            &outcome,
            &lines([outcome.describe()]),
        )?;
        Ok(match outcome.verdict {
            _ if is_interrupted => Exit::Interrupted,
            Verdict::Accepted => Exit::Pass,
            Verdict::Killed => Exit::Fail,
            Verdict::Unfinished => Exit::NoVerdict,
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
        let opens = !self.no_open && std::io::stderr().is_terminal();
        let launcher = opens
            .then(|| server.launcher(&batch.folder()))
            .transpose()?;
        launcher.iter().for_each(|file| output.open(file.path()));
        server.serve(batch, review).await;
        Ok(())
    }

    /// Shows cards on stderr and reads a line for each, until the slice or the input ends.
    fn ask(&self, batch: Batch, review: &mut Review, output: Output) -> anyhow::Result<()> {
        let next = |review: &Review, from: usize| {
            (from..review.cards.len()).find(|&at| self.again || review.cards[at].decision.is_none())
        };
        let (mut input, mut current) = (std::io::stdin().lock().lines(), next(review, 0));
        let scripted = !std::io::stdin().is_terminal();
        while let Some(at) = current {
            let card = &review.cards[at];
            output.note(&format!(
                "\n── {} of {} ── {}\n{}\n\n{KEYS}",
                at + 1,
                review.cards.len(),
                card.case.id,
                describe(card)
            ));
            let Some(line) = input.next().transpose()? else {
                break;
            };
            let (key, note) = line
                .trim()
                .split_once(char::is_whitespace)
                .unwrap_or((line.trim(), ""));
            let accepted = match key.to_lowercase().as_str() {
                "a" | "accept" => true,
                "r" | "reject" => false,
                "q" | "quit" => break,
                "b" | "back" => {
                    current = Some(at.saturating_sub(1));
                    continue;
                }
                // So that `yes | callsheet silver review` ends.
                _ if scripted => {
                    anyhow::bail!("`{key}` is no decision. {KEYS}")
                }
                _ => continue,
            };
            review.decide(
                batch,
                &card.case.id.clone(),
                Decision {
                    accepted,
                    note: note.trim().to_owned(),
                    scripted,
                },
            )?;
            if !accepted {
                output.note(
                    "That kills the batch. Read on to leave more notes for the next, or quit.",
                );
            }
            current = next(review, at + 1);
        }
        Ok(())
    }
}

fn describe(
    Card {
        case,
        persona,
        scenario,
        evidence,
        decision,
    }: &Card,
) -> String {
    let mut rows: Vec<(&str, String)> = Vec::new();
    rows.extend(
        persona
            .iter()
            .map(|persona| ("Who", format!("{}: {}", persona.name, persona.role))),
    );
    rows.extend(
        scenario
            .iter()
            .map(|scenario| ("Situation", scenario.situation.clone())),
    );
    rows.extend(case.turns.iter().map(|turn| ("They type", turn.clone())));
    rows.extend(case.follow_up.iter().map(|goal| ("And then", goal.clone())));
    let (expected, question) = match case.kind {
        Kind::Answer => (
            "Answer",
            "Would this person write this, and is the answer right?",
        ),
        Kind::Unanswerable => (
            "No answer",
            "Would this person write this, and do the documents really not answer it?",
        ),
        Kind::Clarify => (
            "Ask back",
            "Would this person write this, and must the agent really ask first?",
        ),
    };
    rows.push((expected, case.expected_answer.clone()));
    rows.extend(case.key_facts.iter().map(|fact| ("Must say", fact.clone())));
    let source = if case.kind == Kind::Answer {
        "Source"
    } else {
        "Closest"
    };
    rows.extend(
        evidence
            .iter()
            .map(|passage| (source, format!("{}\n{}", passage.document, passage.text))),
    );
    rows.extend(decision.iter().map(|made| {
        (
            if made.accepted {
                "Accepted"
            } else {
                "Rejected"
            },
            made.note.clone(),
        )
    }));
    let rows = rows
        .iter()
        .map(|(label, text)| format!("{label:<10} {}\n", text.replace('\n', "\n         │ ")));
    format!("{}\n{question}", rows.collect::<String>())
}
