//! Rejects a case that repeats another's words, or tests the same fact in the same way.

use std::collections::{HashMap, HashSet};

use callsheet_text::dedup::Kept;
use callsheet_text::{folded, words};

use super::quotes::holds;
use crate::batch::Batch;
use crate::candidate::{Candidate, Reason, Rejection};
use crate::records::gated::{Gated, KeptCase};
use crate::style::{Form, languages};
use crate::{Result, queries, suite};

/// Rejects what is not worth a call: a case that repeats a gold or a frozen one, or an earlier one of the
/// batch with the same answer. Of two with different answers, the later may be the right one.
pub(super) fn without_known(
    batch: Batch,
    cases: Vec<Candidate>,
    rejected: &mut Vec<Rejection>,
) -> Result<Vec<Candidate>> {
    let mut seen = Kept::new(batch.project.duplicate_threshold);
    let mut names = Vec::new();
    let frozen = suite::frozen_cases(batch)?;
    for (set, known) in [("gold", &batch.project.gold), ("frozen", &frozen)] {
        for case in known {
            seen.add(&queries::in_context(&case.history, &queries::said(case)));
            names.push(format!("{set} case {}", case.id));
        }
    }
    let mut answers: Vec<Option<Vec<String>>> = vec![None; names.len()];
    let mut new = Vec::new();
    for case in cases {
        let answer = words(&case.expected_answer);
        match seen.add_if_new(&case.in_context()) {
            Some(original) if answers[original].as_ref().is_none_or(|own| *own == answer) => {
                let detail = format!("it repeats {}", names[original]);
                rejected.push(case.rejected(Reason::Duplicate.because(detail)));
            }
            Some(_) => new.push(case),
            None => {
                names.push(case.id.clone());
                answers.push(Some(answer));
                new.push(case);
            }
        }
    }
    Ok(new)
}

/// Of the cases that proved true, keeps the first of any that are worded alike or test one fact in one way.
pub(super) fn without_repeats(
    batch: Batch,
    cases: Vec<KeptCase>,
    rejected: &mut Vec<Rejection>,
) -> Result<Vec<KeptCase>> {
    let mut tested = TestedFacts::default();
    let frozen = suite::frozen_cases(batch)?;
    let in_suite: HashSet<&str> = frozen.iter().map(|case| case.id.as_str()).collect();
    for earlier in batch.earlier().filter(|earlier| earlier.is_frozen()) {
        for kept in earlier
            .stored::<Gated>()?
            .into_iter()
            .flat_map(|gated| gated.kept)
        {
            if in_suite.contains(kept.case.id.as_str()) {
                tested.add(&kept);
            }
        }
    }
    let mut seen = Kept::new(batch.project.duplicate_threshold);
    let mut new: Vec<KeptCase> = Vec::new();
    for kept in cases {
        let alike = tested.alike(&kept);
        let objection = if alike.len() >= batch.project.cases_per_fact {
            let detail = format!(
                "{} asks in the same way about \"{}\"",
                alike[0], kept.quotes[0].text
            );
            Reason::SameFact.because(detail)
        } else if let Some(original) = seen.add_if_new(&kept.case.in_context()) {
            Reason::Duplicate.because(format!("it repeats {}", new[original].case.id))
        } else {
            tested.add(&kept);
            new.push(kept);
            continue;
        };
        rejected.push(kept.case.rejected(objection));
    }
    Ok(new)
}

/// How a case asks.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Way {
    form: Form,
    language: &'static str,
    has_history: bool,
    goes_on: bool,
    is_harder: bool,
}

/// The id and the quotes of each case so far, under its way, its document and each of its key facts.
#[derive(Default)]
struct TestedFacts(HashMap<(Way, String, String), Vec<(String, String)>>);

impl TestedFacts {
    fn add(&mut self, kept: &KeptCase) {
        for key in Self::keys(kept) {
            let quoted: Vec<&str> = kept
                .quotes
                .iter()
                .map(|quote| quote.text.as_str())
                .collect();
            let case = (kept.case.id.clone(), quoted.join("\n"));
            self.0.entry(key).or_default().push(case);
        }
    }

    /// Names the cases that ask in the same way, share a key fact and rest on all of the same sentences.
    fn alike(&self, kept: &KeptCase) -> Vec<&str> {
        let mut ids = Vec::new();
        for key in Self::keys(kept) {
            for (id, quoted) in self.0.get(&key).into_iter().flatten() {
                let mut quotes = kept.quotes.iter();
                if quotes.all(|quote| holds(quoted, &quote.text) || holds(&quote.text, quoted)) {
                    ids.push(id.as_str());
                }
            }
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// A case with no quote, such as an unanswerable one, tests no fact and has no key.
    fn keys(kept: &KeptCase) -> Vec<(Way, String, String)> {
        let case = &kept.case;
        let Some(quote) = kept.quotes.first() else {
            return Vec::new();
        };
        let way = Way {
            form: Form::of(&case.said()),
            language: languages(&[&case.said()])[0],
            has_history: !case.history.is_empty(),
            goes_on: case.follow_up.is_some() || case.turns.len() > 1,
            is_harder: case.origin.harder,
        };
        let mut facts: Vec<String> = case
            .key_facts
            .iter()
            .map(|fact| folded(fact).to_string())
            .collect();
        if facts.is_empty() {
            facts.push(String::new());
        }
        let key = |fact| (way.clone(), quote.document.clone(), fact);
        facts.into_iter().map(key).collect()
    }
}
