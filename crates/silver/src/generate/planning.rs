//! Plans a batch: a seed for each persona, scenario and model.

use std::collections::HashSet;

use callsheet_core::suite::Case;
use callsheet_files::digest::Digest;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::batch::Batch;
use crate::cast::read_sheets;
use crate::corpus::{Excerpt, PassageChooser};
use crate::prompts::Prompt;
use crate::random::seeded;
use crate::records::plan::{Plan, Seed};
use crate::{Result, queries, review, tasks};

/// Left to itself, a model asks every question in the same form. There are seven, so that they do not fall
/// into step with the seeds.
const FORMS: [&str; 7] = [
    "a fragment: a few words, no sentence",
    "a question that rests on a false premise",
    "two things at once",
    "something that this user would expect the documents to cover, and they do not",
    "a yes-or-no question",
    "a complaint or an account of what happened, with no question in it",
    "a question that leaves out something which the answer depends on",
];

const EXAMPLES: usize = 4;

const LONGEST_EXAMPLE: usize = 300;

pub(super) fn new_plan(batch: Batch) -> Result<Plan> {
    let Batch {
        project,
        feature,
        number,
    } = batch;
    let sheets = read_sheets(project, feature)?;
    if !sheets.is_complete() {
        let help =
            "`callsheet silver cast` writes them, or write `personas/` and `scenarios/` yourself";
        let problem = project.problem("a batch needs at least one persona and one scenario");
        return Err(problem.help(help).into());
    }
    let corpus = feature.corpus()?;
    let mut random = seeded(&format!("{}/{number}", feature.name));
    let mut chooser = PassageChooser::new(&corpus, &used_before(batch)?, &mut random);
    let first_form = random.random_range(0..FORMS.len() as u32) as usize;
    let mut forms = FORMS
        .into_iter()
        .cycle()
        .skip(first_form)
        .map(str::to_owned);
    let models: Vec<String> = project.models.iter().map(|model| model.label()).collect();
    let mut seeds = Vec::new();
    for member in sheets.personas.iter().filter(|_| feature.docs.is_some()) {
        let own_gold: Vec<&Case> = project
            .gold
            .iter()
            .filter(|case| member.gold.contains(&case.id))
            .collect();
        for scenario in &sheets.scenarios {
            let interests = format!(
                "{} {} {}",
                member.persona.cares_about, scenario.situation, scenario.just_happened
            );
            for model in &models {
                let digest = Digest::default()
                    .text(&feature.name)
                    .text(&member.id)
                    .text(&scenario.id)
                    .text(model)
                    .finish();
                let examples = own_gold.choose_multiple(&mut random, EXAMPLES);
                seeds.push(Seed {
                    id: format!("seed-{number}-{}", &digest[..12]),
                    persona: member.id.clone(),
                    scenario: scenario.id.clone(),
                    model: model.clone(),
                    forms: forms.by_ref().take(project.exchanges_per_seed).collect(),
                    examples: examples
                        .map(|case| queries::on_one_line(case, LONGEST_EXAMPLE))
                        .collect(),
                    passages: chooser.choose(&interests, project.passage_tokens),
                });
            }
        }
    }
    Ok(Plan {
        product: project.product.clone(),
        prompt: Prompt::load(project, "generate")?,
        regenerations: project.regenerations,
        notes: review::notes_for(batch)?,
        unused: chooser.unused(),
        skipped_files: corpus.skipped.clone(),
        tasks: tasks::plan(batch, &sheets)?,
        personas: sheets.personas,
        scenarios: sheets.scenarios,
        models,
        seeds,
    })
}

/// Collects the passages that the frozen batches used. A batch that was thrown out covered nothing.
fn used_before(batch: Batch) -> Result<HashSet<Excerpt>> {
    let mut used = HashSet::new();
    for earlier in batch.earlier().filter(|earlier| earlier.is_frozen()) {
        for seed in earlier.plan()?.seeds {
            used.extend(seed.passages);
        }
    }
    Ok(used)
}
