//! A batch on disk, at `batches/FEATURE/N`: a file for each step that it has been through.
//!
//! Each file names the digest of what it was about. When that changes, the step counts as not done.

use std::path::PathBuf;

use callsheet_files::digest::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::calibrate::Calibration;
use crate::corpus::Corpus;
use crate::freeze::Release;
use crate::gate::Gated;
use crate::generate::{Generated, Plan};
use crate::project::{Feature, Project};
use crate::store::{self, problem};
use crate::{Result, queries};

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub project: &'a Project,
    pub feature: &'a Feature,
    pub number: u32,
}

/// What a step leaves in the batch's folder.
pub trait Record: Serialize + DeserializeOwned {
    const FILE: &'static str;
}

impl<'a> Batch<'a> {
    /// Oldest first. A batch exists once it has a plan.
    pub fn all(project: &'a Project, feature: &'a Feature) -> Vec<Self> {
        let numbers = store::numbered(&project.folder.join("batches").join(&feature.name));
        let batches = numbers.into_iter().map(|number| Self {
            project,
            feature,
            number,
        });
        batches
            .filter(|batch| batch.folder().join(Plan::FILE).exists())
            .collect()
    }

    /// Only the latest batch of a feature can be taken further.
    pub fn latest(project: &'a Project, feature: &'a Feature) -> Result<Self> {
        let none = || project.problem(format!("`{}` has no batch yet", feature.name));
        let next = || format!("next: callsheet silver generate {}", feature.name);
        Ok(Self::all(project, feature)
            .pop()
            .ok_or_else(|| none().help(next()))?)
    }

    /// Latest first.
    pub fn earlier(self) -> impl Iterator<Item = Self> {
        Self::all(self.project, self.feature)
            .into_iter()
            .rev()
            .filter(move |other| other.number < self.number)
    }

    pub fn folder(self) -> PathBuf {
        self.project
            .folder
            .join("batches")
            .join(&self.feature.name)
            .join(self.number.to_string())
    }

    pub(crate) fn journal(self) -> PathBuf {
        self.folder().join("journal.jsonl")
    }

    /// A step's record as it was written, even if the batch has changed since.
    pub fn stored<T: Record>(self) -> Result<Option<T>> {
        store::read(&self.folder().join(T::FILE))
    }

    pub(crate) fn store<T: Record>(self, record: &T) -> Result<()> {
        store::write(&self.folder().join(T::FILE), record)
    }

    pub fn plan(self) -> Result<Plan> {
        self.stored()?
            .ok_or_else(|| self.refusal("it has no plan", "generate"))
    }

    pub fn generated(self) -> Result<Generated> {
        self.stored()?
            .ok_or_else(|| self.refusal("it is not finished", "generate"))
    }

    /// The gate's result, unless the cases, the documents or gold have changed since. A frozen one stands.
    pub fn gated(self) -> Result<Option<Gated>> {
        let Some(gated) = self.stored::<Gated>()? else {
            return Ok(None);
        };
        let stands = self.is_frozen() || gated.inputs == self.gate_inputs(&self.generated()?)?;
        Ok(stands.then_some(gated))
    }

    /// The gate's result, for the steps that need it to have passed.
    pub fn passed_gate(self) -> Result<Gated> {
        self.generated()?;
        let was_gated = self.folder().join(Gated::FILE).exists();
        let why = if was_gated {
            "it has changed since the gate"
        } else {
            "it has not been through the gate"
        };
        let gated = self.gated()?.ok_or_else(|| self.refusal(why, "gate"))?;
        match &gated.failure {
            Some(failure) => {
                Err(self.refusal(&format!("it failed the gate: {failure}"), "generate"))
            }
            None => Ok(gated),
        }
    }

    pub fn calibration(self, gated: &Gated) -> Result<Option<Calibration>> {
        Ok(self
            .stored::<Calibration>()?
            .filter(|calibration| calibration.batch == gated.digest()))
    }

    pub fn is_frozen(self) -> bool {
        self.folder().join(Release::FILE).exists()
    }

    pub(crate) fn unless_frozen(self) -> Result<Self> {
        if self.is_frozen() {
            Err(self.refusal("it is frozen already", "generate"))
        } else {
            Ok(self)
        }
    }

    pub(crate) fn gate_inputs(self, generated: &Generated) -> Result<String> {
        let gold: Vec<String> = self.project.gold.iter().map(queries::said).collect();
        let documents = Corpus::digest(&self.feature.docs)?;
        Ok(Digest::of(&serde_json::json!([
            generated.cases,
            documents,
            gold,
            self.project.duplicate_threshold
        ])))
    }

    /// `next` is the command that gets the user further.
    pub(crate) fn refusal(self, why: &str, next: &str) -> callsheet_files::input::Problems {
        problem(&self.folder(), why)
            .help(format!(
                "next: callsheet silver {next} {}",
                self.feature.name
            ))
            .into()
    }
}
