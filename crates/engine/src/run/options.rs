//! How a suite is to be run.

use std::path::PathBuf;
use std::sync::Arc;

use callsheet_models::cache::ResponseCache;
use callsheet_runs::compare::CaseScope;
use callsheet_runs::{Part, Run, SuiteArguments};

use super::spending::SpendingLimit;
use crate::evaluator::BatchJudge;

/// The choices of one run. The default is a new run of every case, one trial at a time.
#[derive(Clone, Default)]
pub struct RunOptions<'a> {
    /// The ids of the cases to run, or `None` for all.
    pub selection: Option<Vec<String>>,
    /// The run in which the selected cases failed, if they were chosen for that.
    pub failed_in: Option<String>,
    /// How the user named the suite, which the run records.
    pub suite_arguments: Option<SuiteArguments>,
    pub repeats: Repeats,
    /// Shuffles the order of the trials, unless it is 0.
    pub seed: u64,
    /// Runs only this part of the cases.
    pub partition: Option<Part>,
    /// The run's folder, or `None` for a new one under `runs/`.
    pub out: Option<PathBuf>,
    /// Finishes the run in `out`, if there is one.
    pub resume: bool,
    /// Refuses a suite that does not match its lock.
    pub locked: bool,
    /// How many trials run at once. At least one does.
    pub concurrency: usize,
    /// The run to compare with, and which of the cases are compared.
    pub baseline: Option<(&'a Run, CaseScope)>,
    /// Takes the place of the suite's judge, which is then not called.
    pub batch_judge: Option<Arc<BatchJudge>>,
    /// Asks the judge also what a label has answered.
    pub judges_labelled: bool,
    /// Where the responses of the agent's model are kept and reused.
    pub cache: Option<Arc<ResponseCache>>,
    /// No trial is started once this is spent. Several runs may share one.
    pub spending_limit: Option<Arc<SpendingLimit>>,
    /// Tells a report from the start of its text, so that one in the agent's folder is not taken for the agent.
    pub is_report: Option<fn(&str) -> bool>,
}

/// How many trials each variation gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Repeats {
    /// As many as the case asks for, or as many as were recorded.
    #[default]
    PerCase,
    Fixed(u32),
    /// More where outcomes vary, up to a budget of trials for the whole run.
    Auto {
        budget: Option<u64>,
    },
}
