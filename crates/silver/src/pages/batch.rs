//! What became of a batch, as one page that works offline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use callsheet_files::output::{ensure_replaceable, write_file};
use callsheet_report::html::Page;
use serde_json::{Value, json};

use crate::Result;
use crate::batch::{Batch, today};
use crate::candidate::{Candidate, Reason};
use crate::records::gated::Gated;
use crate::records::plan::Plan;
use crate::records::release::FrozenBatch;
use crate::review::Review;
use crate::status::status;
use crate::style::Likeness;
use crate::task::TaskCall;

/// Writes a batch's page to `out`, which may hold an earlier such page but nothing else.
pub fn write_batch_page(batch: Batch, out: &Path) -> Result<()> {
    ensure_replaceable(out, "an earlier report of a batch", is_batch_page)?;
    Ok(write_file(out, batch_page(batch)?)?)
}

fn batch_page(batch: Batch) -> Result<String> {
    // The gate's last result is worth reading even when it no longer stands. With none, this refuses.
    let gated = match batch.stored::<Gated>()? {
        Some(gated) => gated,
        None => batch.passed_gate()?,
    };
    let stage = batch.stage()?;
    let funnel = gated.funnel();
    let plan = batch.plan()?;
    let latest = status(batch.project, batch.feature)?;
    let rejected: Vec<Value> = funnel
        .rejected
        .keys()
        .map(|reason| rejected_for(*reason, &gated))
        .collect();
    let review = match gated.failure {
        None => review_summary(&Review::of(batch, &gated)?),
        Some(_) => Value::Null,
    };
    let calibration = batch.calibration(&gated)?;
    let style = Likeness::of(batch, gated.cases());
    let data = json!({
        "feature": batch.feature.name,
        "batch": batch.number,
        "models": plan.models,
        "dates": batch.dates()?.written,
        "today": today(),
        "planned": planned(&plan),
        "stage": stage,
        "stage_words": stage.describe(),
        "next": (latest.batch == Some(batch.number)).then_some(latest.next),
        "superseded_by": latest.batch.filter(|number| *number != batch.number && !batch.is_frozen()),
        "failure": gated.failure,
        "generated": funnel.generated,
        "rejected": rejected,
        "kept": funnel.kept,
        "coverage": gated.coverage(),
        "diversity": gated.diversity,
        "style": style.map(|style| json!({"rows": style.rows(), "warning": style.warning()})),
        "conflicts": gated.conflicts,
        "survivors_of": plan.survivors_of,
        "review": review,
        "calibration": calibration,
        "calibration_account": calibration.as_ref().map(|calibration| calibration.describe()),
        "release": batch.stored::<FrozenBatch>()?,
    });
    let title = format!(
        "{}, batch {}: {}",
        batch.feature.name,
        batch.number,
        stage.describe()
    );
    let gist = format!(
        "{} of {} generated cases were kept.",
        funnel.kept, funnel.generated
    );
    Ok(Page {
        title: &title,
        gist: &gist,
        script: concat!(
            include_str!("../../assets/pages/words.js"),
            include_str!("../../assets/pages/batch.js")
        ),
        data: &data.to_string(),
    }
    .html())
}

fn is_batch_page(html: &str) -> bool {
    Page::is_titled(html, ", batch ")
}

/// Lists the scenarios that each persona was asked to play, whether or not a model replied.
fn planned(plan: &Plan) -> BTreeMap<&String, BTreeSet<&String>> {
    let questions = plan
        .seeds
        .iter()
        .map(|seed| (&seed.persona, &seed.scenario));
    let tasks = plan.tasks.iter().flat_map(|tasks| &tasks.seeds);
    let mut planned: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (persona, scenario) in questions.chain(tasks.map(|seed| (&seed.persona, &seed.scenario))) {
        planned.entry(persona).or_default().insert(scenario);
    }
    planned
}

/// Gives as much of a case as it takes to see why it was removed.
fn brief(case: &Candidate) -> Value {
    let task = case.task.as_ref();
    let calls = task.iter().flat_map(|task| &task.calls);
    json!({
        "history": case.history,
        "said": case.said(),
        "kind": task.map_or(case.kind.into(), |task| task.outcome.name()),
        "calls": Vec::from_iter(calls.map(TaskCall::describe)),
        "answer": case.expected_answer,
        "cites": case.grounded_in,
    })
}

/// Lists the cases that were rejected for one reason.
fn rejected_for(reason: Reason, gated: &Gated) -> Value {
    let mut cases = Vec::new();
    for rejection in &gated.rejected {
        if rejection.reason == reason {
            cases.push(json!({"case": brief(&rejection.case), "detail": rejection.detail}));
        }
    }
    json!({"reason": reason.describe(), "cases": cases})
}

/// Gives a review's outcome, with each case that was rejected or has a note.
fn review_summary(review: &Review) -> Value {
    let mut remarks = Vec::new();
    for card in &review.cards {
        let accepted = card.decision.as_ref().map(|decision| decision.accepted);
        if accepted == Some(false) || !card.note().is_empty() {
            remarks.push(
                json!({"case": brief(&card.case), "accepted": accepted, "note": card.note()}),
            );
        }
    }
    let outcome = review.outcome();
    json!({"outcome": outcome, "account": outcome.describe(), "remarks": remarks})
}
