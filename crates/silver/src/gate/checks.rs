//! The checks on single cases that need no model.

use callsheet_text::words;

use super::citations;
use crate::candidate::{Candidate, ExpectedReply, Objection, Reason};
use crate::corpus::Corpus;

const AGENT_LABELS: [&str; 6] = ["a", "agent", "assistant", "ai", "bot", "answer"];
/// No user types this many words of the answer in a row.
const COPIED_WORDS: usize = 12;

/// Checks a case against its documents. One that passes is left with the documents' true paths, and
/// with only its sound key facts.
pub(super) fn check(case: &mut Candidate, corpus: &Corpus) -> Result<(), Objection> {
    check_voice(case)?;
    let documents = citations::cited(corpus, &case.grounded_in)?;
    let answer = &case.expected_answer;
    case.key_facts = match case.kind {
        ExpectedReply::Answer if documents.is_empty() => {
            return Err(Reason::MissingDocument.because("it cites no document"));
        }
        ExpectedReply::Answer => {
            let known = case.known_to_user();
            citations::check_numbers(&documents, &known, answer)?;
            citations::key_facts(&documents, &known, answer, &case.key_facts)
        }
        ExpectedReply::Unanswerable | ExpectedReply::Clarify => Vec::new(),
    };
    case.grounded_in = if case.kind == ExpectedReply::Unanswerable {
        Vec::new()
    } else {
        documents
            .iter()
            .map(|document| document.path.clone())
            .collect()
    };
    Ok(())
}

/// Checks that each turn reads as a user's, and not as the agent's.
fn check_voice(case: &Candidate) -> Result<(), Objection> {
    let answer = words(&case.expected_answer);
    for turn in &case.turns {
        if let Some((label, _)) = turn.split_once(':')
            && AGENT_LABELS.contains(&label.trim().to_lowercase().as_str())
        {
            return Err(Reason::NotAUser.because("a turn is labelled as the agent's"));
        }
        if copies_answer(turn, &answer) {
            return Err(Reason::NotAUser.because("the user says the expected answer"));
        }
    }
    Ok(())
}

fn copies_answer(turn: &str, answer: &[String]) -> bool {
    let said = words(turn);
    // A script without spaces is cut into pairs of characters, which are shorter than words.
    let is_unspaced = turn.split_whitespace().count() * 2 < said.len();
    let length = if is_unspaced {
        2 * COPIED_WORDS
    } else {
        COPIED_WORDS
    };
    let is_in_answer = |run: &[String]| answer.windows(length).any(|other| other == run);
    said == answer || said.windows(length).any(is_in_answer)
}
