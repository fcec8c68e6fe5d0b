//! What the review page is sent, and what becomes of its decisions. `callsheet_report` serves it.

use callsheet_files::input::Problems;
use callsheet_files::output::inline_yaml;
use callsheet_report::worklist::{Entry, Refusal, Worklist};
use serde_json::{Value, json};

use super::markdown::{Emphasis, blocks, without_markup};
use crate::batch::Batch;
use crate::corpus::{Corpus, Excerpt};
use crate::records::gated::quotes_of;
use crate::review::{Card, Decision, Lapse, Review};
use crate::task::Task;

/// A review, as the page works through it.
pub struct ReviewPage<'a> {
    pub batch: Batch<'a>,
    pub review: &'a mut Review,
}

impl Worklist for ReviewPage<'_> {
    const TITLE: &'static str = "Review test cases";
    const SCRIPT: &'static str = concat!(
        include_str!("../../assets/pages/words.js"),
        include_str!("../../assets/pages/sources.js"),
        include_str!("../../assets/pages/card.js"),
        include_str!("../../assets/pages/review.js")
    );

    fn refresh(&mut self, is_concluding: bool) -> Result<(), Refusal> {
        // A project with a large suite is too slow to load for every key that is pressed.
        if is_concluding {
            return self
                .review
                .refresh_with_project(self.batch)
                .map_err(refusal);
        }
        self.review.refresh(self.batch).map_err(refusal)
    }

    fn overview(&self) -> Value {
        json!({
            "key": self.review.batch,
            "feature": self.batch.feature.name,
            "batch": self.batch.number,
            "batch_size": self.review.batch_size,
            "void": self.review.void,
            "outcome": self.review.outcome(),
        })
    }

    fn entries(&self) -> Vec<Entry> {
        let entry = |card: &Card| Entry {
            yes: card.decision.as_ref().map(|decision| decision.accepted),
            note: card.note().to_owned(),
        };
        self.review.cards.iter().map(entry).collect()
    }

    fn title(&self, at: usize) -> String {
        self.review.cards[at].case.said()
    }

    fn card(&self, at: usize) -> Result<Value, Refusal> {
        let card = &self.review.cards[at];
        let emphasis = Emphasis {
            facts: &card.case.key_facts,
            quotes: &quotes_of(&card.claims),
        };
        let mut claims = card.claims.clone();
        for quote in claims.iter_mut().flat_map(|claim| &mut claim.quotes) {
            quote.text = without_markup(&quote.text);
        }
        let mut evidence = Vec::new();
        for passage in &card.evidence {
            evidence
                .push(json!({"document": passage.document, "blocks": blocks(passage, &emphasis)}));
        }
        Ok(json!({
            "case": card.case,
            "persona": card.persona,
            "scenario": card.scenario,
            "claims": claims,
            "evidence": evidence,
            "task": card.case.task.as_ref().map(task_data),
        }))
    }

    fn document(&self, at: usize, name: &str) -> Result<Value, Refusal> {
        let Some(docs) = &self.batch.feature.docs else {
            return Err(Refusal::unreadable("the feature has no documents"));
        };
        let document = Excerpt {
            document: name.to_owned(),
            text: Corpus::read_document(docs, name).map_err(Refusal::unreadable)?,
        };
        let emphasis = Emphasis {
            facts: &[],
            quotes: &quotes_of(&self.review.cards[at].claims),
        };
        Ok(json!(blocks(&document, &emphasis)))
    }

    fn save(&mut self, at: usize, Entry { yes, note }: Entry) -> Result<(), Refusal> {
        if let Err(problems) = self.batch.unless_frozen() {
            return Err(Refusal {
                plain: "These cases are in use already, so their review can no longer be changed.",
                cause: problems.to_string(),
            });
        }
        let saved = match yes {
            Some(accepted) => {
                let decision = Decision {
                    accepted,
                    note,
                    scripted: false,
                };
                self.review.decide(self.batch, at, decision)
            }
            None => self.review.note(self.batch, at, note),
        };
        saved.map_err(Refusal::unwritable)
    }
}

fn refusal(lapse: Lapse) -> Refusal {
    let plain = match lapse {
        Lapse::Changed(_) => {
            "The cases or their documents have changed since this review began, so it cannot accept the batch. \
             Ask whoever sent you this link for a new review."
        }
        Lapse::Superseded(_) => {
            "A newer batch has taken the place of this one, which will not be used. Ask whoever sent you this \
             link for a review of the new one."
        }
        Lapse::Unreadable(problems) => return Refusal::unreadable(problems),
    };
    Refusal {
        plain,
        cause: Problems::from(lapse).to_string(),
    }
}

/// Gives a task's user and calls as rows of text, since a browser would round a long number.
fn task_data(task: &Task) -> Value {
    let mut calls = Vec::new();
    for call in &task.calls {
        calls.push(json!({"tool": call.tool, "args": rows(&call.args)}));
    }
    json!({"user": rows(&task.user), "calls": calls})
}

fn rows(fields: &Value) -> Vec<(&String, String)> {
    let text = |value: &Value| match value.as_str() {
        Some(text) if !text.is_empty() => text.to_owned(),
        _ => inline_yaml(value),
    };
    let fields = fields.as_object().into_iter().flatten();
    fields.map(|(key, value)| (key, text(value))).collect()
}
