//! Which of a run's calls were mocked, live or only reported, and who handed off to whom.

use std::collections::BTreeMap;

use callsheet_core::trace::{AnsweredBy, Seen};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// A kind of step by which cases can be filtered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepKind {
    /// A call that the world answered.
    Mocked,
    Live,
    /// A call for which there is only the agent's own word.
    Reported,
    /// A call whose result came from a transcript.
    Recorded,
    /// A call whose recorded result differs from the world's.
    Drift,
    Handoff,
    /// It stands for the calls of a trial in which none could be seen.
    Unseen,
}

/// The name of a trial for each kind of step.
pub(super) type StepKinds = BTreeMap<StepKind, String>;

/// The little that the page's overview needs of a step.
#[derive(Deserialize)]
pub(super) struct PartialStep {
    r#type: String,
    text: Option<String>,
    tool: Option<String>,
    #[serde(default)]
    answered_by: AnsweredBy,
    seen: Option<Seen>,
    drift: Option<IgnoredAny>,
    from: Option<String>,
    to: Option<String>,
}

impl PartialStep {
    pub fn user_text(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| self.r#type == "user")
    }

    fn origin(&self) -> StepKind {
        match self.answered_by {
            _ if self.seen == Some(Seen::Reported) => StepKind::Reported,
            AnsweredBy::World => StepKind::Mocked,
            AnsweredBy::LiveTool => StepKind::Live,
            AnsweredBy::Transcript => StepKind::Recorded,
        }
    }
}

/// Counts of the steps in all of a run's trials.
#[derive(Default, Serialize)]
pub(super) struct Origins {
    /// The calls of each tool, by their kind.
    calls: BTreeMap<String, BTreeMap<StepKind, usize>>,
    /// The handoffs, by whom they are from and then to. The first name is empty if it is not known.
    handoffs: BTreeMap<String, BTreeMap<String, usize>>,
    /// The trials whose calls could not be seen.
    unseen: usize,
}

impl Origins {
    /// Counts one trial's steps, and gives the kinds among them that are out of the ordinary.
    pub fn add(&mut self, steps: &[PartialStep], calls_unseen: bool) -> Vec<StepKind> {
        let mut kinds = Vec::new();
        for step in steps {
            if let ("call", Some(tool)) = (step.r#type.as_str(), &step.tool) {
                let counts = self.calls.entry(tool.clone()).or_default();
                let drift = step.drift.map(|_| StepKind::Drift);
                for kind in [step.origin()].into_iter().chain(drift) {
                    *counts.entry(kind).or_default() += 1;
                    kinds.push(kind);
                }
            } else if let ("handoff", Some(to)) = (step.r#type.as_str(), &step.to) {
                let from = step.from.clone().unwrap_or_default();
                let targets = self.handoffs.entry(from).or_default();
                *targets.entry(to.clone()).or_default() += 1;
                kinds.push(StepKind::Handoff);
            }
        }
        if calls_unseen {
            self.unseen += 1;
            kinds.push(StepKind::Unseen);
        }
        kinds.retain(|kind| *kind != StepKind::Mocked);
        kinds
    }
}
