//! The answer to "can we ship?", with which a run's page opens.

use callsheet_runs::compare::{Comparison, GateVerdict};
use callsheet_runs::{Run, Standing, Summary};
use serde::Serialize;

use crate::views::comparison::reasons;
use crate::views::summary::standing_reason;

/// The gate's decision in a few words, and its reasons.
#[derive(Serialize)]
pub(super) struct Answer {
    standing: Standing,
    pub title: String,
    pub reasons: Vec<String>,
}

impl Answer {
    pub fn new(run: &Run, summary: &Summary, comparison: Option<&Comparison>) -> Self {
        if let Some(partition) = &run.manifest.partition
            && partition.part.count > 1
        {
            let reason = "`callsheet merge` joins the parts, and gives the verdict";
            return Self {
                standing: Standing::Undecided,
                title: format!("Not yet: this is only part {}", partition.part),
                reasons: vec![reason.to_owned()],
            };
        }
        let mut answer = match comparison {
            Some(comparison) => Self::against_baseline(comparison),
            None => Self::without_baseline(summary),
        };
        if let Some(selection) = &summary.selection
            && answer.standing == Standing::Pass
        {
            if selection.failed_in.is_some() {
                answer.standing = Standing::Undecided;
                "Not yet: only the cases that had failed were run".clone_into(&mut answer.title);
            } else {
                let (cases, all) = (selection.cases, selection.suite_cases);
                answer.title += &format!(", on {cases} of {all} cases");
            }
        }
        answer
    }

    fn without_baseline(summary: &Summary) -> Self {
        let title = match summary.standing {
            Standing::Pass => "Yes: the gate passed",
            Standing::Fail => "No: the gate failed",
            Standing::Undecided => "Not yet: there is no verdict",
        };
        Self {
            standing: summary.standing,
            title: title.to_owned(),
            reasons: vec![standing_reason(summary)],
        }
    }

    fn against_baseline(comparison: &Comparison) -> Self {
        let title = match comparison.verdict {
            GateVerdict::Pass => "Yes: the gate passed",
            GateVerdict::Regressed if comparison.blocked => "No: it is blocked, as its baseline is",
            GateVerdict::Regressed => "No: it regressed",
            GateVerdict::Inconclusive => "Not yet: it is inconclusive",
        };
        Self {
            standing: comparison.verdict.into(),
            title: title.to_owned(),
            reasons: reasons(comparison),
        }
    }
}
