//! Tells when a task repeats another, in its words or in its calls.

use std::collections::HashMap;

use callsheet_core::suite::{Case, ReferenceStep, Suite};
use callsheet_files::digest::Digest;
use callsheet_text::dedup::Kept;
use serde_json::json;

use crate::batch::Batch;
use crate::candidate::{Candidate, Objection, Reason};
use crate::task::Task;
use crate::{Result, queries, suite};

/// The requests so far, by the user's roles: the same words from another role are another task.
pub(super) struct Wordings {
    threshold: f64,
    /// The requests, and what to call each.
    by_roles: HashMap<Vec<String>, (Kept, Vec<String>)>,
}

impl Wordings {
    /// Starts with the cases of the feature's suite, its gold and its frozen cases.
    pub fn of(batch: Batch) -> Result<Self> {
        let mut wordings = Self {
            threshold: batch.project.duplicate_threshold,
            by_roles: HashMap::new(),
        };
        let Some(source) = &batch.feature.suite else {
            return Ok(wordings);
        };
        let frozen = suite::frozen_cases(batch)?;
        let gold = batch.project.gold_of(batch.feature);
        for case in gold.chain(&source.suite.cases).chain(&frozen) {
            let (seen, names) = wordings.for_roles(case.roles.clone());
            seen.add(&queries::said(case));
            names.push(format!("case {}", case.id));
        }
        Ok(wordings)
    }

    /// Adds a task's request, unless it repeats one.
    pub fn add(
        &mut self,
        candidate: &Candidate,
        task: &Task,
    ) -> std::result::Result<(), Objection> {
        let (seen, names) = self.for_roles(task.roles());
        if let Some(original) = seen.add_if_new(&candidate.known_to_user()) {
            return Err(Reason::Duplicate.because(format!("it repeats {}", names[original])));
        }
        names.push(candidate.id.clone());
        Ok(())
    }

    fn for_roles(&mut self, roles: Vec<String>) -> &mut (Kept, Vec<String>) {
        let empty = || (Kept::new(self.threshold), Vec::new());
        self.by_roles.entry(roles).or_insert_with(empty)
    }
}

/// Digests what a task tests: the same calls for the same roles test the same, whatever the words.
/// Where nothing is written, the words are most of the task, and count too.
pub(super) fn what_it_tests(suite: &Suite, case: &Case) -> String {
    let mut calls = Vec::new();
    let mut writes = false;
    for step in case.reference.iter() {
        if let ReferenceStep::Call { call, args } = step
            && let Some(tool) = suite.setup.tools.get(call)
        {
            let mut args = tool.meaningful_args(args);
            args.sort_keys();
            writes |= tool.writes;
            calls.push(json!([call, args]));
        }
    }
    let words = (!writes).then(|| case.user_turns(0));
    Digest::of(&json!([case.roles, calls, words]))
}
