//! Writes the files of a new suite, for `init` and `convert`.

use std::path::Path;

use anyhow::bail;
use callsheet_files::output::write_file;

use super::first_judge::FirstJudge;

pub const SUITE_FILE: &str = "suite.yaml";

/// Writes all of the files, or none if one of them exists, and returns the judge that it put in the settings.
/// `example` shows how to name another folder.
pub fn write_new_suite(
    dir: &Path,
    files: &[(&str, &str)],
    example: &str,
) -> anyhow::Result<FirstJudge> {
    let mut paths = files.iter().map(|(name, _)| dir.join(name));
    if let Some(taken) = paths.find(|path| path.exists()) {
        bail!(
            "{} is already there, so nothing was written: name a new folder, {example}",
            taken.display()
        );
    }
    let judge = FirstJudge::from_environment();
    for (name, text) in files {
        let mut text = text.to_string();
        if *name == SUITE_FILE {
            text.push('\n');
            text += &judge.yaml(|model| format!("scoring: {{judge: {model}}}"));
        }
        write_file(&dir.join(name), text)?;
    }
    Ok(judge)
}
