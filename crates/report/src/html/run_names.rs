//! What a page calls its runs. The start of a path says nothing to someone who is sent the page.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use callsheet_runs::Run;

/// A name for each run: the end of its path, with as many folders as it takes to tell the runs apart.
pub(super) fn run_names(runs: &[&Run]) -> Vec<String> {
    let paths: Vec<Vec<String>> = runs.iter().map(|run| folders(run)).collect();
    let different = paths.iter().collect::<HashSet<_>>().len();
    let mut depth = 1;
    loop {
        let ending = |path: &Vec<String>| path[path.len().saturating_sub(depth)..].join("/");
        let names: Vec<String> = paths.iter().map(ending).collect();
        if names.iter().collect::<HashSet<_>>().len() == different {
            return names;
        }
        depth += 1;
    }
}

/// A replayed baseline goes by the folder that it was made from.
fn folders(run: &Run) -> Vec<String> {
    let replayed = run.manifest.replay.as_ref();
    let dir = replayed.map_or(run.dir.as_path(), |replay| Path::new(&replay.from));
    let dir: PathBuf = std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned());
    let mut folders = Vec::new();
    for component in dir.components() {
        match component {
            Component::Normal(name) => folders.push(name.to_string_lossy().into_owned()),
            Component::ParentDir => drop(folders.pop()),
            _ => {}
        }
    }
    folders
}
