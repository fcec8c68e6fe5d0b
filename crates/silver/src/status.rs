//! How far each feature has come, and what to do next.

use std::path::{Path, PathBuf};

use callsheet_files::prose::argument;
use serde::Serialize;

use crate::batch::{Batch, project_flag};
use crate::calls::awaited;
use crate::cast::read_sheets;
use crate::gold::GoldAdvice;
use crate::project::{Feature, Project};
use crate::records::release::FrozenBatch;
use crate::stage::Stage;
use crate::store::shown;
use crate::{Result, store};

/// About how many cases a batch has, while there is no cast to work it out from.
const USUAL_BATCH: usize = 100;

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
    /// The command that takes every step up to the review, where some are left.
    pub grow: Option<String>,
    /// It is given until the feature has a batch.
    pub gold: Option<GoldAdvice>,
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
    let mut flags = String::new();
    if let Some(folder) = calling_folder(project, stage, latest) {
        flags += &awaited::flags(&folder)?;
    }
    flags += &project_flag(project);
    let next = if stage == Stage::Frozen {
        run_command(project, feature)
    } else {
        let step = next_step(project, feature, stage, frozen.len() + 1);
        format!("callsheet silver {step}{flags}")
    };
    let grow = format!("callsheet silver grow {}{flags}", argument(&feature.name));
    let gold = match latest {
        None => Some(GoldAdvice::of(
            project,
            feature,
            batch_size(project, feature)?,
        )),
        Some(_) => None,
    };
    Ok(Status {
        feature: feature.name.clone(),
        stage,
        batch: latest.map(|batch| batch.number),
        gold_cases: project.gold_of(feature).count(),
        version: release.map(|release| release.version),
        next,
        grow: (stage.is_grown() && stage != Stage::Frozen).then_some(grow),
        gold,
    })
}

/// Works out how many cases a batch will ask for.
fn batch_size(project: &Project, feature: &Feature) -> Result<usize> {
    let tasks = feature.suite.as_ref().map_or(0, |source| source.tasks);
    if feature.docs.is_none() {
        return Ok(tasks);
    }
    let sheets = read_sheets(project, feature)?;
    if !sheets.is_complete() {
        return Ok(USUAL_BATCH + tasks);
    }
    let seeds = sheets.personas.len() * sheets.scenarios.len() * project.models.len();
    Ok(seeds * project.exchanges_per_seed + tasks)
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
