//! Whether the documents that a case cites hold its answer.

use callsheet_files::prose::listed;
use callsheet_text::search::{Terms, terms};
use callsheet_text::{Passage, words};

use super::negation::is_negated;
use crate::candidate::{Objection, Reason};
use crate::corpus::{Corpus, Document};

/// The share of an answer's terms, weighted by rarity, that its documents must hold.
const LEAST_SUPPORT: f64 = 0.6;
/// An answer with fewer terms, such as "10", fits most documents, so the question must fit them too.
const FEW_TERMS: usize = 3;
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

/// Checks that the documents hold every number of the answer, and most of its terms.
pub fn check(
    corpus: &Corpus,
    documents: &[&Document],
    question: &str,
    answer: &str,
) -> Result<(), Objection> {
    if documents.is_empty() {
        return Err(Reason::MissingDocument.because("it cites no document"));
    }
    check_numbers(documents, answer)?;
    let mut answer_terms = terms(answer);
    answer_terms.retain(|term, _| !term.contains(char::is_numeric));
    check_terms(corpus, documents, &answer_terms)?;
    if answer_terms.len() < FEW_TERMS {
        let mut question_terms = terms(question);
        question_terms.retain(|term, _| !term.contains(char::is_numeric) && corpus.knows(term));
        check_terms(corpus, documents, &question_terms)?;
    }
    Ok(())
}

fn check_numbers(documents: &[&Document], answer: &str) -> Result<(), Objection> {
    let stated = Passage::new(answer);
    let mut invented = stated.figures();
    invented.retain(|figure| !holds(documents, figure));
    let detail = if !invented.is_empty() {
        format!("{} is not in {}", listed(invented, ", "), names(documents))
    } else if let Some((said, given)) = other_unit(documents, &stated) {
        format!("{said} is not in {}, only {given}", names(documents))
    } else {
        return Ok(());
    };
    Err(Reason::UnsupportedNumber.because(detail))
}

fn check_terms(corpus: &Corpus, documents: &[&Document], terms: &Terms) -> Result<(), Objection> {
    let weight = |terms: &Terms| terms.keys().map(|term| corpus.weight(term)).sum::<f64>();
    let is_held = |term: &str| {
        documents
            .iter()
            .any(|document| corpus.has_term(document, term))
    };
    let mut lacking = terms.clone();
    lacking.retain(|term, _| !is_held(term));
    if weight(&lacking) <= (1.0 - LEAST_SUPPORT) * weight(terms) {
        return Ok(());
    }
    let detail = format!(
        "not in {}: {}",
        names(documents),
        listed(lacking.values(), ", ")
    );
    Err(Reason::UnsupportedTerms.because(detail))
}

fn names(documents: &[&Document]) -> String {
    listed(documents.iter().map(|document| &document.path), ", ")
}

/// Picks the facts by which a reply can be checked with no judge: those that the model offered where
/// they are sound, or else the answer's numbers. A fact that the user has said would let an echo pass.
pub fn key_facts(
    documents: &[&Document],
    question: &str,
    answer: &str,
    offered: &[String],
) -> Result<Vec<String>, Objection> {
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
            return Ok(sound);
        }
    }
    Err(Reason::NoKeyFact.because(format!(
        "none of {offered:?} is short, in the document and the answer, not negated there, and not in the question"
    )))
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
