//! Plans a batch: a seed for each persona, scenario and model.

use std::collections::HashSet;

use callsheet_core::suite::Case;
use callsheet_files::digest::Digest;
use rand::seq::IndexedRandom;

use super::forms::{FormDealer, Wanted};
use crate::batch::Batch;
use crate::cast::read_sheets;
use crate::corpus::{Excerpt, PassageChooser};
use crate::prompts::Prompt;
use crate::random::seeded;
use crate::records::plan::{Plan, Seed};
use crate::style::gold_to_follow;
use crate::{Result, queries, review, tasks};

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
    let corpus = feature.corpus()?.without_menus();
    let mut random = seeded(&format!("{}/{number}", feature.name));
    let cited_by_gold = project
        .gold_of(feature)
        .flat_map(|case| &case.grounded_in)
        .collect();
    let used = used_before(batch)?;
    let mut chooser = PassageChooser::new(&corpus, &used, &cited_by_gold, &mut random);
    let gold = gold_to_follow(project, feature);
    let mut dealer = FormDealer::new(gold, project.harder_share, &mut random);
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
                let wanted: Vec<Wanted> = (0..project.exchanges_per_seed)
                    .map(|_| dealer.deal(member))
                    .collect();
                let harder = wanted.iter().filter(|it| it.is_harder);
                seeds.push(Seed {
                    id: format!("seed-{number}-{}", &digest[..12]),
                    persona: member.id.clone(),
                    scenario: scenario.id.clone(),
                    model: model.clone(),
                    forms: wanted.iter().map(|it| it.form.clone()).collect(),
                    harder_forms: harder.map(|it| it.form.clone()).collect(),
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
        survivors_of: None,
        read_before: Vec::new(),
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
