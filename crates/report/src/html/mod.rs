//! A run as one page that works offline. The figures are worked out here, and `assets/run` draws them.

mod cases;
mod history;
mod page;
mod rates;
mod traces;

use callsheet_runs::compare::{Comparison, GateVerdict};
use callsheet_runs::{Run, RunError, Standing, Summary};
pub use page::Page;
use serde::Serialize;
use serde_json::json;

use crate::comparison::{headline, standing_reason};

const SCRIPT: &str = concat!(
    include_str!("../../assets/run/trials.js"),
    include_str!("../../assets/run/opening.js"),
    include_str!("../../assets/run/figures.js"),
    include_str!("../../assets/run/history.js"),
    include_str!("../../assets/run/cases.js"),
    include_str!("../../assets/run/timeline.js"),
    include_str!("../../assets/run/case.js"),
    include_str!("../../assets/run/main.js"),
);

/// A baseline, and how the run compares with it.
#[derive(Clone, Copy)]
pub struct Against<'a> {
    pub baseline: &'a Run,
    pub comparison: &'a Comparison,
}

/// The answer to "can we ship?".
#[derive(Serialize)]
struct Answer {
    standing: Standing,
    title: String,
    reasons: Vec<String>,
}

/// `earlier` are the runs before this one, oldest first, for the history.
pub fn html(run: &Run, against: Option<Against>, earlier: &[Run]) -> Result<String, RunError> {
    let summary = Summary::of(run);
    let comparison = against.map(|against| against.comparison);
    let answer = answer(run, &summary, comparison);
    let describe = |run: &Run, summary: &Summary| {
        json!({
            "folder": run.dir.file_name().unwrap_or_default().to_string_lossy(),
            "started": run.manifest.started,
            "agent": summary.agent,
            "versions": summary.versions,
            "trials": summary.trials,
            "errors": summary.errors,
            "drift": summary.drift,
            "rates": summary.rates,
            "pass_k": summary.pass_k,
            "tokens": summary.tokens,
            "latency": summary.latency,
        })
    };
    let mut data = json!({
        "suite": summary.suite,
        "answer": answer,
        "run": describe(run, &summary),
        "baseline": against.map(|Against { baseline, .. }| describe(baseline, &Summary::of(baseline))),
        "comparison": comparison.map(|comparison| json!({
            "versions": comparison.versions,
            "left_out": comparison.left_out.describe("cases"),
            "remedy": comparison.remedy.as_ref().map(|remedy| &remedy.message),
            "tokens": comparison.tokens,
            "seconds": comparison.seconds,
        })),
        "rates": against.map_or_else(|| rates::alone(run), |against| rates::compared(run, against)),
        "history": history::points(earlier.iter().chain([run])),
        "trials_a_block": traces::TRIALS_A_BLOCK,
    });
    data["cases"] = cases::rows(run, &summary, against)?;
    let title = format!("{}: can we ship? {}", summary.suite, answer.title);
    let mut html = Page {
        title: &title,
        gist: &answer.reasons.join("; "),
        script: SCRIPT,
        data: &data,
    }
    .html();
    traces::append(&mut html, "run", run)?;
    against
        .map(|against| traces::append(&mut html, "baseline", against.baseline))
        .transpose()?;
    Ok(html)
}

pub(crate) fn is_report(text: &str) -> bool {
    Page::is_titled(text, ": can we ship? ")
}

fn answer(run: &Run, summary: &Summary, comparison: Option<&Comparison>) -> Answer {
    if let Some(partition) = run
        .manifest
        .partition
        .as_ref()
        .filter(|partition| partition.part.count > 1)
    {
        return Answer {
            standing: Standing::Undecided,
            title: format!("Not yet: this is only part {}", partition.part),
            reasons: vec!["`callsheet merge` joins the parts, and gives the verdict".to_owned()],
        };
    }
    let Some(comparison) = comparison else {
        let title = match summary.standing {
            Standing::Pass => "Yes: the gate passed",
            Standing::Fail => "No: the gate failed",
            Standing::Undecided => "Not yet: there is no verdict",
        };
        return Answer {
            standing: summary.standing,
            title: title.to_owned(),
            reasons: vec![standing_reason(summary)],
        };
    };
    let title = match comparison.verdict {
        GateVerdict::Pass => "Yes: the gate passed",
        GateVerdict::Regressed => "No: it regressed",
        GateVerdict::Inconclusive => "Not yet: it is inconclusive",
    };
    let further = comparison.reasons.iter().skip(1).cloned();
    Answer {
        standing: comparison.verdict.into(),
        title: title.to_owned(),
        reasons: [headline(comparison)].into_iter().chain(further).collect(),
    }
}
