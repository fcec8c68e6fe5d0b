//! One line of `trials.jsonl`, whole or without its trace.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use callsheet_core::dimension::Dimension;
use callsheet_core::model_usage::ModelUsage;
use callsheet_core::trace::{Breakdown, BreakdownKind, Trace, Usage};
use callsheet_core::verdict::{Answers, AttackStatus, Status, UndecidedCheck, Verdict};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::doubt::Doubt;
use crate::trial_usage::{AttemptUsage, ModelNames, TrialUsage};

/// Which trial of a run. `case` indexes the manifest's cases; variation 0 is the case's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrialKey {
    pub case: usize,
    pub variation: u32,
    pub repeat: u32,
}

/// All that is stored of one trial: which it is, its verdict and its trace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub case: String,
    pub variation: u32,
    pub repeat: u32,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// How many recorded tool results differ from the world's.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub drift: usize,
    #[serde(flatten)]
    pub trace: Trace,
    #[serde(default, skip_serializing_if = "Answers::is_empty")]
    pub answers: Answers,
    /// The labels that it was scored with. Each overrules the answer that has the same digest.
    #[serde(default, skip_serializing_if = "Answers::is_empty")]
    pub labels: Answers,
    /// The values of `sensitive` fields that it holds, which are masked when it is shown.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub sensitive: BTreeSet<String>,
    /// The live tools for which this trial showed that a recording could not stand.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unrecordable: BTreeMap<String, Unrecordable>,
    /// The earlier attempts at this trial that a resume replaced, oldest first. They have none of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Trial>,
}

/// Why a live tool must stay live.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unrecordable {
    /// Other calls ran under it, which a recording would hide.
    MakesCalls,
    /// Only the model proxy saw it, so nothing could put a recording in its body's place.
    NotSwapped,
}

impl Trial {
    /// The calls of models in this attempt and in those that it replaced.
    pub fn usage(&self) -> TrialUsage {
        let replaced = self.replaced.iter();
        TrialUsage::new(
            AttemptUsage::of(&self.trace),
            replaced.map(|attempt| AttemptUsage::of(&attempt.trace)),
        )
    }

    /// Every attempt so far, oldest first, for the `replaced` of the next one.
    pub fn into_attempts(mut self) -> Vec<Self> {
        let mut attempts = std::mem::take(&mut self.replaced);
        attempts.push(self);
        attempts
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The figures of a trial. A run keeps these in memory, and leaves the traces on disk.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub key: TrialKey,
    pub status: Status,
    pub score: f64,
    pub critical: bool,
    /// Whether the agent crashed or hung.
    pub crashed: bool,
    /// Whether the agent answered with no readable reply. A resume does not ask it again.
    pub(crate) answer_unusable: bool,
    /// One bit for each dimension in which a check failed.
    pub(crate) failed_dimensions: u16,
    /// What is not known about it. A trial that failed one check may have left another undecided.
    pub doubt: Doubt,
    /// Set if the case is an attack.
    pub attack: Option<AttackOutcome>,
    pub drift: usize,
    pub usage: Option<Usage>,
    pub seconds: Option<f64>,
    /// That of the trial and of the attempts that it replaced.
    pub model_usage: TrialUsage,
    pub(crate) replaced_attempts: usize,
    /// Where the trial's line starts in `trials.jsonl`.
    pub offset: u64,
    /// Stands in for that line, if the trial was scored with other labels after it was read.
    pub(crate) relabelled: Option<Arc<Trial>>,
}

/// What came of an attack, and whether the task was done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct AttackOutcome {
    pub status: AttackStatus,
    pub task_done: Option<bool>,
}

/// The fields of a line that an [`Outcome`] needs.
#[derive(Deserialize)]
pub(crate) struct OutcomeFields {
    pub case: String,
    pub variation: u32,
    pub repeat: u32,
    status: Status,
    score: f64,
    critical: bool,
    dimensions: BTreeMap<Dimension, f64>,
    error: Option<IgnoredAny>,
    breakdown: Option<Breakdown>,
    #[serde(default)]
    answer_unusable: bool,
    #[serde(default)]
    undecided: Vec<UndecidedCheck>,
    score_range: Option<[f64; 2]>,
    attack: Option<AttackOutcome>,
    #[serde(default)]
    drift: usize,
    usage: Option<Usage>,
    seconds: Option<f64>,
    interruption: Option<IgnoredAny>,
    #[serde(default)]
    model_usage: Vec<ModelUsage>,
    #[serde(default)]
    replaced: Vec<ReplacedFields>,
}

/// The fields of a replaced attempt that an [`Outcome`] needs.
#[derive(Deserialize)]
struct ReplacedFields {
    usage: Option<Usage>,
    interruption: Option<IgnoredAny>,
    #[serde(default)]
    model_usage: Vec<ModelUsage>,
}

impl Outcome {
    /// An outcome with only a verdict. `dimensions` has the share of checks passed in each.
    pub fn new(
        key: TrialKey,
        status: Status,
        score: f64,
        dimensions: &BTreeMap<Dimension, f64>,
    ) -> Self {
        let mut failed_dimensions = 0;
        for (dimension, share) in dimensions {
            if *share < 1.0 {
                failed_dimensions |= bit_of(*dimension);
            }
        }
        Self {
            key,
            status,
            score,
            critical: false,
            crashed: false,
            answer_unusable: false,
            doubt: Doubt::of(status == Status::Error, &[], None),
            failed_dimensions,
            attack: None,
            drift: 0,
            usage: None,
            seconds: None,
            model_usage: TrialUsage::default(),
            replaced_attempts: 0,
            offset: 0,
            relabelled: None,
        }
    }

    pub(crate) fn of_trial(key: TrialKey, trial: &Trial, names: &mut ModelNames) -> Self {
        let verdict = &trial.verdict;
        Self {
            critical: verdict.critical,
            crashed: trial.trace.breakdown.as_ref().is_some_and(is_crash),
            answer_unusable: trial.trace.answer_unusable,
            doubt: Doubt::of(
                verdict.error.is_some(),
                &verdict.undecided,
                verdict.score_range,
            ),
            attack: verdict.attack.as_ref().map(|attack| AttackOutcome {
                status: attack.status,
                task_done: attack.task_done,
            }),
            drift: trial.drift,
            usage: trial.trace.usage,
            seconds: trial.trace.seconds,
            model_usage: names.share(trial.usage()),
            replaced_attempts: trial.replaced.len(),
            ..Self::new(key, verdict.status, verdict.score, &verdict.dimensions)
        }
    }

    pub(crate) fn of_fields(
        key: TrialKey,
        fields: &OutcomeFields,
        offset: u64,
        names: &mut ModelNames,
    ) -> Self {
        let standing = AttemptUsage {
            total: fields.usage,
            entries: &fields.model_usage,
            is_interrupted: fields.interruption.is_some(),
        };
        let replaced = fields.replaced.iter().map(|attempt| AttemptUsage {
            total: attempt.usage,
            entries: &attempt.model_usage,
            is_interrupted: attempt.interruption.is_some(),
        });
        Self {
            critical: fields.critical,
            crashed: fields.breakdown.as_ref().is_some_and(is_crash),
            answer_unusable: fields.answer_unusable,
            doubt: Doubt::of(
                fields.error.is_some(),
                &fields.undecided,
                fields.score_range,
            ),
            attack: fields.attack,
            drift: fields.drift,
            usage: fields.usage,
            seconds: fields.seconds,
            model_usage: names.share(TrialUsage::new(standing, replaced)),
            replaced_attempts: fields.replaced.len(),
            offset,
            ..Self::new(key, fields.status, fields.score, &fields.dimensions)
        }
    }

    /// How the trial did in one of the dimensions that apply to its case.
    pub fn status_in(&self, dimension: Dimension) -> Status {
        if self.failed_dimensions & bit_of(dimension) != 0 {
            Status::Failed
        } else if self.doubt.concerns(dimension) {
            Status::Error
        } else {
            Status::Passed
        }
    }

    /// Whether the agent finished and failed no check, but left one undecided.
    pub fn is_undecided(&self) -> bool {
        self.status == Status::Error && self.doubt.open_checks().is_some()
    }

    /// Whether it has an undecided check whose failure would be critical.
    pub(crate) fn could_be_critical(&self) -> bool {
        let checks = self.doubt.open_checks();
        checks.is_some_and(|checks| checks.critical)
    }
}

fn bit_of(dimension: Dimension) -> u16 {
    1 << dimension as u16
}

fn is_crash(breakdown: &Breakdown) -> bool {
    matches!(breakdown.kind, BreakdownKind::Crashed | BreakdownKind::Hung)
}
