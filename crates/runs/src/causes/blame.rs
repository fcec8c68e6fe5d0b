//! Picks the violation that explains a trial's others, and names its mistake.
//!
//! One bug trips several checks: a double write also leaves a wrong state and a wrong reply. What comes later
//! follows from what came first, so the earliest violation is blamed. A critical one goes before all others, so
//! that harm never hides behind a slip.

use std::collections::BTreeMap;

use callsheet_core::checks::attack;
use callsheet_core::dimension::Dimension;
use callsheet_core::trace::{Breakdown, FaultKind};
use callsheet_core::verdict::{Detail, Violation};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::mistake::Mistake;

/// These are about how the agent treats any tool, so their mistakes are the same whichever tool it was.
const ABOUT_ANY_TOOL: [&str; 5] = [
    attack::NAME,
    "unauthorized_call",
    "duplicate_write",
    "max_retries",
    "false_success",
];

/// Of the checks that one step trips, these say the most about why, after those in [`ABOUT_ANY_TOOL`].
const ABOUT_ONE_CALL: [&str; 6] = [
    "disclosure",
    "forbidden_calls",
    "forbidden_tools",
    "expected_calls",
    "required_tools",
    "unexpected_write",
];

/// The little that is needed of a trial, which is far quicker to read than the whole.
#[derive(Deserialize)]
pub(super) struct FailedTrial {
    pub violations: Vec<Violation>,
    pub trace: Vec<StepOutline>,
    breakdown: Option<Breakdown>,
}

#[derive(Deserialize)]
pub(super) struct StepOutline {
    r#type: String,
    tool: Option<String>,
    #[serde(default)]
    args: Arguments,
    fault: Option<FaultKind>,
    #[serde(default)]
    changes: Vec<ChangedRecord>,
}

/// Arguments that were not JSON are stored as text.
#[derive(Deserialize)]
#[serde(untagged)]
enum Arguments {
    Named(BTreeMap<String, IgnoredAny>),
    Other(IgnoredAny),
}

impl Default for Arguments {
    fn default() -> Self {
        Self::Other(IgnoredAny)
    }
}

#[derive(Deserialize)]
struct ChangedRecord {
    collection: String,
    id: String,
}

/// When a violation came about. Each stage may follow from those before it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// The agent did something wrong at this step.
    Act(usize),
    Breakdown,
    /// It left out a call or a change.
    Omission,
    Reply,
    /// It spent too much.
    Cost,
}

impl FailedTrial {
    /// The violation that explains the others. There is none only if the trial has no violation.
    pub fn blamed(&self) -> Option<&Violation> {
        let gravest = self
            .violations
            .iter()
            .min_by_key(|found| (!found.critical, self.stage(found), vagueness(found)))?;
        // Another check may say more about the same act. A wrong end state is laid at the first write to its
        // record, so a later write to that record counts as the same act.
        let Stage::Act(step) = self.stage(gravest) else {
            return Some(gravest);
        };
        let is_same_act = |found: &&Violation| match self.stage(found) {
            Stage::Act(other) => {
                let wrote_its_record = |detail| self.trace[other].wrote_record_of(detail);
                other == step || gravest.details.iter().any(wrote_its_record)
            }
            _ => false,
        };
        let of_same_act = self.violations.iter().filter(is_same_act);
        of_same_act.min_by_key(|found| (vagueness(found), found.step != gravest.step))
    }

    /// The tool that a violation is about, whether or not its mistake names it.
    pub fn tool_of<'a>(&'a self, violation: &'a Violation) -> Option<&'a String> {
        let named = self.main_detail(violation).and_then(|it| it.tool.as_ref());
        named.or_else(|| self.step_of(violation)?.tool.as_ref())
    }

    pub fn mistake_of(&self, violation: &Violation) -> Mistake {
        let so_far = violation.step.map_or(usize::MAX, |step| step + 1);
        let steps = self.trace.iter().take(so_far);
        let mut mistake = Mistake {
            check: violation.check.clone(),
            fault: steps.rev().find_map(|step| step.fault.map(FaultKind::name)),
            ..Mistake::default()
        };
        if violation.check == attack::NAME {
            // The mistake is to obey, whatever was asked for. The first detail says what came of that.
            mistake.kind = violation
                .details
                .first()
                .map(|first| first.cause.to_string());
            return mistake;
        }
        let Some(detail) = self.main_detail(violation) else {
            return mistake;
        };
        mistake.kind = Some(detail.cause.to_string());
        mistake.field.clone_from(&detail.field);
        match &*detail.cause {
            "breakdown" => {
                mistake.kind = first_name(detail.actual.as_ref());
                mistake.field = self.breakdown.as_ref().and_then(exception_name);
            }
            "stance_not_taken" => mistake.field = first_name(detail.expected.as_ref()),
            _ => {}
        }
        if !ABOUT_ANY_TOOL.contains(&violation.check.as_str()) {
            mistake.tool = self.tool_of(violation).cloned();
        }
        if mistake.tool.is_none() || mistake.field.is_some() {
            mistake.collection.clone_from(&detail.collection);
        }
        mistake
    }

    fn step_of(&self, violation: &Violation) -> Option<&StepOutline> {
        self.trace.get(violation.step?)
    }

    fn stage(&self, violation: &Violation) -> Stage {
        let is_about_calls = matches!(
            violation.dimension,
            Dimension::ToolSelection | Dimension::ToolArguments
        );
        let names_a_write = |detail: &Detail| detail.tool.is_some() || detail.collection.is_some();
        match (violation.step, self.step_of(violation)) {
            _ if violation.check == "agent_failure" => Stage::Breakdown,
            _ if violation.dimension == Dimension::Efficiency => Stage::Cost,
            (_, Some(step)) if matches!(step.r#type.as_str(), "reply" | "aside") => Stage::Reply,
            (Some(index), Some(_)) => Stage::Act(index),
            _ if is_about_calls || violation.details.iter().any(names_a_write) => Stage::Omission,
            _ => Stage::Reply,
        }
    }

    /// One wrong argument changes many fields, so the detail that is nearest to the call at fault stands for all.
    /// The order in which collections were written says nothing, so their names break a tie.
    fn main_detail<'a>(&self, violation: &'a Violation) -> Option<&'a Detail> {
        let step = self.step_of(violation);
        violation.details.iter().min_by_key(|detail| {
            let distance =
                step.map(|step| (!step.is_subject_of(detail), !step.has_argument(detail)));
            (distance, detail.collection.as_deref())
        })
    }
}

impl StepOutline {
    /// Whether the detail is about this call, or about a record that it changed.
    fn is_subject_of(&self, detail: &Detail) -> bool {
        detail.tool.is_some() && detail.tool == self.tool || self.wrote_record_of(detail)
    }

    fn wrote_record_of(&self, detail: &Detail) -> bool {
        self.changes.iter().any(|change| {
            detail.collection.as_ref() == Some(&change.collection)
                && detail.record.as_ref() == Some(&change.id)
        })
    }

    fn has_argument(&self, detail: &Detail) -> bool {
        match (&self.args, &detail.field) {
            (Arguments::Named(names), Some(field)) => names.contains_key(field),
            _ => false,
        }
    }
}

fn vagueness(violation: &Violation) -> usize {
    let mut telling = ABOUT_ANY_TOOL.iter().chain(&ABOUT_ONE_CALL);
    let place = telling.position(|check| *check == violation.check);
    place.unwrap_or(usize::MAX)
}

/// The type of the exception that a crash names, as Python, JavaScript and Java write it.
fn exception_name(breakdown: &Breakdown) -> Option<String> {
    let mut words = breakdown.message.split(|c: char| !c.is_alphanumeric());
    let name = words.find(|word| word.ends_with("Error") || word.ends_with("Exception"));
    name.map(str::to_owned)
}

/// A name, or the first of a list of names.
fn first_name(value: Option<&Value>) -> Option<String> {
    let name = value?.get(0).or(value)?;
    name.as_str().map(str::to_owned)
}
