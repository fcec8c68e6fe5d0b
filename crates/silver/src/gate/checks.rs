//! The checks on single cases that need no model.

use callsheet_text::dedup::Kept;
use callsheet_text::words;

use super::citations;
use crate::candidate::{Candidate, Fault, Kind, Reason, Rejection};
use crate::corpus::Corpus;

const AGENT_LABELS: [&str; 6] = ["a", "agent", "assistant", "ai", "bot", "answer"];
/// No user types this many words of the answer in a row.
const COPIED_WORDS: usize = 12;

/// `known` holds the name and the text of each gold and frozen case.
pub(super) fn without_duplicates(
    cases: Vec<Candidate>,
    known: Vec<(String, String)>,
    threshold: f64,
    rejected: &mut Vec<Rejection>,
) -> Vec<Candidate> {
    let (mut kept, mut new) = (Kept::new(threshold), Vec::new());
    let (mut names, texts): (Vec<String>, Vec<String>) = known.into_iter().unzip();
    texts.iter().for_each(|text| kept.add(text));
    for case in cases {
        match kept.add_if_new(&case.said()) {
            Some(original) => rejected
                .push(case.rejected(Reason::Duplicate, format!("it repeats {}", names[original]))),
            None => {
                names.push(case.id.clone());
                new.push(case);
            }
        }
    }
    new
}

/// Leaves a case that passes with its documents' true paths, and only its sound key facts.
pub(super) fn check(case: &mut Candidate, corpus: &Corpus) -> Result<(), Fault> {
    check_voice(case)?;
    let documents = citations::cited(corpus, &case.grounded_in)?;
    let (question, answer) = (case.said(), &case.expected_answer);
    case.key_facts = match case.kind {
        Kind::Answer => {
            citations::check(corpus, &documents, &question, answer)?;
            // A simulated user may give away what its goal says.
            let known = format!(
                "{question}\n{}",
                case.follow_up.as_deref().unwrap_or_default()
            );
            citations::key_facts(&documents, &known, answer, &case.key_facts)?
        }
        Kind::Unanswerable | Kind::Clarify => Vec::new(),
    };
    let cites = documents.iter().filter(|_| case.kind != Kind::Unanswerable);
    case.grounded_in = cites.map(|document| document.path.clone()).collect();
    Ok(())
}

fn check_voice(case: &Candidate) -> Result<(), Fault> {
    let answer = words(&case.expected_answer);
    for turn in &case.turns {
        let label = turn
            .split_once(':')
            .map(|(label, _)| label.trim().to_lowercase());
        if label.is_some_and(|label| AGENT_LABELS.contains(&label.as_str())) {
            return Err((
                Reason::NotAUser,
                "a turn is labelled as the agent's".to_owned(),
            ));
        }
        let said = words(turn);
        // Pairs of characters are shorter than words.
        let run = if turn.split_whitespace().count() * 2 < said.len() {
            2 * COPIED_WORDS
        } else {
            COPIED_WORDS
        };
        if said == answer
            || said
                .windows(run)
                .any(|run| answer.windows(run.len()).any(|other| other == run))
        {
            return Err((
                Reason::NotAUser,
                "the user says the expected answer".to_owned(),
            ));
        }
    }
    Ok(())
}
