//! Plans a batch's tasks: what each is to test, and the persona, scenario and records of each call.

use std::collections::HashSet;

use callsheet_core::suite::Case;
use callsheet_files::digest::Digest;
use callsheet_text::search::Index;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::Value;

use super::aims::aims;
use super::briefing::briefing;
use super::groups::grouped;
use super::rules::Policy;
use super::sample::Sampler;
use super::tested::Tested;
use crate::batch::Batch;
use crate::cast::{CastPersona, Sheets};
use crate::prompts::Prompt;
use crate::random::seeded;
use crate::records::task_plan::{Aim, TaskPlan, TaskSeed};
use crate::task::roles_of;
use crate::{Result, queries, suite};

const EXAMPLES: usize = 4;
const LONGEST_EXAMPLE: usize = 300;
/// How many of the rules that are about a tool say which records its task needs.
const RULES_OF_A_TOOL: usize = 2;

/// Plans the tasks, if the feature has a suite. `sheets` must be complete.
pub(crate) fn plan(batch: Batch, sheets: &Sheets) -> Result<Option<TaskPlan>> {
    let Batch {
        project,
        feature,
        number,
    } = batch;
    let Some(source) = &feature.suite else {
        return Ok(None);
    };
    let world = &source.suite;
    let policy = Policy::new(world.instructions().unwrap_or_default());
    let gold: Vec<&Case> = project.gold_of(feature).collect();
    let frozen = suite::frozen_cases(batch)?;
    let existing = Tested::of(world.cases.iter().chain(&frozen));
    let mut random = seeded(&format!("{}/{number}/tasks", feature.name));
    let mut users = distinct_users(&world.cases);
    users.shuffle(&mut random);
    let aims = aims(world, users, &policy.rules, &existing, source.tasks);

    let sampler = Sampler::new(&world.setup, source.record_tokens);
    let mut draws = sampler.draw(&mut random);
    let mut focuses = sampler.focuses();
    focuses.shuffle(&mut random);
    let mut focuses = focuses.into_iter().cycle();
    let mut messages = gold.clone();
    messages.retain(|case| queries::is_typed(case));
    let mut rules_index = Index::default();
    for rule in &policy.rules {
        rules_index.add(rule);
    }
    let mut scenarios: Vec<_> = sheets.scenarios.iter().collect();
    scenarios.shuffle(&mut random);
    let mut seeds: Vec<TaskSeed> = Vec::new();
    for (at, (user, aims)) in grouped(aims, project.exchanges_per_seed)
        .into_iter()
        .enumerate()
    {
        let roles = roles_of(&user);
        let Some(persona) = persona_for(&roles, &sheets.personas, &gold, &seeds) else {
            break;
        };
        let subject = subject_of(&aims, &policy.rules, &rules_index);
        let sampled_from = sampler.choose(&mut draws, &user, &subject, &mut random);
        let model = project.models[at % project.models.len()].label();
        let digest = Digest::default().text(&feature.name).text(&model).finish();
        let examples = messages.choose_multiple(&mut random, EXAMPLES);
        seeds.push(TaskSeed {
            id: format!("tasks-{number}-{}-{}", &digest[..8], at + 1),
            persona: persona.id.clone(),
            scenario: scenarios[at % scenarios.len()].id.clone(),
            model,
            user,
            examples: examples
                .map(|case| queries::on_one_line(case, LONGEST_EXAMPLE))
                .collect(),
            records: sampler.sample(&sampled_from, Vec::new()),
            focus: focuses.next(),
            sampled_from,
            aims,
        });
    }
    Ok(Some(TaskPlan {
        briefing: briefing(project, world, &policy)?,
        rules: policy.rules,
        prompt: Prompt::load(project, "task-propose")?,
        seeds,
    }))
}

/// Lists the users of the cases, each once. A case with no user counts only if no case has one.
fn distinct_users(cases: &[Case]) -> Vec<Value> {
    let mut seen = HashSet::new();
    let mut users = Vec::new();
    for case in cases {
        let is_someone = case.user.as_object().is_some_and(|user| !user.is_empty());
        if is_someone && seen.insert(case.user.to_string()) {
            let mut user = Value::clone(&case.user);
            if !case.roles.is_empty() {
                user["roles"] = case.roles.clone().into();
            }
            users.push(user);
        }
    }
    if users.is_empty() {
        users.push(Value::Null);
    }
    users
}

/// Chooses the persona with the fewest seeds, among those whose gold was sent with these roles, if any.
fn persona_for<'a>(
    roles: &[String],
    personas: &'a [CastPersona],
    gold: &[&Case],
    seeds: &[TaskSeed],
) -> Option<&'a CastPersona> {
    personas.iter().min_by_key(|persona| {
        let is_own = |case: &&Case| case.roles == roles && persona.gold.contains(&case.id);
        let fits = roles.is_empty() || gold.iter().any(is_own);
        let used = seeds.iter().filter(|seed| seed.persona == persona.id);
        (!fits, used.count())
    })
}

/// Joins the rules that some aims are about. Their words say which records the tasks need.
fn subject_of(aims: &[Aim], rules: &[String], index: &Index) -> String {
    let mut about = Vec::new();
    for aim in aims {
        about.extend(aim.rule.map(|number| number - 1));
        if let Some(tool) = &aim.tool {
            let found = index.search(&tool.replace(['_', '-'], " "));
            about.extend(found.into_iter().take(RULES_OF_A_TOOL));
        }
    }
    Vec::from_iter(about.into_iter().map(|at| rules[at].as_str())).join("\n")
}
