//! A batch on disk, at `batches/FEATURE/N`, with a file for each step that it has been through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use callsheet_core::model::ModelSpec;
use callsheet_files::input::Problems;
use callsheet_files::prose::argument;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::project::{Feature, Project};
use crate::store::{problem, shown};
use crate::{Result, store};

/// A batch exists once it has this file.
pub(crate) const PLAN_FILE: &str = "plan.json";
/// A batch is frozen once it has this file.
pub(crate) const FROZEN_FILE: &str = "frozen.json";

const DATES_FILE: &str = "dates.json";

/// The day, in UTC, on which each record was last written. It is kept apart, so that the same replies give the
/// same records on any day, and it outlasts a checkout, as a file's own time does not.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Dates {
    /// By the record's file.
    pub written: BTreeMap<String, Date>,
}

pub(crate) fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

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
                .help(format!(
                    "next: callsheet silver generate {}{}",
                    argument(name),
                    project_flag(project)
                ))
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
        store::write(&self.folder().join(T::FILE), record)?;
        let mut dates = self.dates()?;
        let today = today();
        if dates.written.insert(T::FILE.to_owned(), today) != Some(today) {
            store::write(&self.folder().join(DATES_FILE), &dates)?;
        }
        Ok(())
    }

    pub(crate) fn dates(self) -> Result<Dates> {
        Ok(store::read(&self.folder().join(DATES_FILE))?.unwrap_or_default())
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
                "next: callsheet silver {next} {}{}",
                argument(&self.feature.name),
                project_flag(self.project)
            ))
            .into()
    }
}

/// Writes the flag, after a space, without which a command would not find the project.
pub(crate) fn project_flag(project: &Project) -> String {
    if project.folder == Path::new(".") {
        return String::new();
    }
    format!(" --project {}", argument(&shown(&project.folder)))
}
