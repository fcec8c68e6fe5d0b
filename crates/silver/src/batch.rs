//! A batch on disk, at `batches/FEATURE/N`, with a file for each step that it has been through.

use std::path::PathBuf;

use callsheet_core::model::ModelSpec;
use callsheet_files::input::Problems;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::{Feature, Project};
use crate::store::problem;
use crate::{Result, store};

/// A batch exists once it has this file.
pub(crate) const PLAN_FILE: &str = "plan.json";
/// A batch is frozen once it has this file.
pub(crate) const FROZEN_FILE: &str = "frozen.json";

/// The cases that are generated together for one feature.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub project: &'a Project,
    pub feature: &'a Feature,
    pub number: u32,
}

/// What a step leaves in the batch's folder.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const FILE: &'static str;
}

impl<'a> Batch<'a> {
    /// Lists a feature's batches, oldest first.
    pub(crate) fn all(project: &'a Project, feature: &'a Feature) -> Vec<Self> {
        let numbers = store::numbered(&project.folder.join("batches").join(&feature.name));
        let batches = numbers.into_iter().map(|number| Self {
            project,
            feature,
            number,
        });
        batches
            .filter(|batch| batch.folder().join(PLAN_FILE).exists())
            .collect()
    }

    /// Finds a feature's latest batch, which is the only one that can be taken further.
    pub fn latest(project: &'a Project, feature: &'a Feature) -> Result<Self> {
        let name = &feature.name;
        Self::all(project, feature).pop().ok_or_else(|| {
            let problem = project.problem(format!("`{name}` has no batch yet"));
            problem
                .help(format!("next: callsheet silver generate {name}"))
                .into()
        })
    }

    /// Finds the batch of the same feature that has this number.
    pub fn with_number(self, number: u32) -> Option<Self> {
        Self::all(self.project, self.feature)
            .into_iter()
            .find(|batch| batch.number == number)
    }

    /// Lists the feature's batches before this one, latest first.
    pub(crate) fn earlier(self) -> impl Iterator<Item = Self> {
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

    /// Finds the model that the batch's plan names by this label.
    pub(crate) fn model(self, label: &str) -> Result<&'a ModelSpec> {
        let mut models = self.project.models.iter();
        models.find(|model| model.label() == label).ok_or_else(|| {
            let message = format!("batch {} began with {label}, which is gone", self.number);
            let help = "put it back under `models`, or start another batch with `--new`";
            self.project.problem(message).help(help).into()
        })
    }

    pub(crate) fn journal(self) -> PathBuf {
        self.folder().join("journal.jsonl")
    }

    /// Reads a step's record as it was written, even if the batch has changed since.
    pub(crate) fn stored<T: Record>(self) -> Result<Option<T>> {
        store::read(&self.folder().join(T::FILE))
    }

    pub(crate) fn store<T: Record>(self, record: &T) -> Result<()> {
        store::write(&self.folder().join(T::FILE), record)
    }

    pub(crate) fn is_frozen(self) -> bool {
        self.folder().join(FROZEN_FILE).exists()
    }

    /// Refuses a frozen batch, which must not change.
    pub(crate) fn unless_frozen(self) -> Result<Self> {
        if self.is_frozen() {
            Err(self.refusal("it is frozen already", "generate"))
        } else {
            Ok(self)
        }
    }

    /// Says why a step cannot be taken. `next` is the step that gets the user further.
    pub(crate) fn refusal(self, why: &str, next: &str) -> Problems {
        problem(&self.folder(), why)
            .help(format!(
                "next: callsheet silver {next} {}",
                self.feature.name
            ))
            .into()
    }
}
