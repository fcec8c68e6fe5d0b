//! How far each feature has come, and what to do next.

use callsheet_files::prose::argument;
use serde::Serialize;

use crate::Result;
use crate::batch::{Batch, Record};
use crate::calls::awaited;
use crate::cast::sheets;
use crate::freeze::Release;
use crate::generate::Generated;
use crate::project::{Feature, Project};
use crate::review::{Review, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Uncast,
    Cast,
    Generating,
    Empty,
    Generated,
    FailedGate,
    Gated,
    Killed,
    Reviewed,
    Diverged,
    Calibrated,
    Frozen,
}

#[derive(Debug, Serialize)]
pub struct Status {
    pub feature: String,
    pub stage: Stage,
    pub batch: Option<u32>,
    pub gold_cases: usize,
    /// Of the latest frozen batch.
    pub version: Option<String>,
    pub next: String,
}

impl Stage {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Uncast => "no personas or scenarios",
            Self::Cast => "cast",
            Self::Generating => "waiting for replies",
            Self::Empty => "no usable case",
            Self::Generated => "generated",
            Self::FailedGate => "failed the gate",
            Self::Gated => "passed the gate",
            Self::Killed => "killed in review",
            Self::Reviewed => "reviewed",
            Self::Diverged => "diverges from gold",
            Self::Calibrated => "calibrated",
            Self::Frozen => "frozen",
        }
    }

    /// Nothing more is to be done with a batch at this stage.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Empty | Self::FailedGate | Self::Killed | Self::Diverged | Self::Frozen
        )
    }

    pub(crate) fn next_step(self) -> &'static str {
        match self {
            Self::Uncast => "cast",
            Self::Generated => "gate",
            Self::Gated => "review",
            Self::Reviewed => "calibrate",
            Self::Calibrated => "freeze",
            _ => "generate",
        }
    }
}

impl Batch<'_> {
    pub fn stage(self) -> Result<Stage> {
        if self.is_frozen() {
            return Ok(Stage::Frozen);
        }
        if !self.folder().join(Generated::FILE).exists() {
            return Ok(Stage::Generating);
        }
        let Some(gated) = self.gated()? else {
            return Ok(if self.generated()?.cases.is_empty() {
                Stage::Empty
            } else {
                Stage::Generated
            });
        };
        if gated.failure.is_some() {
            return Ok(Stage::FailedGate);
        }
        Ok(
            match (
                Review::of(self, &gated)?.outcome().verdict,
                self.calibration(&gated)?,
            ) {
                (Verdict::Unfinished, _) => Stage::Gated,
                (Verdict::Killed, _) => Stage::Killed,
                (Verdict::Accepted, None) => Stage::Reviewed,
                (Verdict::Accepted, Some(calibration)) if calibration.diverges() => Stage::Diverged,
                (Verdict::Accepted, Some(_)) => Stage::Calibrated,
            },
        )
    }
}

pub fn status(project: &Project, feature: &Feature) -> Result<Status> {
    let batches = Batch::all(project, feature);
    let stage = match batches.last() {
        Some(batch) => batch.stage()?,
        None => match sheets(project, feature)? {
            (personas, scenarios) if personas.is_empty() || scenarios.is_empty() => Stage::Uncast,
            _ => Stage::Cast,
        },
    };
    let frozen: Vec<&Batch> = batches.iter().filter(|batch| batch.is_frozen()).collect();
    let release = frozen
        .last()
        .map(|batch| batch.stored::<Release>())
        .transpose()?
        .flatten();
    let gold_cases = project.gold_of(feature).count();
    let name = argument(&feature.name);
    let path = |path: &std::path::Path| argument(&crate::store::shown(path));
    let freeze = format!(
        "freeze {name} --version {} --message TEXT",
        frozen.len() + 1
    );
    let step = match stage {
        Stage::Uncast => "cast".to_owned(),
        Stage::Calibrated => freeze,
        Stage::Reviewed if gold_cases == 0 => format!("{freeze} --waive-calibration REASON"),
        Stage::Reviewed if !project.agent.exists() => format!("calibrate {name} --agent FILE"),
        _ => format!("{} {name}", stage.next_step()),
    };
    let casts = project.folder.join("cast");
    let step = match (stage, batches.last()) {
        (Stage::Uncast, _) => {
            step + &awaited::flags(&casts.join(crate::store::last_number(&casts).to_string()))?
        }
        (Stage::Generating | Stage::Generated, Some(batch)) => {
            step + &awaited::flags(&batch.folder())?
        }
        _ => step,
    };
    let next = match stage {
        Stage::Frozen => {
            let agent = if project.agent.exists() {
                path(&project.agent)
            } else {
                "FILE".to_owned()
            };
            format!(
                "callsheet run {} --agent {agent}",
                path(&project.suite_folder(feature))
            )
        }
        _ if project.folder == std::path::Path::new(".") => format!("callsheet silver {step}"),
        _ => format!(
            "callsheet silver {step} --project {}",
            path(&project.folder)
        ),
    };
    Ok(Status {
        feature: feature.name.clone(),
        stage,
        batch: batches.last().map(|batch| batch.number),
        gold_cases,
        version: release.map(|release| release.version),
        next,
    })
}
