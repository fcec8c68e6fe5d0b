//! Takes cases about documents through the checks that need no model, and then through a model's.

use callsheet_models::pool::{Answer, Request};

use super::closest::closest;
use super::evidence::evidence_for;
use super::verdict::Verdict;
use super::{checks, duplicates, question, quotes};
use crate::Result;
use crate::batch::Batch;
use crate::candidate::{Candidate, Reason, Rejection};
use crate::corpus::{Corpus, Excerpt};
use crate::prompts::Prompt;
use crate::records::gated::{Conflict, KeptCase, quotes_of};
use crate::review::notes_for;

/// The cases that wait for a model's verdict, each with the passages that it is shown.
pub(super) struct TruthGate<'a> {
    batch: Batch<'a>,
    corpus: &'a Corpus,
    faults: Vec<String>,
    cases: Vec<(Candidate, Vec<Excerpt>)>,
}

impl<'a> TruthGate<'a> {
    /// Rejects at once what needs no model.
    pub fn new(
        batch: Batch<'a>,
        corpus: &'a Corpus,
        cases: Vec<Candidate>,
        rejected: &mut Vec<Rejection>,
    ) -> Result<Self> {
        let plan = batch.plan()?;
        let mut waiting = Vec::new();
        for mut case in duplicates::without_known(batch, cases, rejected)? {
            match checks::check(&mut case, corpus) {
                Ok(()) => {
                    let passages = closest(&case, corpus, &plan, batch.project.passage_tokens);
                    waiting.push((case, passages));
                }
                Err(objection) => rejected.push(case.rejected(objection)),
            }
        }
        Ok(Self {
            batch,
            corpus,
            faults: notes_for(batch)?,
            cases: waiting,
        })
    }

    /// Writes one request for each case.
    pub fn requests(&self) -> Result<Vec<Request>> {
        let project = self.batch.project;
        let prompt = Prompt::load(project, "check")?;
        self.cases
            .iter()
            .map(|(case, passages)| {
                question::request(case, passages, &self.faults, project, &prompt)
            })
            .collect()
    }

    /// Takes the answers to the requests, and returns the cases that hold and where the documents disagree.
    pub fn finish(
        self,
        answers: Vec<Option<Answer>>,
        rejected: &mut Vec<Rejection>,
    ) -> Result<(Vec<KeptCase>, Vec<Conflict>)> {
        let mut kept = Vec::new();
        let mut conflicts: Vec<Conflict> = Vec::new();
        for ((mut case, passages), answer) in self.cases.into_iter().zip(answers) {
            let Some(answer) = answer else {
                rejected.push(case.rejected(Reason::Unconfirmed.because("no model was heard")));
                continue;
            };
            let verdict = Verdict::read(&answer, &case, &passages);
            for conflict in verdict.conflicts() {
                if !conflicts.iter().any(|known| is_same(known, &conflict)) {
                    conflicts.push(conflict);
                }
            }
            match verdict.decide(&self.faults) {
                Ok(claims) => {
                    let quotes = quotes_of(&claims);
                    // The frozen suite must hold every document that the answer rests on.
                    for quote in &quotes {
                        if !case.grounded_in.contains(&quote.document) {
                            case.grounded_in.push(quote.document.clone());
                        }
                    }
                    let evidence = evidence_for(&case, &quotes, &passages, self.corpus);
                    kept.push(KeptCase {
                        case,
                        evidence,
                        quotes,
                        claims,
                    });
                }
                Err(objection) => rejected.push(case.rejected(objection)),
            }
        }
        let kept = duplicates::without_repeats(self.batch, kept, rejected)?;
        Ok((kept, conflicts))
    }
}

/// Whether two reports are of one conflict, though one may quote more of a sentence.
fn is_same(known: &Conflict, new: &Conflict) -> bool {
    new.sides.iter().all(|side| {
        let mut others = known.sides.iter();
        others.any(|other| {
            quotes::holds(&other.text, &side.text) || quotes::holds(&side.text, &other.text)
        })
    })
}
