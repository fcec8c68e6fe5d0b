//! Throws out what a machine can tell is wrong, and keeps each rejected case with its reason.

mod checks;
pub mod citations;
mod closest;
mod duplicates;
mod evidence;
mod negation;
mod question;
pub(crate) mod quotes;
mod truth;
mod verdict;

use std::collections::BTreeMap;

use callsheet_files::digest::Digest;
use callsheet_models::pool::{PoolOptions, Spending};
use serde::Serialize;

use crate::batch::Batch;
use crate::calls::Caller;
use crate::candidate::{Candidate, Rejection};
use crate::corpus::Corpus;
use crate::diversity::Variety;
use crate::records::gated::{Conflict, Diversity, Gated, KeptCase};
use crate::records::tally::{Coverage, Funnel};
use crate::records::task_plan::Untested;
use crate::style::Likeness;
use crate::tasks::{self, TaskGate};
use crate::{Result, diversity, queries, suite};
use truth::TruthGate;

/// What came of one run of the gate.
#[derive(Debug, Serialize)]
pub struct GateReport {
    pub feature: String,
    pub batch: u32,
    pub spending: Spending,
    /// It is `None` while a model has yet to check some cases.
    #[serde(flatten)]
    pub result: Option<GateResult>,
}

/// What the gate decided, with the counts behind it.
#[derive(Debug, Serialize)]
pub struct GateResult {
    /// Why the whole batch is thrown out.
    pub failure: Option<String>,
    pub funnel: Funnel,
    pub coverage: Coverage,
    pub diversity: Diversity,
    /// It is `None` where there is too little gold to follow, or no case is left.
    pub style: Option<Likeness>,
    pub conflicts: Vec<Conflict>,
    pub rejected: Vec<Rejection>,
    /// What has no case yet, for a feature with a suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untested: Option<Untested>,
}

/// Checks each case of a batch and then the batch as a whole, and stores the result. `finish` rejects
/// the cases that no model has checked, instead of waiting for them.
pub async fn gate(batch: Batch<'_>, options: PoolOptions, finish: bool) -> Result<GateReport> {
    let project = batch.unless_frozen()?.project;
    let generated = batch.generated()?;
    let inputs = batch.gate_inputs(&generated)?;
    let corpus = batch.feature.corpus()?;
    let mut rejected = generated.rejected;
    let mut cases = generated.cases;
    let task_gate = TaskGate::new(batch, &mut cases, &mut rejected)?;
    let task_requests = task_gate.requests()?;
    let truth = TruthGate::new(batch, &corpus, cases, &mut rejected)?;
    let requests = truth.requests()?;

    let dry_run = options.dry_run;
    let mut caller = Caller::new(options, &batch.journal(), &project.gate_models())?;
    let answers = caller.answers(requests).await?;
    let solutions = caller.answers(task_requests).await?;
    let mut report = GateReport {
        feature: batch.feature.name.clone(),
        batch: batch.number,
        spending: caller.finish()?,
        result: None,
    };
    if dry_run || (report.spending.waiting > 0 && !finish) {
        return Ok(report);
    }

    let (mut kept, conflicts) = truth.finish(answers, &mut rejected)?;
    kept.extend(task_gate.finish(solutions, &mut rejected)?);

    let diversity = measure_diversity(batch, &kept)?;
    let gated = Gated {
        inputs,
        failure: batch_failure(&kept, &diversity),
        documents: document_digests(&kept, &corpus),
        untested: tasks::untested(batch, &kept)?,
        diversity,
        kept,
        rejected,
        conflicts,
    };
    batch.store(&gated)?;
    report.result = Some(GateResult {
        funnel: gated.funnel(),
        coverage: gated.coverage(),
        style: Likeness::of(batch, gated.cases()),
        conflicts: gated.conflicts,
        failure: gated.failure,
        diversity: gated.diversity,
        rejected: gated.rejected,
        untested: gated.untested,
    });
    Ok(report)
}

/// Says why the whole batch is thrown out, if it is.
fn batch_failure(kept: &[KeptCase], diversity: &Diversity) -> Option<String> {
    if kept.is_empty() {
        return Some("no case is left".to_owned());
    }
    let number = diversity.previous_batch?;
    let is_collapsing = diversity.previous.as_ref()?.verdict == Variety::Collapsing;
    is_collapsing.then(|| format!("its wording is less varied than batch {number}'s"))
}

fn document_digests(kept: &[KeptCase], corpus: &Corpus) -> BTreeMap<String, String> {
    let documents = suite::cited_documents(kept.iter().map(|kept| &kept.case), corpus);
    documents
        .into_iter()
        .map(|(path, text)| (path.to_owned(), Digest::of_text(text)))
        .collect()
}

/// Compares the kept cases with the latest earlier batch that passed the gate, and with gold.
fn measure_diversity(batch: Batch, kept: &[KeptCase]) -> Result<Diversity> {
    let texts: Vec<String> = kept.iter().map(|kept| kept.case.said()).collect();
    let against = |other: Vec<String>| {
        (!other.is_empty() && !texts.is_empty()).then(|| diversity::compare(&texts, &other))
    };
    let gold = batch.project.gold_of(batch.feature).map(queries::said);
    let mut measured = Diversity {
        ratios: diversity::ratios(&texts),
        previous_batch: None,
        previous: None,
        gold: against(gold.collect()),
    };
    for earlier in batch.earlier() {
        if let Some(gated) = earlier.stored::<Gated>()?
            && gated.failure.is_none()
        {
            measured.previous_batch = Some(earlier.number);
            measured.previous = against(gated.cases().map(Candidate::said).collect());
            break;
        }
    }
    Ok(measured)
}
