//! The tasks that a batch will ask for, and what its suite still lacks afterwards.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::prompts::Prompt;
use crate::task::{Outcome, RecordKey};

/// The seeds of a batch's tasks, with a copy of all that their prompts are made from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskPlan {
    /// The policy and the tools, which are the system prompt of every request.
    pub briefing: String,
    /// The policy's rules, in the order in which the briefing numbers them.
    pub rules: Vec<String>,
    pub prompt: Prompt,
    pub seeds: Vec<TaskSeed>,
}

/// One call of a writer: a persona in a scenario, signed in as one user, with a sample of records.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskSeed {
    pub id: String,
    pub persona: String,
    pub scenario: String,
    pub model: String,
    pub user: Value,
    /// Gold requests that show how people write.
    pub examples: Vec<String>,
    pub sampled_from: Vec<RecordKey>,
    pub records: Sample,
    /// The record that its tasks are to be about, where all seeds see the same records.
    pub focus: Option<RecordKey>,
    pub aims: Vec<Aim>,
}

/// Some records of the fixtures, as a prompt shows them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sample {
    /// A record a line, below the name of its collection.
    pub text: String,
    /// Whether these are all the records that there are.
    pub is_whole: bool,
}

/// What one task is to test.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Aim {
    /// With none, the rule decides it.
    pub outcome: Option<Outcome>,
    pub tool: Option<String>,
    /// Whether the user's roles do not allow the tool.
    pub is_barred: bool,
    /// The number of a rule, from 1.
    pub rule: Option<usize>,
    /// How the request is put, so that two with one aim differ.
    pub form: String,
}

/// What neither the suite, nor its frozen tasks, nor a batch has a case for.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Untested {
    pub tools: Vec<String>,
    pub roles: Vec<String>,
    /// The rules that no task names. Cases that people wrote name none.
    pub rules: Vec<String>,
}
