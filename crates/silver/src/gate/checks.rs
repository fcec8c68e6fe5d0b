//! The checks on single cases that need no model.

use callsheet_text::dedup::Kept;
use callsheet_text::words;

use super::citations;
use crate::batch::Batch;
use crate::candidate::{Candidate, ExpectedReply, Objection, Reason, Rejection};
use crate::corpus::Corpus;
use crate::{Result, queries, suite};

const AGENT_LABELS: [&str; 6] = ["a", "agent", "assistant", "ai", "bot", "answer"];
/// No user types this many words of the answer in a row.
const COPIED_WORDS: usize = 12;

/// Rejects each case that repeats a gold case, a frozen case or an earlier case of the batch.
pub(super) fn without_duplicates(
    batch: Batch,
    cases: Vec<Candidate>,
    rejected: &mut Vec<Rejection>,
) -> Result<Vec<Candidate>> {
    let mut seen = Kept::new(batch.project.duplicate_threshold);
    let mut names = Vec::new();
    let frozen = suite::frozen_cases(batch)?;
    for (set, known) in [("gold", &batch.project.gold), ("frozen", &frozen)] {
        for case in known {
            seen.add(&queries::said(case));
            names.push(format!("{set} case {}", case.id));
        }
    }
    let mut new = Vec::new();
    for case in cases {
        if let Some(original) = seen.add_if_new(&case.said()) {
            let detail = format!("it repeats {}", names[original]);
            rejected.push(case.rejected(Reason::Duplicate.because(detail)));
        } else {
            names.push(case.id.clone());
            new.push(case);
        }
    }
    Ok(new)
}

/// Checks a case against its documents. One that passes is left with the documents' true paths, and
/// with only its sound key facts.
pub(super) fn check(case: &mut Candidate, corpus: &Corpus) -> std::result::Result<(), Objection> {
    check_voice(case)?;
    let documents = citations::cited(corpus, &case.grounded_in)?;
    let question = case.said();
    let answer = &case.expected_answer;
    case.key_facts = match case.kind {
        ExpectedReply::Answer => {
            citations::check(corpus, &documents, &question, answer)?;
            // A simulated user may give away what its goal says.
            let known = format!(
                "{question}\n{}",
                case.follow_up.as_deref().unwrap_or_default()
            );
            citations::key_facts(&documents, &known, answer, &case.key_facts)?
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
fn check_voice(case: &Candidate) -> std::result::Result<(), Objection> {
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
