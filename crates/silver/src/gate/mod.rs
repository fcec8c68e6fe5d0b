//! Throws out what a machine can tell is wrong, and keeps each rejected case with its reason.

mod checks;
pub mod citations;
mod evidence;
mod negation;
mod unanswerable;

use std::collections::BTreeMap;

use callsheet_files::digest::Digest;
use callsheet_models::pool::{PoolOptions, Spending};
use serde::Serialize;

use crate::batch::Batch;
use crate::calls::Caller;
use crate::candidate::{Candidate, ExpectedReply, Rejection};
use crate::corpus::Corpus;
use crate::diversity::Variety;
use crate::prompts::Prompt;
use crate::records::gated::{Diversity, Gated, KeptCase};
use crate::records::tally::{Coverage, Funnel};
use crate::records::task_plan::Untested;
use crate::tasks::{self, TaskGate};
use crate::{Result, diversity, queries, suite};
use evidence::evidence_for;

/// What came of one run of the gate.
#[derive(Debug, Serialize)]
pub struct GateReport {
    pub feature: String,
    pub batch: u32,
    pub spending: Spending,
    /// It is `None` while a model has yet to confirm some unanswerable cases.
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
    pub rejected: Vec<Rejection>,
    /// What has no case yet, for a feature with a suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untested: Option<Untested>,
}

/// Checks each case of a batch and then the batch as a whole, and stores the result. `finish` rejects
/// the unanswerable cases that no model has confirmed, instead of waiting for them.
pub async fn gate(batch: Batch<'_>, options: PoolOptions, finish: bool) -> Result<GateReport> {
    let project = batch.unless_frozen()?.project;
    let generated = batch.generated()?;
    let inputs = batch.gate_inputs(&generated)?;
    let corpus = batch.feature.corpus()?;
    let mut rejected = generated.rejected;
    let mut cases = generated.cases;
    let task_gate = TaskGate::new(batch, &mut cases, &mut rejected)?;
    let task_requests = task_gate.requests()?;
    let new = checks::without_duplicates(batch, cases, &mut rejected)?;

    let prompt = Prompt::load(project, "confirm-unanswerable")?;
    let mut supported = Vec::new();
    let mut requests = Vec::new();
    for mut case in new {
        if let Err(objection) = checks::check(&mut case, &corpus) {
            rejected.push(case.rejected(objection));
            continue;
        }
        if case.kind == ExpectedReply::Unanswerable {
            let passages = unanswerable::closest(&case, &corpus, project.passage_tokens);
            requests.push(unanswerable::request(&case, &passages, project, &prompt)?);
        }
        supported.push(case);
    }

    let dry_run = options.dry_run;
    let mut caller = Caller::new(options, &batch.journal(), &project.models)?;
    let mut answers = caller.answers(requests).await?.into_iter();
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

    let mut kept = Vec::new();
    for case in supported {
        if case.kind == ExpectedReply::Unanswerable
            && let Err(objection) = unanswerable::confirmed(answers.next().flatten().as_ref())
        {
            rejected.push(case.rejected(objection));
        } else {
            let evidence = evidence_for(&case, &corpus);
            kept.push(KeptCase { case, evidence });
        }
    }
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
    };
    batch.store(&gated)?;
    report.result = Some(GateResult {
        funnel: gated.funnel(),
        coverage: gated.coverage(),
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
