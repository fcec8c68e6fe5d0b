//! Whether the documents that a case cites hold its answer.

use callsheet_files::prose::listed;
use callsheet_text::search::{Terms, terms};
use callsheet_text::{Passage, words};

use super::negation::is_negated;
use crate::candidate::{Fault, Reason};
use crate::corpus::{Corpus, Document};

/// The share of an answer's terms, weighted by rarity, that its documents must hold.
const LEAST_SUPPORT: f64 = 0.6;
/// An answer such as "10" stands in most documents, so the question must fit too.
const FEW_TERMS: usize = 3;
/// A right reply would not hold a longer phrase word for word.
const LONGEST_FACT: usize = 5;

/// The cited documents, each once.
pub fn cited<'a>(corpus: &'a Corpus, citations: &[String]) -> Result<Vec<&'a Document>, Fault> {
    let mut documents: Vec<&Document> = Vec::new();
    for name in citations {
        let missing = || {
            (
                Reason::MissingDocument,
                format!("there is no document `{name}`"),
            )
        };
        let document = corpus.document(name).ok_or_else(missing)?;
        if !documents.iter().any(|other| other.path == document.path) {
            documents.push(document);
        }
    }
    Ok(documents)
}

/// Whether the documents hold every number of the answer, and its key terms.
pub fn check(
    corpus: &Corpus,
    documents: &[&Document],
    question: &str,
    answer: &str,
) -> Result<(), Fault> {
    if documents.is_empty() {
        return Err((Reason::MissingDocument, "it cites no document".to_owned()));
    }
    let names = listed(documents.iter().map(|document| &document.path), ", ");
    let stated = Passage::new(answer);
    let invented: Vec<&str> = stated
        .figures()
        .into_iter()
        .filter(|figure| !holds(documents, figure))
        .collect();
    if !invented.is_empty() {
        return Err((
            Reason::UnsupportedNumber,
            format!("{} is not in {names}", listed(invented, ", ")),
        ));
    }
    if let Some((said, given)) = other_unit(documents, &stated) {
        return Err((
            Reason::UnsupportedNumber,
            format!("{said} is not in {names}, only {given}"),
        ));
    }
    let require = |terms: &Terms| {
        let weight = |terms: &Terms| terms.keys().map(|term| corpus.weight(term)).sum::<f64>();
        let mut lacking = terms.clone();
        lacking.retain(|term, _| {
            !documents
                .iter()
                .any(|document| corpus.has_term(document, term))
        });
        match weight(&lacking) <= (1.0 - LEAST_SUPPORT) * weight(terms) {
            true => Ok(()),
            false => Err((
                Reason::UnsupportedTerms,
                format!("not in {names}: {}", listed(lacking.values(), ", ")),
            )),
        }
    };
    let (mut own, mut asked) = (terms(answer), terms(question));
    // Numbers were compared by value, above.
    own.retain(|term, _| !term.contains(char::is_numeric));
    asked.retain(|term, _| {
        own.len() < FEW_TERMS && !term.contains(char::is_numeric) && corpus.knows(term)
    });
    require(&own).and_then(|()| require(&asked))
}

/// The facts by which a reply can be checked with no judge: the model's own where they are sound, and else
/// the answer's numbers. One that the user has said would let an echo pass.
pub fn key_facts(
    documents: &[&Document],
    question: &str,
    answer: &str,
    offered: &[String],
) -> Result<Vec<String>, Fault> {
    let (asked, answered) = (Passage::new(question), Passage::new(answer));
    let sound = |facts: &mut dyn Iterator<Item = &str>| {
        let mut sound: Vec<String> = Vec::new();
        for fact in facts {
            // A script without spaces has about twice as many pairs of characters as words.
            let length = fact
                .split_whitespace()
                .count()
                .max(words(fact).len().div_ceil(2));
            let can_tell =
                length <= LONGEST_FACT && !terms(fact).is_empty() && !asked.mentions(fact);
            if can_tell
                && answered.mentions(fact)
                && !is_negated(fact, answer)
                && holds(documents, fact)
                && !sound.iter().any(|other| other == fact)
            {
                sound.push(fact.to_owned());
            }
        }
        Some(sound).filter(|sound| !sound.is_empty())
    };
    sound(&mut offered.iter().map(String::as_str))
        .or_else(|| sound(&mut answered.figures().into_iter()))
        .ok_or_else(|| {
            let detail = format!(
                "none of {offered:?} is short, in the document and the answer, not negated there, and not in the question"
            );
            (Reason::NoKeyFact, detail)
        })
}

/// A quantity of the answer whose number the documents give only with other units, and one of those.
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
