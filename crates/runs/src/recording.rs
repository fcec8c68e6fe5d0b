//! A run in the place of its agent: its traces as they are, or played again in a world that may have changed.

use callsheet_files::redact::HIDDEN;
use std::collections::{BTreeSet, HashMap};

use callsheet_core::drift::is_drift;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Case, Conversation, Suite, Tool};
use callsheet_core::trace::{AnsweredBy, Call, Seen, Step, Trace};
use callsheet_core::world::{World, WorldClosed};
use callsheet_files::digest_changes::DigestChanges;

use crate::case_entry::CaseEntry;
use crate::error::RunError;
use crate::manifest::{AgentIdentity, SUITE_VERSIONS};
use crate::store::Run;
use crate::trial::{Trial, TrialKey};

/// An earlier run that stands in for its agent.
pub struct Recording {
    pub run: Run,
    case_indexes: HashMap<String, usize>,
}

impl Recording {
    pub fn new(run: Run) -> Self {
        let case_indexes = run.manifest.case_indexes();
        Self { run, case_indexes }
    }

    /// The identity of the agent that made the run.
    pub fn identity(&self) -> AgentIdentity {
        let manifest = &self.run.manifest;
        let mut versions = manifest.versions.clone();
        versions.retain(|name, _| !SUITE_VERSIONS.contains(&name.as_str()));
        AgentIdentity {
            name: manifest.agent.clone(),
            versions,
            digest: manifest.agent_digest.clone(),
            files: manifest.agent_files.clone(),
            started: Some(manifest.played().to_owned()),
            prices: manifest.prices.clone(),
        }
    }

    /// What the run recorded about the case with this one's id.
    pub fn entry(&self, case: &Case) -> Option<&CaseEntry> {
        let index = *self.case_indexes.get(&case.id)?;
        Some(&self.run.manifest.cases[index])
    }

    /// How many trials to plan for each variation: as many as were recorded, or else `asked`.
    ///
    /// A variation that the run left out on purpose stays out. Anything else that it lacks gets a
    /// trial, which ends in an error, so that a case never goes missing unseen.
    pub fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        let recorded = self.entry(case).map_or(&[][..], |entry| &entry.repeats);
        let variations = case.variation_count() as usize;
        let has_trials = recorded.iter().take(variations).any(|count| *count > 0);
        let mut repeats = Vec::with_capacity(variations);
        for variation in 0..variations {
            let count = recorded.get(variation).copied().unwrap_or(1);
            if count == 0 && (variation > 0 || has_trials) {
                repeats.push(0);
            } else {
                repeats.push(asked.unwrap_or(count.max(1)));
            }
        }
        repeats
    }

    /// How many of the planned `repeats` of each variation were further trials in the run.
    pub fn further(&self, case: &Case, repeats: &[u32]) -> Vec<u32> {
        let Some(entry) = self.entry(case).filter(|entry| !entry.further.is_empty()) else {
            return Vec::new();
        };
        let planned_and_first = repeats.iter().zip(entry.first_repeats());
        planned_and_first
            .map(|(planned, first)| planned.saturating_sub(first.max(1)))
            .collect()
    }

    /// The ids of the recorded cases that `suite` lacks, sorted.
    pub fn cases_not_in(&self, suite: &Suite) -> Vec<String> {
        let mut ids: BTreeSet<&String> = self.case_indexes.keys().collect();
        for case in &suite.cases {
            ids.remove(&case.id);
        }
        ids.into_iter().cloned().collect()
    }

    /// Fails unless `suite` differs from the recorded one only in how traces are scored.
    pub fn check_can_be_rescored(&self, suite: &Suite) -> Result<(), String> {
        let name = self.run.dir.display();
        if self.run.manifest.partition.is_some() {
            return Err(format!(
                "{name} is only a part of a run: `merge` the parts first"
            ));
        }
        if suite.cases.iter().all(|case| self.entry(case).is_none()) {
            return Err(format!("{name} has none of this suite's cases"));
        }
        let changes = self.changes_seen_by_agent(suite);
        if !changes.is_empty() {
            return Err(format!(
                "{name} cannot be rescored, as its agent met something else. What differs: {}. Run the agent again, \
                 or play its calls against this suite with `run --agent {name}`",
                changes.join("; ")
            ));
        }
        Ok(())
    }

    /// What `suite` would show the agent that differs from what it saw.
    fn changes_seen_by_agent(&self, suite: &Suite) -> Vec<String> {
        let manifest = &self.run.manifest;
        let mut changes = Vec::new();
        for part in DigestChanges::between(&manifest.digests, &suite.digests()).changed {
            if part != "scoring" && !part.starts_with("docs/") {
                changes.push(format!("the suite's {part}"));
            }
        }
        let simulator = suite.simulator.as_ref().map(ModelSpec::label);
        if manifest.versions.get("simulator") != simulator.as_ref()
            && suite.cases.iter().any(is_simulated)
        {
            changes.push("the suite's simulator".to_owned());
        }
        let mut tasks = DigestChanges::default();
        for case in &suite.cases {
            if self.task_changed(case) {
                tasks.changed.push(case.id.clone());
            }
        }
        changes.extend(tasks.describe("tasks"));
        changes
    }

    fn task_changed(&self, case: &Case) -> bool {
        self.entry(case)
            .is_some_and(|entry| entry.task_digest != case.task_digest())
    }

    /// One of the run's trials, if it has it.
    pub fn recorded(
        &self,
        case: &Case,
        variation: u32,
        repeat: u32,
    ) -> Result<Option<Trial>, RunError> {
        let key = self.case_indexes.get(&case.id).map(|&case| TrialKey {
            case,
            variation,
            repeat,
        });
        let outcome = key.and_then(|key| self.run.outcome(key));
        self.run.trials(outcome)?.next().transpose()
    }

    /// Says and calls again what `recorded` said and called. A result that means something else now is drift.
    pub fn replay(&self, suite: &Suite, case: &Case, variation: u32, recorded: Trace) -> Trace {
        if self.task_changed(case) && !answers_the_case(&recorded, case, variation) {
            return Trace::interrupted(
                "the user's words in this case have changed since the run was recorded",
            );
        }
        if !recorded.raw_findings.is_empty()
            && recorded
                .calls()
                .any(|call| call.args.to_string().contains(HIDDEN))
        {
            return Trace::interrupted(
                "its calls cannot be made again, since a key is hidden in them: run the agent again",
            );
        }
        let mut world = World::new(&suite.setup, case, Seen::Replay);
        let mut replayed = Vec::new();
        for step in &recorded.steps {
            match step {
                Step::History(_) => {}
                Step::User { text, .. } => world.user_says(text),
                Step::Aside { text, raw, .. } => world.agent_remarks(raw.as_ref().unwrap_or(text)),
                Step::Reply { text, raw, .. } => world.agent_replies(raw.as_ref().unwrap_or(text)),
                Step::Approval {
                    tool, answer, seen, ..
                } if *seen != Seen::Reported && case.approvals.get(tool) != Some(answer) => {
                    return Trace::interrupted(
                        "the `approvals` of this case have changed since the run was recorded",
                    );
                }
                Step::Handoff { .. } | Step::Approval { .. } | Step::Retrieval { .. } => {
                    world.add_own_step(step.clone());
                }
                Step::Call(call) => match call_again(&mut world, call) {
                    Ok(()) => replayed.push((world.trace().steps.len() - 1, call)),
                    Err(_) => break,
                },
            }
        }
        let Trace {
            mut steps,
            interruption,
            ..
        } = world.close();
        for (index, earlier) in replayed {
            if let Step::Call(call) = &mut steps[index]
                && call.answered_by.is_world()
                && !earlier.result_unseen
            {
                // A transcript's own result is what the agent saw, however many replays ago.
                let seen = earlier
                    .drift
                    .clone()
                    .unwrap_or_else(|| earlier.response.text());
                let is_unchanged = earlier.drift.is_none() && call.response == earlier.response;
                call.drift = (!is_unchanged && is_drift(&call.response, &seen)).then_some(seen);
            }
        }
        Trace {
            steps,
            interruption: interruption.or(recorded.interruption),
            ..recorded
        }
    }
}

/// Makes a call again. One that no mock can answer keeps the result that it had.
fn call_again(world: &mut World, call: &Call) -> Result<(), WorldClosed> {
    let is_live = world
        .setup()
        .tools
        .get(&call.tool)
        .is_some_and(Tool::is_live);
    let got = (!call.result_unseen).then(|| call.response.clone());
    // Such a call may never have run, or ran where the world could not have answered it.
    let is_outside_world = call.answered_by == AnsweredBy::LiveTool
        && (is_live || call.result_unseen || call.is_reported());
    if is_outside_world || is_live && !call.ran {
        world.add_own_step(Step::Call(call.clone()));
    } else if is_live {
        world.record_live(&call.tool, call.args.clone(), got, Seen::Replay);
    } else if call.answered_by == AnsweredBy::Transcript {
        world.call_as_recorded(&call.tool, call.args.clone(), got)?;
    } else {
        world.call(&call.tool, call.args.clone())?;
    }
    Ok(())
}

pub(crate) fn is_simulated(case: &Case) -> bool {
    matches!(case.conversation, Conversation::Simulated(_))
}

/// Whether the user in a trace said what the case's user says, as far as the trace goes.
fn answers_the_case(trace: &Trace, case: &Case, variation: u32) -> bool {
    if is_simulated(case) {
        return true;
    }
    let mut said = Vec::new();
    for step in &trace.steps {
        if let Step::User { text, .. } = step {
            said.push(text.as_str());
        }
    }
    let turns = case.user_turns(variation);
    let ended_early = trace.breakdown.is_some() || trace.interruption.is_some();
    said == turns || (ended_early && turns.starts_with(&said))
}
