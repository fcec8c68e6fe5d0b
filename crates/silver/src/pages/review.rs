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

/// It holds nothing of the batch, since anyone on this machine can ask for it.
pub(super) fn page() -> String {
    Page {
        title: "Review test cases",
        gist: "",
        script: SCRIPT,
        data: &Value::Null,
    }
    .html()
}

pub(super) fn whole(batch: Batch, review: &Review) -> Value {
    let card = |Card {
                    case,
                    persona,
                    scenario,
                    evidence,
                    ..
                }: &Card| {
        let evidence = evidence
            .iter()
            .map(|excerpt| passage(excerpt, &case.key_facts));
        json!({"case": case, "persona": persona, "scenario": scenario, "evidence": Value::from_iter(evidence)})
    };
    json!({
        "feature": batch.feature.name,
        "batch": batch.number,
        "digest": review.batch,
        "batch_size": review.batch_size,
        "void": review.void,
        "cards": Value::from_iter(review.cards.iter().map(card)),
        "progress": progress(review),
    })
}

pub(super) fn progress(review: &Review) -> Value {
    let decisions = review.cards.iter().map(|card| &card.decision);
    json!({"decisions": Vec::from_iter(decisions), "outcome": review.outcome()})
}

/// Its paragraphs, each in pieces of which every other one is a key fact.
fn passage(excerpt: &Excerpt, facts: &[String]) -> Value {
    let paragraph = |text: &str| {
        let heading = text
            .trim_start_matches('#')
            .strip_prefix(' ')
            .filter(|_| text.starts_with('#'));
        let heading = heading.filter(|heading| !heading.contains('\n'));
        json!({"is_heading": heading.is_some(), "pieces": marked(&unwrapped(heading.unwrap_or(text)), facts)})
    };
    let text = excerpt.text.replace("\r\n", "\n");
    let paragraphs = text
        .split("\n\n")
        .map(str::trim)
        .filter(|text| !text.is_empty());
    json!({"document": excerpt.document, "paragraphs": Value::from_iter(paragraphs.map(paragraph))})
}

/// Joins the lines that an editor broke in mid-sentence. Those of a list or a table stay apart.
fn unwrapped(paragraph: &str) -> String {
    const WRAPPED_FROM: usize = 60;
    let (mut text, mut last_width) = (String::new(), 0);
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
