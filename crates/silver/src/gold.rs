//! What a feature's gold lacks, said before anything is paid for.

use callsheet_report::figures::count;
use serde::Serialize;

use crate::candidate::ExpectedReply;
use crate::gap::gold_needed;
use crate::project::{Feature, Project};
use crate::style::{FEWEST_TO_FOLLOW, gold_to_follow};

/// How well a feature's gold can guide a batch and calibrate it.
#[derive(Debug, Serialize)]
pub struct GoldAdvice {
    /// Each thing that it lacks, and what follows from that.
    pub lacks: Vec<String>,
    /// The size of batch for which `needed_to_calibrate` is worked out.
    pub batch_size: usize,
    /// The fewest gold cases with which calibration can find that the two agree, whatever the pass rate.
    /// It is `None` if the batch is too small for any number to do.
    pub needed_to_calibrate: Option<usize>,
}

impl GoldAdvice {
    pub(crate) fn of(project: &Project, feature: &Feature, batch_size: usize) -> Self {
        Self {
            lacks: lacks(project, feature),
            batch_size,
            needed_to_calibrate: gold_needed(batch_size),
        }
    }
}

fn lacks(project: &Project, feature: &Feature) -> Vec<String> {
    let mut lacks = Vec::new();
    let unchecked = project
        .gold_of(feature)
        .filter(|case| case.checks.is_empty())
        .count();
    if unchecked > 0 {
        let cases = count(unchecked, "case");
        lacks.push(format!(
            "an expected answer in {cases}, which calibration needs"
        ));
    }
    // Only questions on documents follow gold's style.
    if feature.docs.is_none() {
        return lacks;
    }
    let followed = gold_to_follow(project, feature);
    if followed.is_empty() {
        lacks.push(format!(
            "enough messages ({FEWEST_TO_FOLLOW}), so a batch has no style to follow"
        ));
    } else if project.gold_of(feature).count() < FEWEST_TO_FOLLOW {
        lacks.push(format!(
            "enough cases of this feature ({FEWEST_TO_FOLLOW}), so a batch follows the whole project's"
        ));
    }
    if followed.is_empty() {
        return lacks;
    }
    for (kind, name) in [
        (ExpectedReply::Unanswerable, "`unanswerable`"),
        (ExpectedReply::Clarify, "`expect: clarify`"),
    ] {
        if !followed.iter().any(|case| case.expected == kind) {
            lacks.push(format!(
                "a case with {name}, so only a batch's harder share has any"
            ));
        }
    }
    if followed.iter().all(|case| case.history == 0) {
        lacks.push("a case with `history`, so a batch has none".to_owned());
    }
    lacks
}
