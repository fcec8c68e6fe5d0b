//! What every kind of agent does.

use std::collections::BTreeMap;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::Case;
use callsheet_core::trace::Trace;
use callsheet_core::verdict::Answers;
use callsheet_runs::{AgentIdentity, AutoRepeats, Run, RunError, Trial, Unrecordable};
use futures::future::BoxFuture;

use super::folder::AgentFolder;
use crate::attempt::Attempt;
use crate::interruption::Interruption;
use crate::service_call::ServiceCall;

/// Something that gives a trace for each trial: a program, a model or a recording.
pub(crate) trait Agent: Send + Sync {
    /// Plays one trial. The agent's own failure is in the trace; an error means that a stored run is unreadable.
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>>;

    /// How many trials to plan for each variation of a case. `asked` overrides the case's own number.
    fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        vec![asked.or(case.repeats).unwrap_or(1); case.variation_count() as usize]
    }

    /// How many of these `repeats` were recorded as further trials, which count in no rate.
    fn further(&self, _case: &Case, _repeats: &[u32]) -> Vec<u32> {
        Vec::new()
    }

    /// Set for a model that Callsheet calls itself.
    fn model(&self) -> Option<&ModelSpec> {
        None
    }

    /// Whether its trials are already made, so that no more of them can be had.
    fn is_recorded(&self) -> bool {
        false
    }

    /// The run that it stands for, if it is a recording of one.
    fn recorded_run(&self) -> Option<&Run> {
        None
    }

    /// Whether someone must play the user for it, which in a `simulate` case is a model.
    fn needs_user(&self) -> bool {
        !self.is_recorded()
    }

    /// Set for a recording whose repeats were chosen by their outcomes, which the rates must allow for.
    fn recorded_auto_repeats(&self) -> Option<AutoRepeats> {
        None
    }
}

/// What came of playing one trial.
#[derive(Clone)]
pub(crate) struct Played {
    pub trace: Trace,
    /// The answers that evaluators gave about this trace before.
    pub answers: Answers,
    /// The labels that fit this trace. They are looked up afresh whenever it is scored.
    pub labels: Answers,
    /// The earlier attempts at this trial, oldest first.
    pub replaced: Vec<Trial>,
    pub unrecordable: BTreeMap<String, Unrecordable>,
    pub interruption: Option<Interruption>,
    /// Set by an agent that is a service.
    pub service_call: Option<ServiceCall>,
}

/// A stored trial, to be scored again.
impl From<Trial> for Played {
    fn from(trial: Trial) -> Self {
        Self {
            trace: trial.trace,
            answers: trial.answers,
            labels: Answers::new(),
            replaced: trial.replaced,
            unrecordable: trial.unrecordable,
            interruption: None,
            service_call: None,
        }
    }
}

impl From<Trace> for Played {
    fn from(trace: Trace) -> Self {
        Self {
            trace,
            answers: Answers::new(),
            labels: Answers::new(),
            replaced: Vec::new(),
            unrecordable: BTreeMap::new(),
            interruption: None,
            service_call: None,
        }
    }
}

/// An agent of any kind, with what a run records about it.
pub struct AgentUnderTest {
    pub(crate) identity: AgentIdentity,
    pub(crate) agent: Box<dyn Agent>,
    /// Set for a program that may read the files around it.
    pub(crate) folder: Option<AgentFolder>,
}
