//! The reasons to refuse a freeze.

use std::path::PathBuf;

use callsheet_files::input::Problem;
use callsheet_files::prose::listed;

use crate::audit::WeakCase;

/// Why a suite was not frozen.
#[derive(Debug, thiserror::Error)]
pub enum FreezeError {
    #[error("`{0}` cannot be a version: use letters, digits, `.`, `-` and `_`, as in 1.2.0")]
    BadVersion(String),
    #[error("the message is empty: say what this version is for")]
    NoMessage,
    #[error("this file is a part of the suite in {}: freeze that folder", .0.display())]
    NotWhole(PathBuf),
    #[error(
        "these cases are still drafts: {}. Read each, and delete its `draft: true` to accept it",
        listed(.0, ", ")
    )]
    Drafts(Vec<String>),
    #[error("version {0} already stands for other content: choose a new version")]
    Reused(String),
    #[error("nothing has changed since version {0}, so there is nothing to freeze")]
    Unchanged(String),
    #[error(
        "existing cases have changed since version {version}: {}. Earlier results for them will not be \
         comparable. Give them new ids, or pass --allow-changes if this is meant",
        listed(cases, ", ")
    )]
    ChangedCases { version: String, cases: Vec<String> },
    #[error(
        "these cases cannot be passed or cannot be failed: {}. `callsheet audit` names the check that each \
         lacks. To freeze them as they are, pass --accept ID,ID --reason TEXT",
        listed(.0.iter().map(with_first_flaw), ", ")
    )]
    Weak(Vec<WeakCase>),
    #[error("--accept names `{0}`, which is not a case that `callsheet audit` finds weak")]
    NotWeak(String),
    #[error("the reason is empty: say why the accepted cases may stay weak")]
    NoReason,
    #[error(transparent)]
    File(#[from] Problem),
}

fn with_first_flaw(weak: &WeakCase) -> String {
    match weak.flaws.first() {
        Some(flaw) => format!("{} ({})", weak.case, flaw.message),
        None => weak.case.clone(),
    }
}
