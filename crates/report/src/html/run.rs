//! A run's page. [`PageData`] is the constant `data` that the scripts in `assets/run` read.

use std::collections::BTreeMap;

use callsheet_core::trace::Usage;
use callsheet_runs::compare::{Comparison, Cost, VersionChange};
use callsheet_runs::{AttackChange, Attacks, Latency, Rates, Run, RunError, Summary};
use serde::Serialize;

use super::against::Against;
use super::answer::Answer;
use super::cases::{CaseRow, case_rows};
use super::causes::{CauseRow, cause_rows};
use super::cost::{CostView, trial_costs};
use super::findings::index_trials;
use super::history::{HistoryPoint, history};
use super::origins::Origins;
use super::page::Page;
use super::rates::{RateRow, change_rows, rate_rows};
use super::run_names::run_names;
use super::traces::{TRIALS_A_BLOCK, append_traces};
use crate::views::causes::title;
use crate::views::comparison::not_compared;
use crate::views::undecided::{UndecidedView, undecided_views};

const SCRIPT: &str = concat!(
    include_str!("../../assets/run/trials.js"),
    include_str!("../../assets/run/opening.js"),
    include_str!("../../assets/run/causes.js"),
    include_str!("../../assets/run/figures.js"),
    include_str!("../../assets/run/attacks.js"),
    include_str!("../../assets/run/origins.js"),
    include_str!("../../assets/run/history.js"),
    include_str!("../../assets/run/cases.js"),
    include_str!("../../assets/run/timeline.js"),
    include_str!("../../assets/run/case.js"),
    include_str!("../../assets/run/main.js"),
);

/// What stands between the suite's name and the answer in the page's title.
const QUESTION: &str = ": can we ship? ";

/// All that the page shows but the traces.
#[derive(Serialize)]
struct PageData<'a> {
    suite: &'a str,
    answer: Answer,
    run: RunView<'a>,
    baseline: Option<RunView<'a>>,
    comparison: Option<ComparisonView<'a>>,
    causes: Vec<CauseRow<'a>>,
    undecided: Vec<UndecidedView>,
    origins: Origins,
    cost: Option<CostView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attacks: Option<&'a Attacks>,
    rates: Vec<RateRow<'a>>,
    history: Vec<HistoryPoint<'a>>,
    trials_a_block: usize,
    cases: Vec<CaseRow<'a>>,
}

/// The totals of the run, or of its baseline.
#[derive(Serialize)]
struct RunView<'a> {
    folder: String,
    /// When its agent started.
    started: &'a str,
    agent: &'a str,
    versions: &'a BTreeMap<String, String>,
    trials: usize,
    /// The trials with a critical failure, apart from known failures.
    critical: usize,
    errors: usize,
    undecided: usize,
    drift: usize,
    rates: Rates,
    pass_k: BTreeMap<u32, f64>,
    tokens: Option<Usage>,
    latency: Option<Latency>,
    trial_costs: Vec<String>,
}

/// What differs between the runs, beside their rates.
#[derive(Serialize)]
struct ComparisonView<'a> {
    versions: &'a [VersionChange],
    left_out: Vec<String>,
    gone_causes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attacks: Option<&'a AttackChange>,
    replayed: bool,
    remedy: Option<&'a String>,
    tokens: Option<Cost>,
    seconds: Option<Cost>,
}

/// A run as one page. `earlier` are the runs before this one, oldest first, for the history.
pub fn html(run: &Run, against: Option<Against>, earlier: &[Run]) -> Result<String, RunError> {
    let summary = Summary::of(run);
    let comparison = against.map(|against| against.comparison);
    let baseline = against.map(|against| against.baseline);
    let (indexes, origins) = index_trials(run)?;
    let names = run_names(&[run, baseline.unwrap_or(run)]);
    let in_order: Vec<&Run> = earlier.iter().chain([run]).collect();
    let data = PageData {
        suite: &summary.suite,
        answer: Answer::new(run, &summary, comparison),
        run: RunView::new(run, &names[0], &summary),
        baseline: baseline
            .map(|baseline| RunView::new(baseline, &names[1], &Summary::of(baseline))),
        comparison: comparison.map(ComparisonView::new),
        causes: cause_rows(run, comparison)?,
        undecided: undecided_views(run)?,
        origins,
        cost: CostView::new(&summary.cost, comparison),
        attacks: summary.attacks.as_ref(),
        rates: match against {
            Some(against) => change_rows(run, against),
            None => rate_rows(run),
        },
        history: history(&in_order),
        trials_a_block: TRIALS_A_BLOCK,
        cases: case_rows(run, &summary, against, indexes),
    };
    // As a JSON tree, the rows of a large run would take several times the room of the whole page.
    let json = serde_json::to_string(&data).map_err(|cause| RunError::Io {
        path: run.dir.clone(),
        cause: cause.into(),
    })?;
    let page = Page {
        title: &format!("{}{QUESTION}{}", summary.suite, data.answer.title),
        gist: &data.answer.reasons.join("; "),
        script: SCRIPT,
        data: &json,
    };
    let mut html = page.html();
    append_traces(&mut html, "run", run)?;
    if let Some(baseline) = baseline {
        append_traces(&mut html, "baseline", baseline)?;
    }
    Ok(html)
}

pub(crate) fn is_report(text: &str) -> bool {
    Page::is_titled(text, QUESTION)
}

impl<'a> RunView<'a> {
    fn new(run: &'a Run, folder: &str, summary: &Summary) -> Self {
        Self {
            folder: folder.to_owned(),
            started: run.manifest.played(),
            agent: &run.manifest.agent,
            versions: &run.manifest.versions,
            trials: summary.trials,
            critical: summary.gated.critical,
            errors: summary.errors,
            undecided: summary.undecided,
            drift: summary.drift,
            rates: summary.rates,
            pass_k: summary.pass_k.clone(),
            tokens: summary.tokens,
            latency: summary.latency,
            trial_costs: trial_costs(run),
        }
    }
}

impl<'a> ComparisonView<'a> {
    fn new(comparison: &'a Comparison) -> Self {
        Self {
            versions: &comparison.versions,
            left_out: not_compared(comparison),
            gone_causes: comparison.gone_causes.iter().map(title).collect(),
            attacks: comparison.attacks.as_ref(),
            replayed: comparison.replayed,
            remedy: comparison.remedy.as_ref().map(|remedy| &remedy.message),
            tokens: comparison.tokens,
            seconds: comparison.seconds,
        }
    }
}
