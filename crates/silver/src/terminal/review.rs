//! A review with no browser: each card is printed, and a line is read for it.

use std::io::BufRead;

use callsheet_core::trace::Role;
use callsheet_files::input::Problem;

use super::lines::plain_lines;
use super::task::task_rows;
use crate::Result;
use crate::batch::Batch;
use crate::candidate::ExpectedReply;
use crate::cast::CastPersona;
use crate::review::{Card, Decision, Review, ReviewOutcome};

const KEYS: &str =
    "Type a (accept), r (reject), b (back) or q (quit), and Enter. A note may follow a or r.";

/// Where the decisions of a review come from.
pub struct ReviewInput<R> {
    pub reader: R,
    /// It is a pipe or a file, and not a person at a terminal.
    pub scripted: bool,
    /// The cases that are decided already are shown too.
    pub again: bool,
}

pub fn review_text(outcome: &ReviewOutcome) -> String {
    plain_lines([outcome.describe()])
}

/// Passes each card to `show` and reads a line for it, until the slice or the input ends.
pub fn review_by_lines(
    batch: Batch,
    review: &mut Review,
    input: ReviewInput<impl BufRead>,
    show: impl Fn(&str),
) -> Result<()> {
    let ReviewInput {
        reader,
        scripted,
        again,
    } = input;
    let next_card = |review: &Review, from: usize| {
        (from..review.cards.len()).find(|&at| again || review.cards[at].decision.is_none())
    };
    let mut typed_lines = reader.lines();
    let mut current = next_card(review, 0);
    while let Some(at) = current {
        let card = &review.cards[at];
        let id = &card.case.id;
        show(&format!(
            "\n── {} of {} ── {id}\n{}\n\n{KEYS}",
            at + 1,
            review.cards.len(),
            card_text(card)
        ));
        let Some(typed) = typed_lines.next() else {
            break;
        };
        let typed = typed.map_err(|error| input_problem(error.to_string()))?;
        let typed = typed.trim();
        let (key, note) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let accepted = match key.to_lowercase().as_str() {
            "a" | "accept" => true,
            "r" | "reject" => false,
            "q" | "quit" => break,
            "b" | "back" => {
                current = Some(at.saturating_sub(1));
                continue;
            }
            // A script cannot correct itself, and `yes | callsheet silver review` would never end.
            _ if scripted => {
                return Err(input_problem(format!("`{key}` is no decision. {KEYS}")).into());
            }
            _ => continue,
        };
        let note = match note.trim() {
            "" => card.early_note.as_str(),
            typed => typed,
        };
        let decision = Decision {
            accepted,
            note: note.to_owned(),
            scripted,
        };
        review.decide(batch, at, decision)?;
        if !accepted {
            show(
                "That kills the batch. Read on to name more faults for the gate to look for, or quit.",
            );
        }
        current = next_card(review, at + 1);
    }
    Ok(())
}

fn input_problem(message: String) -> Problem {
    Problem::in_file("stdin", message)
}

fn card_text(card: &Card) -> String {
    let case = &card.case;
    let (answer_label, evidence_label, question) = match case.kind {
        _ if case.task.is_some() => ("", "", "does the policy call for just this"),
        ExpectedReply::Answer => ("Answer", "Source", "is the answer right"),
        ExpectedReply::Unanswerable => (
            "No answer",
            "Closest",
            "do the documents really not answer it",
        ),
        ExpectedReply::Clarify => ("Ask back", "Closest", "must the agent really ask first"),
    };
    let mut text = String::new();
    let mut row = |label: &str, value: &str| {
        text += &format!("{label:<10} {}\n", value.replace('\n', "\n         │ "));
    };
    if let Some(CastPersona { persona, .. }) = &card.persona {
        row("Who", &format!("{}: {}", persona.name, persona.role));
    }
    if let Some(scenario) = &card.scenario {
        row("Situation", &scenario.situation);
    }
    for message in &case.history {
        let label = match message.role {
            Role::User => "They said",
            Role::Assistant => "Agent said",
        };
        row(label, &message.content);
    }
    if let Some(task) = &case.task {
        for (label, value) in task_rows(case, task) {
            row(label, &value);
        }
    } else {
        for turn in &case.turns {
            row("They type", turn);
        }
        if let Some(goal) = &case.follow_up {
            row("And then", goal);
        }
        row(answer_label, &case.expected_answer);
        for fact in &case.key_facts {
            row("Must say", fact);
        }
    }
    for claim in &card.claims {
        row("Claim", &claim.text);
        for quote in &claim.quotes {
            row("", &quote.as_quote());
        }
    }
    for passage in &card.evidence {
        row(
            evidence_label,
            &format!("{}\n{}", passage.document, passage.text),
        );
    }
    if let Some(decision) = &card.decision {
        let label = if decision.accepted {
            "Accepted"
        } else {
            "Rejected"
        };
        row(label, &decision.note);
    } else if !card.early_note.is_empty() {
        row("Note", &card.early_note);
    }
    format!("{text}\nWould this person write this, and {question}?")
}
