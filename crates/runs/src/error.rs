//! Why a run cannot be read or written.

use std::io;
use std::path::{Path, PathBuf};

/// Why a run cannot be read or written. Advice that names a flag is for the caller to add.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("{} is not a run, which is a folder with a run.json", .0.display())]
    NotARun(PathBuf),
    #[error("{} already holds a run, and no command overwrites one", .0.display())]
    Exists(PathBuf),
    #[error("another process is writing {}", .0.display())]
    Busy(PathBuf),
    #[error(
        "{} cannot be resumed, as it was started with something else. What differs: {}",
        dir.display(),
        obstacles.join("; ")
    )]
    Changed {
        dir: PathBuf,
        obstacles: Vec<String>,
    },
    #[error("these runs cannot be merged: {0}")]
    Unmergeable(String),
    #[error("{} was written by a newer Callsheet (format {format}): upgrade to read it", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{place}: this run is damaged: {cause}")]
    Damaged { place: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// For `map_err`: adds the path to an error of the file system.
pub(crate) fn io_error_at(path: &Path) -> impl Fn(io::Error) -> RunError {
    move |cause| RunError::Io {
        path: path.to_owned(),
        cause,
    }
}
