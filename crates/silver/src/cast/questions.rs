//! Asks a model, in one call, who the users are, in which situations they write, and who else there may be.

use callsheet_core::suite::Case;
use callsheet_core::trace::Role;
use callsheet_files::json::shortened;
use callsheet_models::pool::{Answer, Request, estimate_tokens};
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::written_sheet::{Anchor, SheetKind, WrittenSheet};
use crate::project::Project;
use crate::prompts::Prompt;
use crate::random::seeded;
use crate::reply::schema::object_schema;
use crate::style::{Sample, Style};
use crate::{Result, queries};

pub(super) const LEAST_PERSONAS: usize = 4;

const MOST_PERSONAS: usize = 8;

/// The most sheets of a sort that come from gold. It leaves room for users who never appear there.
const MOST_DERIVED: usize = 6;

const MOST_SCENARIOS: usize = 8;

const GOLD_TOKENS: usize = 12_000;

const LONGEST_QUERY: usize = 600;

/// How many of a gold case's earlier messages are shown, and how much of each.
const EARLIER_MESSAGES: usize = 4;
const LONGEST_EARLIER: usize = 120;

/// The most titles of documents that are shown, over all features.
const MOST_TITLES: usize = 150;
const LONGEST_TITLE: usize = 100;

const REPLY_TOKENS: usize = 3000;

/// Writes the request of one attempt at a cast.
pub(super) fn request(project: &Project, attempt: u32) -> Result<Request> {
    let features: Vec<&String> = project
        .features
        .iter()
        .map(|feature| &feature.name)
        .collect();
    let typed = project.gold.iter().filter(|case| queries::is_typed(case));
    let gold: Vec<Sample> = typed.map(Sample::of_gold).collect();
    let prompt = Prompt::load(project, "cast")?.render(&json!({
        "product": project.product,
        "features": features,
        "titles": titles(project),
        "gold": gold_sample(project),
        "style": Style::of(&gold).map(|style| style.rows(&style)).unwrap_or_default(),
    }))?;
    let (derived, extrapolated) = (Anchor::Gold(&[]), Anchor::Persona(&[]));
    let schema = object_schema(&[
        ("personas", SheetKind::Persona.schema(derived)),
        ("scenarios", SheetKind::Scenario.schema(derived)),
        ("other_personas", SheetKind::Persona.schema(extrapolated)),
        ("other_scenarios", SheetKind::Scenario.schema(extrapolated)),
    ]);
    let id = format!("cast-{attempt}");
    Ok(Request::new(
        id,
        &project.models[0],
        prompt,
        schema,
        REPLY_TOKENS,
    ))
}

/// Reads the sheets in the answer, and says in `dropped` why any was left out.
pub(super) fn sheets(
    project: &Project,
    answer: &Answer,
    dropped: &mut Vec<String>,
) -> Vec<WrittenSheet> {
    let gold_ids: Vec<&str> = project.gold.iter().map(|case| case.id.as_str()).collect();
    let gold = Anchor::Gold(&gold_ids);
    let mut personas = Vec::new();
    let mut scenarios = Vec::new();
    SheetKind::Persona.read(answer, gold, MOST_DERIVED, &mut personas, dropped);
    SheetKind::Scenario.read(answer, gold, MOST_DERIVED, &mut scenarios, dropped);
    let derived = personas.clone();
    SheetKind::Persona.read(
        answer,
        Anchor::Persona(&derived),
        MOST_PERSONAS,
        &mut personas,
        dropped,
    );
    let everyone = Anchor::Persona(&personas);
    SheetKind::Scenario.read(answer, everyone, MOST_SCENARIOS, &mut scenarios, dropped);
    [personas, scenarios].concat()
}

/// Takes a seeded sample of each feature's titles. Documents that cannot be read are for `generate` to report.
fn titles(project: &Project) -> Vec<String> {
    let mut all = Vec::new();
    for feature in &project.features {
        let Ok(corpus) = feature.corpus() else {
            continue;
        };
        let titles = corpus.documents.iter().map(|document| document.title());
        let mut titles: Vec<String> = titles
            .map(|title| shortened(&title, LONGEST_TITLE))
            .collect();
        titles.sort();
        titles.dedup();
        titles.shuffle(&mut seeded("titles"));
        titles.truncate(MOST_TITLES.div_ceil(project.features.len()));
        all.extend(titles);
    }
    all
}

/// Writes the end of a gold case's history on one line.
fn history(case: &Case) -> String {
    let mut lines = Vec::new();
    for message in &case.history[case.history.len().saturating_sub(EARLIER_MESSAGES)..] {
        let speaker = if message.role == Role::User {
            "user"
        } else {
            "agent"
        };
        let text = shortened(&message.content.replace('\n', " "), LONGEST_EARLIER);
        lines.push(format!("{speaker}: \"{text}\""));
    }
    lines.join(", ")
}

/// Takes all of a small gold set, and a seeded sample of a large one.
fn gold_sample(project: &Project) -> Vec<Value> {
    let mut cases: Vec<&Case> = project.gold.iter().collect();
    cases.shuffle(&mut seeded("cast"));
    let mut sample = Vec::new();
    let mut spent = 0;
    for case in cases {
        let text = queries::on_one_line(case, LONGEST_QUERY);
        let history = history(case);
        spent += estimate_tokens(&text) + estimate_tokens(&history) + estimate_tokens(&case.id) + 2;
        if spent > GOLD_TOKENS {
            break;
        }
        let is_brief = !queries::is_typed(case);
        sample.push(json!({"id": case.id, "history": history, "text": text, "is_brief": is_brief}));
    }
    sample
}
