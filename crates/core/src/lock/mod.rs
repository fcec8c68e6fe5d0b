//! A suite's lock: the version that it was frozen as, with a digest for each part and each case.

mod accepted;
mod changelog;
mod freeze;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use accepted::Acceptance;
pub use accepted::{Reasons, still_accepted};
pub use freeze::{FreezeError, Frozen, Release, freeze};
use serde::{Deserialize, Serialize};

use crate::changes::Changes;
use crate::input::{self, Problem};
use crate::stored::{self, Unreadable};
use crate::suite::{Extent, Suite};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Lock {
    format: u32,
    version: String,
    /// A digest of all the content, for every version so far.
    versions: BTreeMap<String, String>,
    /// The weak cases that were frozen all the same, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    accepted: BTreeMap<String, Acceptance>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Content {
    digests: BTreeMap<String, String>,
    cases: BTreeMap<String, String>,
}

/// How a suite differs from its lock.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Differences {
    #[serde(flatten)]
    pub cases: Changes,
    pub parts: Changes,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum LockStatus {
    Unfrozen,
    Matches { version: String },
    Draft { version: String, differences: Differences },
}

impl LockStatus {
    pub fn of(suite: &Suite) -> Result<Self, Problem> {
        let Some(Lock { version, content, .. }) = Lock::read(suite)? else { return Ok(Self::Unfrozen) };
        let mut differences = content.differences(&Content::of(suite));
        if suite.extent == Extent::OneOfItsFiles {
            differences.cases.removed.clear();
            differences.parts.removed.clear();
        }
        Ok(if differences.is_empty() {
            Self::Matches { version }
        } else {
            Self::Draft { version, differences }
        })
    }

    /// What a run records as its dataset's version.
    pub fn label(&self) -> String {
        match self {
            Self::Unfrozen => "unfrozen".to_owned(),
            Self::Matches { version } => version.clone(),
            Self::Draft { version, .. } => format!("{version}+draft"),
        }
    }
}

impl fmt::Display for LockStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unfrozen => write!(f, "The suite has no lock: `callsheet freeze` gives it a version"),
            Self::Matches { version } => write!(f, "The suite matches its lock, version {version}"),
            Self::Draft { version, differences } => {
                write!(
                    f,
                    "The suite differs from its lock, version {version} ({})",
                    differences.describe().join("; ")
                )
            }
        }
    }
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.parts.is_empty()
    }

    pub fn describe(&self) -> Vec<String> {
        [self.cases.describe("cases"), self.parts.describe("parts")].concat()
    }
}

impl Content {
    fn of(suite: &Suite) -> Self {
        let cases = suite.cases.iter().map(|case| (case.id.clone(), case.digest())).collect();
        Self { digests: suite.digests(), cases }
    }

    fn differences(&self, later: &Self) -> Differences {
        Differences {
            cases: Changes::between(&self.cases, &later.cases),
            parts: Changes::between(&self.digests, &later.digests),
        }
    }
}

impl Lock {
    fn path(suite: &Suite) -> PathBuf {
        beside(suite, "suite.lock", "lock")
    }

    fn read(suite: &Suite) -> Result<Option<Self>, Problem> {
        let path = Self::path(suite);
        if !path.exists() {
            return Ok(None);
        }
        let name = path.display().to_string();
        let problem = |unreadable| match unreadable {
            Unreadable::Newer(_) => {
                Problem::in_file(&name, "it was written by a newer Callsheet: upgrade to read it")
            }
            Unreadable::Damaged(error) => {
                let message = format!("this lock is damaged: {}", input::json::cause(&error));
                Problem::at_line(&name, error.line(), message)
                    .help("restore it from version control; after a merge, take one side's and freeze again")
            }
        };
        stored::parse(&input::read_text(&path, &name)?, FORMAT).map(Some).map_err(problem)
    }
}

/// A file of this name in the suite's folder. Files of cases may share a folder, so theirs take an ending.
fn beside(suite: &Suite, name: &str, ending: &str) -> PathBuf {
    match &suite.extent {
        Extent::LoneFile(file) => file.with_added_extension(ending),
        Extent::Folder | Extent::OneOfItsFiles => suite.folder.join(name),
    }
}
