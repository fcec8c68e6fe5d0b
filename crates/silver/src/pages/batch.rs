//! What became of a batch, as one page that works offline.

use callsheet_report::html::Page;
use serde_json::{Value, json};

use crate::Result;
use crate::batch::Batch;
use crate::freeze::Release;
use crate::gate::Gated;
use crate::review::Review;
use crate::status::status;

pub fn batch_page(batch: Batch) -> Result<String> {
    // The gate's last result is worth reading even when it no longer stands. With none, this refuses.
    let gated = batch
        .stored::<Gated>()?
        .map_or_else(|| batch.passed_gate(), Ok)?;
    let (stage, funnel, plan) = (batch.stage()?, gated.funnel(), batch.plan()?);
    let latest = status(batch.project, batch.feature)?;
    let reason = |reason| {
        let cases = gated
            .rejected
            .iter()
            .filter(|rejection| rejection.reason == reason);
        let cases = cases
            .map(|rejection| json!({"said": rejection.case.said(), "detail": rejection.detail}));
        json!({"reason": reason.describe(), "cases": Value::from_iter(cases)})
    };
    let review = gated.failure.is_none().then(|| Review::of(batch, &gated)).transpose()?.map(|review| {
        let decided =
            review.cards.iter().filter_map(|card| Some((card.case.said(), card.decision.as_ref()?)));
        let remarks = decided.filter(|(_, decision)| !decision.accepted || !decision.note.is_empty());
        let outcome = review.outcome();
        json!({"outcome": outcome, "account": outcome.describe(), "remarks": Vec::from_iter(remarks)})
    });
    let calibration = batch.calibration(&gated)?;
    let data = json!({
        "feature": batch.feature.name,
        "batch": batch.number,
        "models": plan.models,
        "stage": stage,
        "stage_words": stage.describe(),
        "next": (latest.batch == Some(batch.number)).then_some(latest.next),
        "failure": gated.failure,
        "generated": funnel.generated,
        "rejected": Value::from_iter(funnel.rejected.into_keys().map(reason)),
        "kept": funnel.kept,
        "coverage": gated.coverage(),
        "diversity": gated.diversity,
        "review": review,
        "calibration": calibration,
        "calibration_account": calibration.as_ref().map(|calibration| calibration.describe()),
        "release": batch.stored::<Release>()?,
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
        script: include_str!("../../assets/pages/batch.js"),
        data: &data,
    }
    .html())
}

pub fn is_batch_page(html: &str) -> bool {
    Page::is_titled(html, ", batch ")
}
