//! Makes a batch of what is left of one that a review killed. The gate then looks in it for the reviewer's faults.

use crate::Result;
use crate::batch::Batch;
use crate::candidate::Reason;
use crate::records::generated::Generated;
use crate::records::plan::Plan;
use crate::review::Review;

/// Gives the plan and the cases of the next batch. It gives none if no case is left, or if a rejection has no note:
/// to drop that case alone and draw again would only be to draw until a slice looks clean.
pub(super) fn survivors(killed: Batch) -> Result<Option<(Plan, Generated)>> {
    let gated = killed.passed_gate()?;
    let mut plan = killed.plan()?;
    let mut generated = Generated {
        cases: gated.cases().cloned().collect(),
        rejected: Vec::new(),
    };
    for card in Review::of(killed, &gated)?.cards {
        let Some(decision) = card.decision else {
            continue;
        };
        if decision.accepted {
            plan.read_before.push(card.case.id);
        } else if decision.note.trim().is_empty() {
            return Ok(None);
        } else {
            generated.cases.retain(|case| case.id != card.case.id);
            let objection = Reason::RejectedInReview.because(decision.note);
            generated.rejected.push(card.case.rejected(objection));
        }
    }
    plan.survivors_of = Some(killed.number);
    Ok((!generated.cases.is_empty()).then_some((plan, generated)))
}
