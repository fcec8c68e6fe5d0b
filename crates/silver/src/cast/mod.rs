//! Works out from the gold queries who the users are, and in which situations they write.

mod questions;
mod register;
mod sheets;
mod written_sheet;

pub use sheets::SCENARIO_FILE;
pub(crate) use sheets::{CastPersona, Scenario, Sheets, read_sheets};
pub(crate) use written_sheet::{SheetKind, WrittenSheet};

use std::collections::BTreeSet;

use callsheet_files::output::{write_file, yaml};
use callsheet_models::pool::{PoolOptions, Spending};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::calls::{Caller, awaited};
use crate::project::Project;
use crate::{Result, store};
use questions::LEAST_PERSONAS;

/// What came of casting.
#[derive(Debug, Default, Serialize)]
pub struct Cast {
    /// Empty until the model has answered.
    pub sheets: Vec<WrittenSheet>,
    /// The files that were written.
    pub written: Vec<String>,
    /// The files that were left as the user has them.
    pub left_alone: Vec<String>,
    /// The sheets in the replies that could not be used, each with the reason.
    pub dropped: Vec<String>,
    /// A cast was written before, so nothing was asked.
    pub was_done: bool,
    pub spending: Spending,
}

/// The files that any cast has written, so that one which the user deleted stays deleted.
#[derive(Default, Serialize, Deserialize)]
struct WrittenFiles {
    files: BTreeSet<String>,
    /// The attempt that wrote last.
    attempt: Option<u32>,
}

impl Cast {
    pub(crate) fn count(&self, kind: SheetKind) -> usize {
        self.sheets
            .iter()
            .filter(|sheet| sheet.kind == kind)
            .count()
    }

    /// Whether enough of the sheets were usable to generate varied cases from.
    pub fn is_large_enough(&self) -> bool {
        self.count(SheetKind::Persona) >= LEAST_PERSONAS && self.count(SheetKind::Scenario) > 0
    }
}

/// Has a model write the cast, and saves its sheets. `again` asks afresh, though there is a cast.
pub async fn cast(project: &Project, options: PoolOptions, again: bool) -> Result<Cast> {
    if project.gold.is_empty() {
        let help =
            "name a file of cases under `gold`, or write `personas/` and `scenarios/` yourself";
        let problem = project.problem("there are no gold cases to cast from");
        return Err(problem.help(help).into());
    }
    let dry_run = options.dry_run;
    let folder = project.folder.join("cast");
    let attempt = (store::last_number(&folder) + u32::from(again)).max(1);
    let journal = folder.join(attempt.to_string()).join("journal.jsonl");
    let record = folder.join("written.json");
    let written: Option<WrittenFiles> = store::read(&record)?;
    let mut cast = Cast::default();
    if let Some(written) = &written
        && !again
        && written.attempt.is_none_or(|done| done == attempt)
        && awaited::flags(&journal.with_file_name(""))?.is_empty()
        && has_sheets(project)
    {
        cast.was_done = true;
        return Ok(cast);
    }
    let request = questions::request(project, attempt)?;
    let mut caller = Caller::new(options, &journal, &project.models)?;
    if let Some(answer) = caller.answers(vec![request]).await?.pop().flatten() {
        cast.sheets = questions::sheets(project, &answer, &mut cast.dropped);
    }
    cast.spending = caller.finish()?;
    if !dry_run && !cast.sheets.is_empty() {
        let mut written = written.unwrap_or_default();
        save_sheets(project, &mut cast, &mut written, again)?;
        written.attempt = Some(attempt);
        store::write(&record, &written)?;
    }
    Ok(cast)
}

/// Whether every feature has a persona and a scenario.
fn has_sheets(project: &Project) -> bool {
    let mut sheets = project
        .features
        .iter()
        .map(|feature| read_sheets(project, feature));
    sheets.all(|sheets| sheets.is_ok_and(|sheets| sheets.is_complete()))
}

/// Writes each sheet that the user neither has nor has deleted.
fn save_sheets(
    project: &Project,
    cast: &mut Cast,
    written: &mut WrittenFiles,
    again: bool,
) -> Result<()> {
    for sheet in &cast.sheets {
        let file = sheet.file();
        let path = project.folder.join(&file);
        let exists = ["yaml", "yml", "json"]
            .iter()
            .any(|ending| path.with_extension(ending).exists());
        if exists || (!again && written.files.contains(&file)) {
            cast.left_alone.push(file);
        } else {
            write_file(&path, yaml(&Value::Object(sheet.sheet.clone())))?;
            written.files.insert(file.clone());
            cast.written.push(file);
        }
    }
    Ok(())
}
