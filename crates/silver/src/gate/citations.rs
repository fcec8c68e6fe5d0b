//! Whether the documents that a case cites exist, and hold its numbers and key facts.

use callsheet_files::prose::listed;
use callsheet_text::search::terms;
use callsheet_text::{Passage, words};

use super::negation::is_negated;
use crate::candidate::{Objection, Reason};
use crate::corpus::{Corpus, Document};

/// The most words in a key fact. A right reply would not hold a longer phrase word for word.
const LONGEST_FACT: usize = 5;

/// Finds the cited documents, each once.
pub fn cited<'a>(corpus: &'a Corpus, citations: &[String]) -> Result<Vec<&'a Document>, Objection> {
    let mut documents: Vec<&Document> = Vec::new();
    for name in citations {
        let Some(document) = corpus.document(name) else {
            return Err(Reason::MissingDocument.because(format!("there is no document `{name}`")));
        };
        if !documents.iter().any(|other| other.path == document.path) {
            documents.push(document);
        }
    }
    Ok(documents)
}

/// Checks that the documents hold each number that the answer writes in digits. An answer may work on the
/// user's own numbers, so where the user gives any, that is left to the checking model.
pub fn check_numbers(
    documents: &[&Document],
    question: &str,
    answer: &str,
) -> Result<(), Objection> {
    if question.contains(char::is_numeric) {
        return Ok(());
    }
    let stated = Passage::new(answer);
    let mut invented = stated.figures();
    invented.retain(|figure| {
        figure.contains(char::is_numeric)
            && !holds(documents, figure)
            && !holds(documents, &with_marks_swapped(figure))
    });
    let detail = if !invented.is_empty() {
        format!("{} is not in {}", listed(invented, ", "), names(documents))
    } else if let Some((said, given)) = other_unit(documents, &stated) {
        format!("{said} is not in {}, only {given}", names(documents))
    } else {
        return Ok(());
    };
    Err(Reason::UnsupportedNumber.because(detail))
}

/// Much of the world writes 12.500,5 for 12,500.5.
fn with_marks_swapped(figure: &str) -> String {
    let swap = |c| match c {
        '.' => ',',
        ',' => '.',
        other => other,
    };
    figure.chars().map(swap).collect()
}

fn names(documents: &[&Document]) -> String {
    listed(documents.iter().map(|document| &document.path), ", ")
}

/// Picks the facts that a reply must hold: those that the model offered where they are sound, or else the
/// answer's numbers, or else none. A fact that the user has said would let an echo pass.
pub fn key_facts(
    documents: &[&Document],
    question: &str,
    answer: &str,
    offered: &[String],
) -> Vec<String> {
    let asked = Passage::new(question);
    let answered = Passage::new(answer);
    let is_sound = |fact: &str| {
        is_short(fact)
            && !terms(fact).is_empty()
            && !asked.mentions(fact)
            && answered.mentions(fact)
            && !is_negated(fact, answer)
            && holds(documents, fact)
    };
    for facts in [
        offered.iter().map(String::as_str).collect(),
        answered.figures(),
    ] {
        let mut sound: Vec<String> = Vec::new();
        for fact in facts {
            if is_sound(fact) && !sound.iter().any(|other| other == fact) {
                sound.push(fact.to_owned());
            }
        }
        if !sound.is_empty() {
            return sound;
        }
    }
    Vec::new()
}

fn is_short(fact: &str) -> bool {
    // A script without spaces has about twice as many pairs of characters as words.
    fact.split_whitespace().count() <= LONGEST_FACT && words(fact).len() <= 2 * LONGEST_FACT
}

/// Finds a quantity of the answer whose number the documents give only with other units. It returns
/// the quantity, and one that the documents give.
fn other_unit<'a>(documents: &[&'a Document], answer: &'a Passage) -> Option<(&'a str, &'a str)> {
    answer.quantities().find_map(|(number, said)| {
        let said = said.filter(|said| !holds(documents, said))?;
        let all = documents
            .iter()
            .flat_map(|document| document.passage().quantities());
        let given: Option<Vec<&str>> = all
            .filter(|(other, _)| *other == number)
            .map(|(_, given)| given)
            .collect();
        Some((said, *given?.first()?))
    })
}

fn holds(documents: &[&Document], text: &str) -> bool {
    documents.iter().any(|document| document.mentions(text))
}
