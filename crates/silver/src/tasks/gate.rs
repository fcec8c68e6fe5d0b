//! The gate for tasks: runs each, has a second model solve those that work, and drops repeats.

use std::collections::HashMap;

use callsheet_files::digest::Digest;
use callsheet_models::pool::{Answer, Request};
use serde_json::{Value, json};

use super::briefing::briefing;
use super::effects::effects;
use super::groups::grouped;
use super::rehearsal::{Rehearsal, rehearse};
use super::repeats::{Wordings, what_it_tests};
use super::rules::Policy;
use super::sample::Sampler;
use super::second_model;
use super::tested::{Subject, Tested};
use crate::batch::Batch;
use crate::candidate::{Candidate, Objection, Reason, Rejection};
use crate::project::TaskSource;
use crate::prompts::Prompt;
use crate::records::gated::KeptCase;
use crate::records::task_plan::Untested;
use crate::reply::object::{ReplyObject, objects_in};
use crate::review::notes_for;
use crate::task::Task;
use crate::{Result, suite};

/// About how long one solution is in a reply.
const TOKENS_A_SOLUTION: usize = 350;
/// The most tasks that one call solves, unless a seed has more.
const TASKS_A_CALL: usize = 4;

/// A task whose calls work, and which audits clean.
struct Rehearsed {
    candidate: Candidate,
    task: Task,
    rehearsal: Rehearsal,
}

/// The tasks that await the second model. Those of one user, sample and writer share a call.
pub(crate) struct TaskGate<'a> {
    batch: Batch<'a>,
    groups: Vec<Vec<Rehearsed>>,
}

impl<'a> TaskGate<'a> {
    /// Takes the tasks out of `cases`, and makes the checks that need no model.
    pub fn new(
        batch: Batch<'a>,
        cases: &mut Vec<Candidate>,
        rejected: &mut Vec<Rejection>,
    ) -> Result<Self> {
        let mut wordings = Wordings::of(batch)?;
        let most = batch.project.exchanges_per_seed.max(TASKS_A_CALL);
        let mut sound = Vec::new();
        for mut candidate in std::mem::take(cases) {
            let Some(task) = candidate.task.clone() else {
                cases.push(candidate);
                continue;
            };
            let rehearsal = match &batch.feature.suite {
                Some(source) => rehearse(&source.suite, &mut candidate, &task),
                None => Err(Reason::CallFailed.because("the feature no longer has a `suite`")),
            };
            let is_new = |rehearsal| wordings.add(&candidate, &task).map(|()| rehearsal);
            let rehearsal = match rehearsal.and_then(is_new) {
                Ok(rehearsal) => rehearsal,
                Err(objection) => {
                    rejected.push(candidate.rejected(objection));
                    continue;
                }
            };
            let key = json!([task.user, task.sampled_from, candidate.origin.model]);
            let rehearsed = Rehearsed {
                candidate,
                task,
                rehearsal,
            };
            sound.push((key, rehearsed));
        }
        let groups = grouped(sound, most).into_iter();
        let groups = groups.map(|(_, group)| group).collect();
        Ok(Self { batch, groups })
    }

    /// Makes a request for each group, to a model of another family than its writer's if there is one.
    pub fn requests(&self) -> Result<Vec<Request>> {
        let project = self.batch.project;
        let Some(source) = &self.batch.feature.suite else {
            return Ok(Vec::new());
        };
        let world = &source.suite;
        let policy = Policy::new(world.instructions().unwrap_or_default());
        let system = briefing(project, world, &policy)?;
        let template = Prompt::load(project, "task-solve")?;
        let sampler = Sampler::new(&world.setup, source.record_tokens);
        let notes = notes_for(self.batch)?;
        let mut requests = Vec::new();
        for group in &self.groups {
            let Rehearsed {
                candidate, task, ..
            } = &group[0];
            let rehearsals: Vec<&Rehearsal> = group.iter().map(|one| &one.rehearsal).collect();
            let met = second_model::records_met(world, &rehearsals);
            let asked: Vec<Value> = group
                .iter()
                .map(|one| json!({"text": one.candidate.said(), "follow_up": one.candidate.follow_up}))
                .collect();
            let prompt = template.render(&json!({
                "user": task.user.as_object().map(|_| task.user.to_string()),
                "records": sampler.sample(&task.sampled_from, met),
                "requests": asked,
                "notes": notes,
            }))?;
            // Results that were written for other requests, or in another world, must not be taken for these.
            let id = format!(
                "solve-{}",
                &Digest::of(&json!([asked, task.user, source.digest(), notes]))[..12]
            );
            let model = project.checker_for(&candidate.origin.model);
            let reply_tokens = group.len() * TOKENS_A_SOLUTION;
            let request = Request::new(id, model, prompt, second_model::schema(), reply_tokens);
            requests.push(request.with_system(&system));
        }
        Ok(requests)
    }

    /// Takes the answers to [`Self::requests`], and gives the tasks that are kept.
    pub fn finish(
        self,
        answers: Vec<Option<Answer>>,
        rejected: &mut Vec<Rejection>,
    ) -> Result<Vec<KeptCase>> {
        let Some(source) = &self.batch.feature.suite else {
            return Ok(Vec::new());
        };
        let mut seen = HashMap::new();
        for case in suite::frozen_cases(self.batch)? {
            seen.insert(
                what_it_tests(&source.suite, &case),
                format!("frozen case {}", case.id),
            );
        }
        let mut kept = Vec::new();
        for (group, answer) in self.groups.into_iter().zip(answers) {
            let text = answer.as_ref().map_or("", |answer| &answer.text);
            let solutions = objects_in(text, &["outcome"]);
            for (at, mut one) in group.into_iter().enumerate() {
                let mut verdict = confirm(source, &mut one, answer.as_ref(), &solutions, at + 1);
                if verdict.is_ok() {
                    let key = what_it_tests(&source.suite, &one.rehearsal.case);
                    let first = seen.entry(key).or_insert_with(|| one.candidate.id.clone());
                    if *first != one.candidate.id {
                        verdict = Err(Reason::Duplicate
                            .because(format!("it takes the same calls as {first}")));
                    }
                }
                let case = Candidate {
                    task: Some(Task {
                        effects: effects(&one.rehearsal.trace),
                        world: source.digest().to_owned(),
                        ..one.task
                    }),
                    ..one.candidate
                };
                match verdict {
                    Ok(()) => kept.push(KeptCase {
                        case,
                        evidence: Vec::new(),
                        quotes: Vec::new(),
                        claims: Vec::new(),
                    }),
                    Err(objection) => rejected.push(case.rejected(objection)),
                }
            }
        }
        Ok(kept)
    }
}

/// Checks a task against the solution that has its number.
fn confirm(
    source: &TaskSource,
    one: &mut Rehearsed,
    answer: Option<&Answer>,
    solutions: &[ReplyObject],
    number: usize,
) -> std::result::Result<(), Objection> {
    let Some(Answer { model, .. }) = answer else {
        return Err(Reason::Unsolved.because("no model was heard"));
    };
    let mut solutions = solutions.iter();
    let Some(solution) = solutions.find(|solution| solution.text("number") == number.to_string())
    else {
        return Err(Reason::Unsolved.because(format!("{model} gave no solution to it")));
    };
    let Rehearsed {
        candidate,
        task,
        rehearsal,
    } = one;
    second_model::check(&source.suite, candidate, task, rehearsal, model, solution)
}

/// Finds what has no case yet, counting the kept tasks. A feature with no suite has no such list.
pub(crate) fn untested(batch: Batch, kept: &[KeptCase]) -> Result<Option<Untested>> {
    let Some(TaskSource { suite: world, .. }) = &batch.feature.suite else {
        return Ok(None);
    };
    let frozen = suite::frozen_cases(batch)?;
    let mut tested = Tested::of(world.cases.iter().chain(&frozen));
    for task in kept.iter().flat_map(|kept| &kept.case.task) {
        let tools = task.calls.iter().map(|call| call.tool.as_str());
        tested.add_calls(tools.collect(), &task.roles());
        for rule in &task.rules {
            tested.add(Subject::Rule(rule.clone()));
        }
    }
    let policy = Policy::new(world.instructions().unwrap_or_default());
    Ok(Some(tested.untested(world, policy.rules)))
}
