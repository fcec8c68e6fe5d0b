//! What a batch will ask for. It is fixed before the first call, so that a batch resumes as it began.

use std::collections::HashSet;

use callsheet_files::digest::Digest;
use callsheet_files::json::shortened;
use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::batch::{Batch, Record};
use crate::cast::{Persona, Scenario, sheets};
use crate::corpus::{Corpus, Excerpt, Spread, Unused};
use crate::prompts::Prompt;
use crate::{Result, queries, review};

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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub product: String,
    pub prompt: Prompt,
    pub regenerations: usize,
    /// What reviewers said of the batches that were killed since the last frozen one.
    pub notes: Vec<String>,
    pub personas: Vec<Persona>,
    pub scenarios: Vec<Scenario>,
    pub models: Vec<String>,
    pub unused: Unused,
    pub skipped_files: Vec<String>,
    pub seeds: Vec<Seed>,
}

/// One persona in one scenario, played by one model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Seed {
    pub id: String,
    pub persona: String,
    pub scenario: String,
    pub model: String,
    /// One for each exchange.
    pub forms: Vec<String>,
    pub examples: Vec<String>,
    pub passages: Vec<Excerpt>,
}

impl Record for Plan {
    const FILE: &'static str = "plan.json";
}

impl Plan {
    pub(super) fn new(batch: Batch) -> Result<Self> {
        let Batch {
            project,
            feature,
            number,
        } = batch;
        let (personas, scenarios) = sheets(project, feature)?;
        if personas.is_empty() || scenarios.is_empty() {
            let help = "`callsheet silver cast` writes them, or write `personas/` and `scenarios/` yourself";
            return Err(project
                .problem("a batch needs at least one persona and one scenario")
                .help(help)
                .into());
        }
        let corpus = Corpus::load(&feature.docs)?;
        let mut random = crate::seeded(&format!("{}/{number}", feature.name));
        let mut spread = Spread::new(&corpus, &used_before(batch)?, &mut random);
        let mut forms = FORMS
            .iter()
            .cycle()
            .skip(random.random_range(0..FORMS.len() as u32) as usize);
        let models: Vec<String> = project.models.iter().map(|model| model.label()).collect();
        let mut seeds = Vec::new();
        for persona in &personas {
            let own: Vec<_> = project
                .gold
                .iter()
                .filter(|case| persona.gold.contains(&case.id))
                .collect();
            for (scenario, model) in scenarios
                .iter()
                .flat_map(|scenario| models.iter().map(move |model| (scenario, model)))
            {
                let interests = format!(
                    "{} {} {}",
                    persona.cares_about, scenario.situation, scenario.just_happened
                );
                let digest = Digest::default()
                    .text(&feature.name)
                    .text(&persona.id)
                    .text(&scenario.id)
                    .text(model)
                    .finish();
                let examples = own
                    .choose_multiple(&mut random, EXAMPLES)
                    .map(|case| queries::said(case));
                seeds.push(Seed {
                    id: format!("seed-{number}-{}", &digest[..12]),
                    persona: persona.id.clone(),
                    scenario: scenario.id.clone(),
                    model: model.clone(),
                    forms: forms
                        .by_ref()
                        .take(project.exchanges_per_seed)
                        .map(|form| (*form).to_owned())
                        .collect(),
                    examples: examples
                        .map(|text| shortened(&text.replace('\n', " / "), LONGEST_EXAMPLE))
                        .collect(),
                    passages: spread.choose(&interests, project.passage_tokens),
                });
            }
        }
        Ok(Self {
            product: project.product.clone(),
            prompt: Prompt::load(project, "generate")?,
            regenerations: project.regenerations,
            notes: review::notes_for(batch)?,
            unused: spread.unused(),
            skipped_files: corpus.skipped.clone(),
            personas,
            scenarios,
            models,
            seeds,
        })
    }

    pub fn persona(&self, id: &str) -> Option<&Persona> {
        self.personas.iter().find(|persona| persona.id == id)
    }

    pub fn scenario(&self, id: &str) -> Option<&Scenario> {
        self.scenarios.iter().find(|scenario| scenario.id == id)
    }
}

/// A batch that was thrown out has covered nothing.
fn used_before(batch: Batch) -> Result<HashSet<Excerpt>> {
    let mut used = HashSet::new();
    for earlier in batch.earlier().filter(|earlier| earlier.is_frozen()) {
        used.extend(
            earlier
                .plan()?
                .seeds
                .into_iter()
                .flat_map(|seed| seed.passages),
        );
    }
    Ok(used)
}
