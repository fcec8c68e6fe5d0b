//! How far each feature has come, and what to do next.

use std::path::{Path, PathBuf};

use callsheet_files::prose::argument;
use serde::Serialize;

use crate::batch::Batch;
use crate::calls::awaited;
use crate::cast::read_sheets;
use crate::project::{Feature, Project};
use crate::records::release::FrozenBatch;
use crate::stage::Stage;
use crate::store::shown;
use crate::{Result, store};

/// Where a feature stands.
#[derive(Debug, Serialize)]
pub struct Status {
    pub feature: String,
    pub stage: Stage,
    pub batch: Option<u32>,
    pub gold_cases: usize,
    /// The suite's version when the latest frozen batch was added to it.
    pub version: Option<String>,
    /// The whole command that takes the feature further.
    pub next: String,
}

pub fn status(project: &Project, feature: &Feature) -> Result<Status> {
    let batches = Batch::all(project, feature);
    let latest = batches.last().copied();
    let stage = match latest {
        Some(batch) => batch.stage()?,
        None if read_sheets(project, feature)?.is_complete() => Stage::Cast,
        None => Stage::Uncast,
    };
    let frozen: Vec<&Batch> = batches.iter().filter(|batch| batch.is_frozen()).collect();
    let release = match frozen.last() {
        Some(batch) => batch.stored::<FrozenBatch>()?,
        None => None,
    };
    let next = if stage == Stage::Frozen {
        run_command(project, feature)
    } else {
        let mut step = next_step(project, feature, stage, frozen.len() + 1);
        if let Some(folder) = calling_folder(project, stage, latest) {
            step += &awaited::flags(&folder)?;
        }
        if project.folder != Path::new(".") {
            step += &format!(" --project {}", path_argument(&project.folder));
        }
        format!("callsheet silver {step}")
    };
    Ok(Status {
        feature: feature.name.clone(),
        stage,
        batch: latest.map(|batch| batch.number),
        gold_cases: project.gold_of(feature).count(),
        version: release.map(|release| release.version),
        next,
    })
}

/// Gives the status of the named feature, or of every feature.
pub fn statuses(project: &Project, name: Option<&str>) -> Result<Vec<Status>> {
    if name.is_some() {
        return Ok(vec![status(project, project.feature(name)?)?]);
    }
    project
        .features
        .iter()
        .map(|feature| status(project, feature))
        .collect()
}

/// Writes the step that follows a stage, with the arguments that it cannot do without.
fn next_step(project: &Project, feature: &Feature, stage: Stage, next_version: usize) -> String {
    let name = argument(&feature.name);
    let freeze = format!("freeze {name} --version {next_version} --message TEXT");
    let has_gold = project.gold_of(feature).next().is_some();
    match stage {
        Stage::Uncast => "cast".to_owned(),
        Stage::Calibrated => freeze,
        Stage::Reviewed if !has_gold => format!("{freeze} --waive-calibration REASON"),
        Stage::Reviewed if !project.agent.exists() => format!("calibrate {name} --agent FILE"),
        _ => format!("{} {name}", stage.next_step()),
    }
}

/// Finds the folder with the journal of the next step, if that step calls models.
fn calling_folder(project: &Project, stage: Stage, latest: Option<Batch>) -> Option<PathBuf> {
    match stage {
        Stage::Uncast => {
            let casts = project.folder.join("cast");
            Some(casts.join(store::last_number(&casts).to_string()))
        }
        Stage::Generating | Stage::Generated => latest.map(Batch::folder),
        _ => None,
    }
}

/// Writes the command that runs a feature's frozen suite.
fn run_command(project: &Project, feature: &Feature) -> String {
    let agent = if project.agent.exists() {
        path_argument(&project.agent)
    } else {
        "FILE".to_owned()
    };
    let suite = path_argument(&project.suite_folder(feature));
    format!("callsheet run {suite} --agent {agent}")
}

fn path_argument(path: &Path) -> String {
    argument(&shown(path))
}
