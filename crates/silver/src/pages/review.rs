//! What the review page is sent.

use callsheet_report::html::Page;
use callsheet_text::marked;
use serde_json::{Value, json};

use crate::batch::Batch;
use crate::corpus::Excerpt;
use crate::review::{Card, Review};

const SCRIPT: &str = concat!(
    include_str!("../../assets/pages/card.js"),
    include_str!("../../assets/pages/review.js")
);

/// Writes the empty page. It holds nothing of the batch, since anyone on this machine can ask for it.
pub(super) fn page() -> String {
    Page {
        title: "Review test cases",
        gist: "",
        script: SCRIPT,
        data: &Value::Null,
    }
    .html()
}

/// Gives all that the page shows: the cards, and the progress so far.
pub(super) fn whole(batch: Batch, review: &Review) -> Value {
    json!({
        "feature": batch.feature.name,
        "batch": batch.number,
        "digest": review.batch,
        "batch_size": review.batch_size,
        "void": review.void,
        "cards": Value::from_iter(review.cards.iter().map(card_data)),
        "progress": progress(review),
    })
}

/// Gives what changes with each decision.
pub(super) fn progress(review: &Review) -> Value {
    let decisions = review.cards.iter().map(|card| &card.decision);
    json!({"decisions": Vec::from_iter(decisions), "outcome": review.outcome()})
}

fn card_data(card: &Card) -> Value {
    let evidence: Vec<Value> = card
        .evidence
        .iter()
        .map(|excerpt| passage(excerpt, &card.case.key_facts))
        .collect();
    json!({"case": card.case, "persona": card.persona, "scenario": card.scenario, "evidence": evidence})
}

/// Cuts a passage into paragraphs, and each of those into pieces of which every other is a key fact.
fn passage(excerpt: &Excerpt, facts: &[String]) -> Value {
    let mut paragraphs = Vec::new();
    for text in excerpt
        .text
        .replace("\r\n", "\n")
        .split("\n\n")
        .map(str::trim)
    {
        if text.is_empty() {
            continue;
        }
        let heading = heading_text(text);
        let pieces = json!(marked(&unwrapped(heading.unwrap_or(text)), facts));
        paragraphs.push(json!({"is_heading": heading.is_some(), "pieces": pieces}));
    }
    json!({"document": excerpt.document, "paragraphs": paragraphs})
}

/// Returns the words of a paragraph that is a Markdown heading.
fn heading_text(paragraph: &str) -> Option<&str> {
    if !paragraph.starts_with('#') || paragraph.contains('\n') {
        return None;
    }
    paragraph.trim_start_matches('#').strip_prefix(' ')
}

/// Joins the lines that an editor broke in mid-sentence. Those of a list or a table stay apart.
fn unwrapped(paragraph: &str) -> String {
    const WRAPPED_FROM: usize = 60;
    let mut text = String::new();
    let mut last_width = 0;
    for line in paragraph.lines() {
        let is_item = line
            .trim_start_matches(char::is_numeric)
            .starts_with(['-', '*', '|', '.', ')', '#', ' ']);
        if last_width > 0 {
            text.push(if last_width >= WRAPPED_FROM && !is_item {
                ' '
            } else {
                '\n'
            });
        }
        text += line;
        last_width = line.chars().count();
    }
    text
}
