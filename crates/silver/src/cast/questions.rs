//! Asks a model the three questions of a cast: who the users are, in which situations they write,
//! and who else there may be. Each question builds on the answer before it.

use callsheet_core::suite::Case;
use callsheet_models::pool::{Answer, Request, estimate_tokens};
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::written_sheet::{Anchor, SheetKind, WrittenSheet};
use crate::calls::Caller;
use crate::project::Project;
use crate::prompts::Prompt;
use crate::random::seeded;
use crate::reply::schema::object_schema;
use crate::{Result, queries};

pub(super) const LEAST_PERSONAS: usize = 4;

const MOST_PERSONAS: usize = 8;

/// The most sheets of a sort that come from gold. It leaves room for users who never appear there.
const MOST_DERIVED: usize = 6;

const MOST_SCENARIOS: usize = 8;

const GOLD_TOKENS: usize = 12_000;

const LONGEST_QUERY: usize = 600;

const REPLY_TOKENS: usize = 1500;

/// One attempt at a cast.
pub(super) struct Casting<'a> {
    pub project: &'a Project,
    pub caller: &'a mut Caller,
    pub attempt: u32,
}

impl Casting<'_> {
    /// Returns the sheets of the cast, or none while a question waits for its answer.
    pub async fn sheets(&mut self, dropped: &mut Vec<String>) -> Result<Vec<WrittenSheet>> {
        let project = self.project;
        let gold_ids: Vec<&str> = project.gold.iter().map(|case| case.id.as_str()).collect();
        let gold = Anchor::Gold(&gold_ids);
        let features: Vec<&String> = project
            .features
            .iter()
            .map(|feature| &feature.name)
            .collect();
        let mut values =
            json!({"product": project.product, "features": features, "gold": gold_sample(project)});
        let mut personas = Vec::new();
        let mut scenarios = Vec::new();

        let lists = [SheetKind::Persona.schema(gold)];
        let Some(answer) = self.ask("cast-who", &values, &lists).await? else {
            return Ok(Vec::new());
        };
        SheetKind::Persona.read(&answer, gold, MOST_DERIVED, &mut personas, dropped);
        if personas.is_empty() {
            return Ok(Vec::new());
        }
        values["personas"] = personas.iter().map(WrittenSheet::for_template).collect();

        let lists = [SheetKind::Scenario.schema(gold)];
        let Some(answer) = self.ask("cast-situations", &values, &lists).await? else {
            return Ok(Vec::new());
        };
        SheetKind::Scenario.read(&answer, gold, MOST_DERIVED, &mut scenarios, dropped);
        values["scenarios"] = scenarios.iter().map(WrittenSheet::for_template).collect();
        values["least"] = LEAST_PERSONAS.saturating_sub(personas.len()).max(1).into();
        values["most"] = (MOST_PERSONAS - personas.len()).min(3).into();

        let derived = personas.clone();
        let derived = Anchor::Persona(&derived);
        let lists = [
            SheetKind::Persona.schema(derived),
            SheetKind::Scenario.schema(derived),
        ];
        let Some(answer) = self.ask("cast-around", &values, &lists).await? else {
            return Ok(Vec::new());
        };
        SheetKind::Persona.read(&answer, derived, MOST_PERSONAS, &mut personas, dropped);
        let everyone = Anchor::Persona(&personas);
        SheetKind::Scenario.read(&answer, everyone, MOST_SCENARIOS, &mut scenarios, dropped);
        Ok([personas, scenarios].concat())
    }

    async fn ask(
        &mut self,
        name: &str,
        values: &Value,
        lists: &[(&str, Value)],
    ) -> Result<Option<Answer>> {
        let prompt = Prompt::load(self.project, name)?.render(values)?;
        let id = format!("{name}-{}", self.attempt);
        let request = Request::new(
            id,
            &self.project.models[0],
            prompt,
            object_schema(lists),
            REPLY_TOKENS,
        );
        Ok(self.caller.answers(vec![request]).await?.pop().flatten())
    }
}

/// Takes all of a small gold set, and a seeded sample of a large one.
fn gold_sample(project: &Project) -> Vec<Value> {
    let mut cases: Vec<&Case> = project.gold.iter().collect();
    cases.shuffle(&mut seeded("cast"));
    let mut sample = Vec::new();
    let mut spent = 0;
    for case in cases {
        let text = queries::on_one_line(case, LONGEST_QUERY);
        spent += estimate_tokens(&text) + estimate_tokens(&case.id) + 2;
        if spent > GOLD_TOKENS {
            break;
        }
        sample.push(json!({"id": case.id, "text": text}));
    }
    sample
}
