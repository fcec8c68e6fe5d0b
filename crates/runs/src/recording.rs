//! A run in the place of its agent: its traces as they are, or played again in a world that may have changed.

use std::collections::HashMap;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Case, Conversation, Suite};
use callsheet_core::trace::{Step, Trace};
use callsheet_core::verdict::Answers;
use callsheet_core::world::World;
use callsheet_files::digest_changes::DigestChanges;

use super::manifest::SUITE_VERSIONS;
use super::{AgentIdentity, CaseEntry, Manifest, Run, RunError, TrialKey};

pub struct Recording {
    pub run: Run,
    places: HashMap<String, usize>,
}

impl Recording {
    pub fn new(run: Run) -> Self {
        Self {
            places: run
                .manifest
                .cases
                .iter()
                .map(|case| case.id.clone())
                .zip(0..)
                .collect(),
            run,
        }
    }

    /// Of the agent that made the run.
    pub fn identity(&self) -> AgentIdentity {
        let Manifest {
            agent,
            versions,
            agent_digest,
            ..
        } = &self.run.manifest;
        let mut versions = versions.clone();
        versions.retain(|name, _| !SUITE_VERSIONS.contains(&name.as_str()));
        AgentIdentity {
            name: agent.clone(),
            versions,
            digest: agent_digest.clone(),
            files: self.run.manifest.agent_files.clone(),
        }
    }

    pub fn entry(&self, case: &Case) -> Option<&CaseEntry> {
        self.places
            .get(&case.id)
            .map(|place| &self.run.manifest.cases[*place])
    }

    /// The trials recorded of each wording, or `asked`. What was not recorded is an error, not a case less.
    pub fn repeats(&self, case: &Case, asked: Option<u32>) -> Vec<u32> {
        let recorded = self.entry(case).map_or(&[][..], |entry| &entry.repeats);
        let of_variation = |variation| match recorded.get(variation) {
            Some(0)
                if variation > 0
                    || recorded
                        .iter()
                        .take(case.variation_count() as usize)
                        .any(|count| *count > 0) =>
            {
                0
            }
            count => asked.unwrap_or(count.copied().unwrap_or(1).max(1)),
        };
        (0..case.variation_count() as usize)
            .map(of_variation)
            .collect()
    }

    /// The recorded cases that `suite` lacks.
    pub fn cases_not_in(&self, suite: &Suite) -> Vec<String> {
        let recorded = self
            .run
            .manifest
            .cases
            .iter()
            .map(|case| (case.id.as_str(), ""));
        DigestChanges::between(
            recorded,
            suite.cases.iter().map(|case| (case.id.as_str(), "")),
        )
        .removed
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
        let mut parts = DigestChanges::between(&manifest.digests, &suite.digests()).changed;
        parts.retain(|part| part != "scoring" && !part.starts_with("docs/"));
        let simulated = |case: &Case| matches!(case.conversation, Conversation::Simulated(_));
        let simulator = suite.simulator.as_ref().map(ModelSpec::label);
        if manifest.versions.get("simulator") != simulator.as_ref()
            && suite.cases.iter().any(simulated)
        {
            parts.push("simulator".to_owned());
        }
        let tasks = suite
            .cases
            .iter()
            .filter(|case| self.task_changed(case))
            .map(|case| case.id.clone());
        let tasks = DigestChanges {
            changed: tasks.collect(),
            ..DigestChanges::default()
        };
        parts
            .iter()
            .map(|part| format!("the suite's {part}"))
            .chain(tasks.describe("tasks"))
            .collect()
    }

    fn task_changed(&self, case: &Case) -> bool {
        self.entry(case)
            .is_some_and(|entry| entry.task_digest != case.task_digest())
    }

    /// A trial's trace, and the judge's answers about it.
    pub fn recorded(
        &self,
        case: &Case,
        variation: u32,
        repeat: u32,
    ) -> Result<(Trace, Answers), RunError> {
        let find = |place: &usize| {
            self.run.outcome(TrialKey {
                case: *place,
                variation,
                repeat,
            })
        };
        let trial = self
            .run
            .trials(self.places.get(&case.id).and_then(find))?
            .next()
            .transpose()?;
        let missing = || {
            (
                interrupted("the recorded run does not have this trial"),
                Answers::new(),
            )
        };
        Ok(trial.map_or_else(missing, |trial| (trial.trace, trial.answers)))
    }

    /// Says and calls again what `recorded` said and called. A result that differs now is drift.
    pub fn replay(&self, suite: &Suite, case: &Case, variation: u32, recorded: Trace) -> Trace {
        if self.task_changed(case) && !answers_the_case(&recorded, case, variation) {
            return interrupted(
                "the user's words in this case have changed since the run was recorded",
            );
        }
        let mut world = World::new(&suite.setup, case);
        let mut seen = Vec::new();
        for step in &recorded.steps {
            match step {
                Step::History(_) => {}
                Step::User { text } => world.user_says(text),
                Step::Aside { text } => world.agent_remarks(text),
                Step::Reply { text } => world.agent_replies(text),
                Step::Call(call) => match world.call(&call.tool, call.args.clone()) {
                    Ok(_) => seen.push((world.trace().steps.len() - 1, call)),
                    Err(_) => break,
                },
            }
        }
        let Trace {
            mut steps,
            interruption,
            ..
        } = world.close();
        for (index, earlier) in seen {
            if let Step::Call(call) = &mut steps[index] {
                let differs = call.response != earlier.response;
                call.drift = if differs {
                    Some(earlier.response.text())
                } else {
                    earlier.drift.clone()
                };
            }
        }
        Trace {
            steps,
            interruption: interruption.or(recorded.interruption),
            ..recorded
        }
    }
}

fn interrupted(cause: &str) -> Trace {
    Trace {
        interruption: Some(cause.to_owned()),
        ..Trace::default()
    }
}

/// Whether the user in a trace said what the case's user says, as far as the trace goes.
fn answers_the_case(trace: &Trace, case: &Case, variation: u32) -> bool {
    let said = trace.steps.iter().filter_map(|step| {
        if let Step::User { text } = step {
            Some(text)
        } else {
            None
        }
    });
    let (said, variation): (Vec<&str>, _) = (
        said.map(String::as_str).collect(),
        case.user_turns(variation),
    );
    let ended_early = trace.breakdown.is_some() || trace.interruption.is_some();
    matches!(case.conversation, Conversation::Simulated(_))
        || said == variation
        || ended_early && variation.starts_with(&said)
}
