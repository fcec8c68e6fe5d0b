//! Works out from the gold queries who the users are, and in which situations they write.

mod draft;
mod register;
mod sheets;

use std::collections::BTreeSet;

use callsheet_files::json::shortened;
use callsheet_files::output::{write_file, yaml};
use callsheet_models::pool::{Answer, PoolOptions, Request, Spending, estimate_tokens};
use draft::Anchor;
pub use draft::{Draft, Kind};
use rand::seq::SliceRandom;
pub use register::Register;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use sheets::{Persona, SCENARIO_FILE, Scenario, sheets};

use crate::calls::Caller;
use crate::lenient::object_schema;
use crate::project::Project;
use crate::prompts::Prompt;
use crate::{Result, queries, store};

pub const LEAST_PERSONAS: usize = 4;
const MOST_PERSONAS: usize = 8;
/// Leaves room for those who never appear in gold.
const MOST_DERIVED: usize = 6;
const MOST_SCENARIOS: usize = 8;
const GOLD_TOKENS: usize = 12_000;
const LONGEST_QUERY: usize = 600;
const REPLY_TOKENS: usize = 1500;

#[derive(Debug, Default, Serialize)]
pub struct Cast {
    /// Empty until all three questions are answered.
    pub sheets: Vec<Draft>,
    /// The files that were written, and those that were left as the user has them.
    pub written: Vec<String>,
    pub left_alone: Vec<String>,
    pub dropped: Vec<String>,
    pub spending: Spending,
}

/// The files that any cast has written, so that one which the user deleted stays deleted.
#[derive(Default, Serialize, Deserialize)]
struct Written {
    files: BTreeSet<String>,
}

/// `again` asks afresh, where the journal would give the same cast.
pub async fn cast(project: &Project, calling: PoolOptions, again: bool) -> Result<Cast> {
    if project.gold.is_empty() {
        let help =
            "name a file of cases under `gold`, or write `personas/` and `scenarios/` yourself";
        return Err(project
            .problem("there are no gold cases to cast from")
            .help(help)
            .into());
    }
    let (folder, dry_run) = (project.folder.join("cast"), calling.dry_run);
    let attempt = (store::last_number(&folder) + u32::from(again)).max(1);
    let mut caller = Caller::new(
        calling,
        &folder.join(attempt.to_string()).join("journal.jsonl"),
        &project.models,
    )?;
    let mut cast = Cast::default();
    let mut casting = Casting {
        project,
        caller: &mut caller,
        attempt,
    };
    cast.sheets = casting.drafts(&mut cast.dropped).await?.unwrap_or_default();
    cast.spending = caller.finish()?;
    if dry_run || cast.sheets.is_empty() {
        return Ok(cast);
    }
    let record = folder.join("written.json");
    let mut written: Written = store::read(&record)?.unwrap_or_default();
    for draft in &cast.sheets {
        let file = format!("{}/{}.yaml", draft.kind.folder(), draft.id);
        let path = project.folder.join(&file);
        let exists = ["yaml", "yml", "json"]
            .iter()
            .any(|ending| path.with_extension(ending).exists());
        if exists || (!again && written.files.contains(&file)) {
            cast.left_alone.push(file);
        } else {
            write_file(&path, yaml(&Value::Object(draft.sheet.clone())))?;
            written.files.insert(file.clone());
            cast.written.push(file);
        }
    }
    store::write(&record, &written)?;
    Ok(cast)
}

struct Casting<'a> {
    project: &'a Project,
    caller: &'a mut Caller,
    attempt: u32,
}

impl Casting<'_> {
    /// Each question builds on the answer before it. `None` while one waits for its answer.
    async fn drafts(&mut self, dropped: &mut Vec<String>) -> Result<Option<Vec<Draft>>> {
        let project = self.project;
        let ids: Vec<&str> = project.gold.iter().map(|case| case.id.as_str()).collect();
        let features: Vec<&str> = project
            .features
            .iter()
            .map(|feature| feature.name.as_str())
            .collect();
        let mut values =
            json!({"product": project.product, "features": features, "gold": gold_sample(project)});
        let sheets = |drafts: &[Draft], kind: Kind| {
            drafts
                .iter()
                .map(|draft| padded(draft, kind))
                .collect::<Value>()
        };
        let (gold, mut personas, mut scenarios) = (Anchor::Gold(&ids), Vec::new(), Vec::new());

        let Some(who) = self
            .ask("cast-who", &values, &[Kind::Persona.schema(gold)])
            .await?
        else {
            return Ok(None);
        };
        Kind::Persona.read(&who, gold, MOST_DERIVED, &mut personas, dropped);
        if personas.is_empty() {
            return Ok(None);
        }
        values["personas"] = sheets(&personas, Kind::Persona);

        let Some(when) = self
            .ask("cast-situations", &values, &[Kind::Scenario.schema(gold)])
            .await?
        else {
            return Ok(None);
        };
        Kind::Scenario.read(&when, gold, MOST_DERIVED, &mut scenarios, dropped);
        values["scenarios"] = sheets(&scenarios, Kind::Scenario);
        values["least"] = LEAST_PERSONAS.saturating_sub(personas.len()).max(1).into();
        values["most"] = (MOST_PERSONAS - personas.len()).min(3).into();

        let derived = personas.clone();
        let lists =
            [Kind::Persona, Kind::Scenario].map(|kind| kind.schema(Anchor::Persona(&derived)));
        let Some(around) = self.ask("cast-around", &values, &lists).await? else {
            return Ok(None);
        };
        Kind::Persona.read(
            &around,
            Anchor::Persona(&derived),
            MOST_PERSONAS,
            &mut personas,
            dropped,
        );
        Kind::Scenario.read(
            &around,
            Anchor::Persona(&personas),
            MOST_SCENARIOS,
            &mut scenarios,
            dropped,
        );
        Ok(Some([personas, scenarios].concat()))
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

/// A sheet with every key that a template may name.
fn padded(draft: &Draft, kind: Kind) -> Value {
    let mut sheet = draft.sheet.clone();
    kind.keys()
        .iter()
        .for_each(|key| _ = sheet.entry(*key).or_insert(json!("")));
    sheet.into()
}

/// All of a small gold set, and a seeded sample of a large one.
fn gold_sample(project: &Project) -> Vec<Value> {
    let mut cases: Vec<_> = project.gold.iter().collect();
    cases.shuffle(&mut crate::seeded("cast"));
    let mut spent = 0;
    let query = |case: &callsheet_core::suite::Case| {
        let text = shortened(&queries::said(case).replace('\n', " / "), LONGEST_QUERY);
        spent += estimate_tokens(&text) + estimate_tokens(&case.id) + 2;
        (spent <= GOLD_TOKENS).then(|| json!({"id": case.id, "text": text}))
    };
    cases.into_iter().map_while(query).collect()
}
