//! What a batch will ask for. It is fixed before the first call, so that a batch resumes as it began.

use serde::{Deserialize, Serialize};

use super::task_plan::TaskPlan;
use crate::Result;
use crate::batch::{Batch, PLAN_FILE, Record};
use crate::cast::{CastPersona, Scenario};
use crate::corpus::{Excerpt, Unused};
use crate::prompts::Prompt;

/// The seeds of a batch, with a copy of all that their prompts are made from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub product: String,
    pub prompt: Prompt,
    pub regenerations: usize,
    /// The faults for which reviewers rejected cases since the last frozen batch.
    pub notes: Vec<String>,
    /// The killed batch whose remaining cases this one is made of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survivors_of: Option<u32>,
    /// The ids of those that a reviewer has read, which a fresh slice avoids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_before: Vec<String>,
    pub personas: Vec<CastPersona>,
    pub scenarios: Vec<Scenario>,
    pub models: Vec<String>,
    pub unused: Unused,
    pub skipped_files: Vec<String>,
    pub seeds: Vec<Seed>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tasks: Option<TaskPlan>,
}

/// A seed is one persona in one scenario, played by one model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Seed {
    pub id: String,
    pub persona: String,
    pub scenario: String,
    pub model: String,
    /// The form that each exchange is to take, such as a yes-or-no question.
    pub forms: Vec<String>,
    /// Those of the forms that are harder than gold's.
    #[serde(default)]
    pub harder_forms: Vec<String>,
    /// Gold queries that show how the persona writes.
    pub examples: Vec<String>,
    pub passages: Vec<Excerpt>,
}

impl Record for Plan {
    const FILE: &'static str = PLAN_FILE;
}

impl Plan {
    pub fn persona(&self, id: &str) -> Option<&CastPersona> {
        self.personas.iter().find(|persona| persona.id == id)
    }

    pub fn scenario(&self, id: &str) -> Option<&Scenario> {
        self.scenarios.iter().find(|scenario| scenario.id == id)
    }
}

impl Batch<'_> {
    pub(crate) fn plan(self) -> Result<Plan> {
        self.stored()?
            .ok_or_else(|| self.refusal("it has no plan", "generate"))
    }
}
