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

use crate::calls::Caller;
use crate::project::Project;
use crate::{Result, store};
use questions::{Casting, LEAST_PERSONAS};

/// What came of casting.
#[derive(Debug, Default, Serialize)]
pub struct Cast {
    /// Empty until all three questions are answered.
    pub sheets: Vec<WrittenSheet>,
    /// The files that were written.
    pub written: Vec<String>,
    /// The files that were left as the user has them.
    pub left_alone: Vec<String>,
    /// The sheets in the replies that could not be used, each with the reason.
    pub dropped: Vec<String>,
    pub spending: Spending,
}

/// The files that any cast has written, so that one which the user deleted stays deleted.
#[derive(Default, Serialize, Deserialize)]
struct WrittenFiles {
    files: BTreeSet<String>,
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

/// Has a model write the cast, and saves its sheets. `again` asks afresh, where the journal would
/// give the same cast.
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
    let mut caller = Caller::new(options, &journal, &project.models)?;
    let mut cast = Cast::default();
    let mut casting = Casting {
        project,
        caller: &mut caller,
        attempt,
    };
    cast.sheets = casting.sheets(&mut cast.dropped).await?;
    cast.spending = caller.finish()?;
    if !dry_run && !cast.sheets.is_empty() {
        save_sheets(project, &mut cast, again)?;
    }
    Ok(cast)
}

/// Writes each sheet that the user neither has nor has deleted.
fn save_sheets(project: &Project, cast: &mut Cast, again: bool) -> Result<()> {
    let record = project.folder.join("cast").join("written.json");
    let mut written: WrittenFiles = store::read(&record)?.unwrap_or_default();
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
    store::write(&record, &written)
}
