//! A suite's lock: the version that it was frozen as, with a digest for each part and each case.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use callsheet_files::digest_changes::DigestChanges;
use callsheet_files::input::{self, Problem};
use callsheet_files::stored::{self, Unreadable};
use serde::{Deserialize, Serialize};

use crate::suite::{LoadedFrom, Suite};

/// The version of a lock's format.
pub const FORMAT: u32 = 1;

/// What comes before the path of a custom check's data file, in the name of its part.
const CHECK_DATA: &str = "the checks' file ";

/// What `suite.lock` holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lock {
    pub format: u32,
    pub version: String,
    /// A digest of all the content, for every version so far.
    pub versions: BTreeMap<String, String>,
    /// The weak cases that were frozen all the same, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub accepted: BTreeMap<String, Acceptance>,
    #[serde(flatten)]
    pub content: Content,
}

/// Someone's decision to freeze a weak case all the same.
#[derive(Debug, Serialize, Deserialize)]
pub struct Acceptance {
    pub reason: String,
    /// The digest of the case.
    pub case: String,
    /// The names of the wrong agents that passed it. With none, it could not be passed.
    pub passed_by: Vec<String>,
}

/// The digests of a suite's parts and of its cases.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Content {
    pub digests: BTreeMap<String, String>,
    pub cases: BTreeMap<String, String>,
}

/// How a suite differs from its lock.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Differences {
    #[serde(flatten)]
    pub cases: DigestChanges,
    pub parts: DigestChanges,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum LockStatus {
    Unfrozen,
    Matches {
        version: String,
    },
    Draft {
        version: String,
        differences: Differences,
    },
}

impl LockStatus {
    pub fn of(suite: &Suite) -> Result<Self, Problem> {
        let Some(Lock {
            version, content, ..
        }) = Lock::read(suite)?
        else {
            return Ok(Self::Unfrozen);
        };
        let mut now = Content::of(suite);
        // The scoring digest covers the code of the checks in the suite's other files too.
        if suite.loaded_from == LoadedFrom::OneOfItsFiles
            && now.digests.get("scoring") != content.digests.get("scoring")
            && let Ok(whole) = Suite::load(&suite.folder)
        {
            now.digests
                .insert("scoring".to_owned(), suite.scoring_digest(&whole));
        }
        let mut differences = content.differences(&now);
        // A file that a check names, and that is newer than the lock, is the check's output.
        differences
            .parts
            .added
            .retain(|part| !part.starts_with(CHECK_DATA));
        if suite.loaded_from == LoadedFrom::OneOfItsFiles {
            differences.cases.removed.clear();
            differences.parts.removed.clear();
        }
        Ok(if differences.is_empty() {
            Self::Matches { version }
        } else {
            Self::Draft {
                version,
                differences,
            }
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
            Self::Unfrozen => write!(
                f,
                "The suite has no lock: `callsheet freeze` gives it a version"
            ),
            Self::Matches { version } => write!(f, "The suite matches its lock, version {version}"),
            Self::Draft {
                version,
                differences,
            } => {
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
    pub fn of(suite: &Suite) -> Self {
        let cases = suite
            .cases
            .iter()
            .map(|case| (case.id.clone(), case.digest()))
            .collect();
        let mut digests = suite.digests();
        for (name, digest) in suite.check_data() {
            if !name.ends_with(".log") {
                digests.insert(format!("{CHECK_DATA}{name}"), digest);
            }
        }
        Self { digests, cases }
    }

    pub fn differences(&self, later: &Self) -> Differences {
        Differences {
            cases: DigestChanges::between(&self.cases, &later.cases),
            parts: DigestChanges::between(&self.digests, &later.digests),
        }
    }
}

impl Lock {
    pub fn path(suite: &Suite) -> PathBuf {
        beside(suite, "suite.lock", "lock")
    }

    pub fn read(suite: &Suite) -> Result<Option<Self>, Problem> {
        let path = Self::path(suite);
        if !path.exists() {
            return Ok(None);
        }
        let name = path.display().to_string();
        let problem = |unreadable| match unreadable {
            Unreadable::Newer(_) => Problem::in_file(
                &name,
                "it was written by a newer Callsheet: upgrade to read it",
            ),
            Unreadable::Damaged(error) => {
                let message = format!("this lock is damaged: {}", input::json::cause(&error));
                Problem::at_line(&name, error.line(), message)
                    .help("restore it from version control; after a merge, take one side's and freeze again")
            }
        };
        stored::parse(&input::read_text(&path, &name)?, FORMAT)
            .map(Some)
            .map_err(problem)
    }
}

/// A file of this name in the suite's folder. Files of cases may share a folder, so theirs take an ending.
pub fn beside(suite: &Suite, name: &str, ending: &str) -> PathBuf {
    match &suite.loaded_from {
        LoadedFrom::LoneFile(file) => file.with_added_extension(ending),
        LoadedFrom::Folder | LoadedFrom::OneOfItsFiles => suite.folder.join(name),
    }
}
