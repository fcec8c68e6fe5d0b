//! Throws out what a machine can tell is wrong, and keeps each rejected case with its reason.

mod checks;
pub mod citations;
mod negation;
mod tally;
mod unanswerable;

use std::collections::BTreeMap;

use callsheet_files::digest::Digest;
use callsheet_models::pool::{PoolOptions, Spending};
use serde::{Deserialize, Serialize};
pub use tally::{Count, Coverage, Funnel};

use crate::batch::{Batch, Record};
use crate::calls::Caller;
use crate::candidate::{Candidate, Kind, Rejection};
use crate::corpus::{Corpus, Excerpt};
use crate::diversity::{self, Comparison, Ratios, Verdict};
use crate::generate::Generated;
use crate::prompts::Prompt;
use crate::{Result, queries, suite};

/// How many of the closest passages a reviewer is shown for a case that has no answer.
const EVIDENCE: usize = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Gated {
    /// The digest of the cases, the documents and gold as they were.
    pub(crate) inputs: String,
    /// Why the whole batch is thrown out.
    pub failure: Option<String>,
    pub diversity: Diversity,
    pub kept: Vec<Kept>,
    /// By `generate` too.
    pub rejected: Vec<Rejection>,
    /// The digest of each document that a kept case cites.
    documents: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Kept {
    pub case: Candidate,
    /// The cited passages that hold the answer. Where there is no answer, the closest ones.
    pub evidence: Vec<Excerpt>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Diversity {
    #[serde(flatten)]
    pub ratios: Ratios,
    /// The latest earlier batch that passed the gate. Falling below it fails the gate.
    pub previous_batch: Option<u32>,
    pub previous: Option<Comparison>,
    pub gold: Option<Comparison>,
}

impl Record for Gated {
    const FILE: &'static str = "gate.json";
}

impl Gated {
    /// What a review and a calibration are about: the kept cases, and the documents that they cite.
    pub fn digest(&self) -> String {
        Digest::of(&serde_json::json!([
            self.cases().collect::<Vec<_>>(),
            self.documents
        ]))
    }

    pub fn cases(&self) -> impl Iterator<Item = &Candidate> {
        self.kept.iter().map(|kept| &kept.case)
    }
}

/// No result while a model has yet to confirm some unanswerable cases, unless `finish` rejects those.
pub async fn gate(
    batch: Batch<'_>,
    calling: PoolOptions,
    finish: bool,
) -> Result<(Option<Gated>, Spending)> {
    let project = batch.unless_frozen()?.project;
    let generated = batch.generated()?;
    let (inputs, corpus) = (
        batch.gate_inputs(&generated)?,
        Corpus::load(&batch.feature.docs)?,
    );
    let Generated {
        cases,
        mut rejected,
    } = generated;

    let gold = project
        .gold
        .iter()
        .map(|case| (format!("gold case {}", case.id), queries::said(case)));
    let frozen = suite::frozen_cases(batch)?;
    let frozen = frozen
        .iter()
        .map(|case| (format!("frozen case {}", case.id), queries::said(case)));
    let new = checks::without_duplicates(
        cases,
        gold.chain(frozen).collect(),
        project.duplicate_threshold,
        &mut rejected,
    );

    let prompt = Prompt::load(project, "confirm-unanswerable")?;
    let (mut cited, mut requests) = (Vec::new(), Vec::new());
    for mut case in new {
        match checks::check(&mut case, &corpus) {
            Err((reason, detail)) => rejected.push(case.rejected(reason, detail)),
            Ok(()) if case.kind == Kind::Unanswerable => {
                let passages = unanswerable::closest(&case, &corpus, project.passage_tokens);
                requests.push(unanswerable::request(&case, &passages, project, &prompt)?);
                cited.push(case);
            }
            Ok(()) => cited.push(case),
        }
    }

    let dry_run = calling.dry_run;
    let mut caller = Caller::new(calling, &batch.journal(), &project.models)?;
    let mut answers = caller.answers(requests).await?.into_iter();
    let spending = caller.finish()?;
    if dry_run || (spending.waiting > 0 && !finish) {
        return Ok((None, spending));
    }
    let mut kept = Vec::new();
    for case in cited {
        let doubt = (case.kind == Kind::Unanswerable)
            .then(|| unanswerable::confirmed(answers.next().flatten().as_ref()));
        match doubt {
            Some(Err((reason, detail))) => rejected.push(case.rejected(reason, detail)),
            _ => kept.push(Kept {
                evidence: evidence(&case, &corpus),
                case,
            }),
        }
    }

    let diversity = measure(batch, &kept)?;
    let failure = match diversity.previous_batch.zip(diversity.previous.as_ref()) {
        _ if kept.is_empty() => Some("no case is left".to_owned()),
        Some((number, previous)) if previous.verdict == Verdict::Collapsing => {
            Some(format!("its wording is less varied than batch {number}'s"))
        }
        _ => None,
    };
    let documents = suite::cited_documents(kept.iter().map(|kept| &kept.case), &corpus);
    let documents = documents
        .into_iter()
        .map(|(path, text)| (path.to_owned(), Digest::of_text(text)))
        .collect();
    let gated = Gated {
        inputs,
        failure,
        diversity,
        kept,
        rejected,
        documents,
    };
    batch.store(&gated)?;
    Ok((Some(gated), spending))
}

fn evidence(case: &Candidate, corpus: &Corpus) -> Vec<Excerpt> {
    let is_cited = |passage: &&Excerpt| {
        case.grounded_in.is_empty() || case.grounded_in.contains(&passage.document)
    };
    let ranked: Vec<&Excerpt> = corpus
        .search(&format!("{} {}", case.expected_answer, case.said()))
        .filter(is_cited)
        .collect();
    let holding = |fact: &String| {
        ranked
            .iter()
            .position(|passage| callsheet_text::Passage::new(&passage.text).mentions(fact))
    };
    let best = 0..if case.kind == Kind::Answer {
        1
    } else {
        EVIDENCE
    };
    let shown: std::collections::BTreeSet<usize> = case
        .key_facts
        .iter()
        .filter_map(holding)
        .chain(best)
        .collect();
    shown
        .into_iter()
        .filter_map(|rank| ranked.get(rank).copied().cloned())
        .collect()
}

fn measure(batch: Batch, kept: &[Kept]) -> Result<Diversity> {
    let texts: Vec<String> = kept.iter().map(|kept| kept.case.said()).collect();
    let against = |other: Vec<String>| {
        (!other.is_empty() && !texts.is_empty()).then(|| diversity::compare(&texts, &other))
    };
    let mut previous = None;
    for earlier in batch.earlier() {
        if let Some(gated) = earlier
            .stored::<Gated>()?
            .filter(|gated| gated.failure.is_none())
        {
            previous = Some((earlier.number, gated.cases().map(Candidate::said).collect()));
            break;
        }
    }
    let (previous_batch, previous) = previous.unzip();
    Ok(Diversity {
        ratios: diversity::ratios(&texts),
        previous_batch,
        previous: previous.and_then(against),
        gold: against(
            batch
                .project
                .gold_of(batch.feature)
                .map(queries::said)
                .collect(),
        ),
    })
}
