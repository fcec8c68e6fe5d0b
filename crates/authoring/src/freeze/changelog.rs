//! A suite's changelog, newest entry first. What the user has written in it stays.

use std::path::PathBuf;

use callsheet_core::lock::beside;
use callsheet_core::suite::Suite;
use callsheet_files::input::{self, Problem};
use callsheet_files::output::write_file;

use super::{Frozen, Release};

pub(super) fn add_entry(
    suite: &Suite,
    release: &Release,
    frozen: &Frozen,
) -> Result<PathBuf, Problem> {
    let path = beside(suite, "CHANGELOG.md", "CHANGELOG.md");
    let text = match path.exists() {
        true => input::read_text(&path, &path.display().to_string())?,
        false => "# Changelog".to_owned(),
    };
    let (head, older) = text.split_at(format!("\n{text}").find("\n## ").unwrap_or(text.len()));
    let entry = entry(release, frozen);
    if !older.starts_with(&entry) {
        write_file(
            &path,
            format!("{}\n\n{entry}\n\n{older}", head.trim_end())
                .trim()
                .to_owned()
                + "\n",
        )?;
    }
    Ok(path)
}

fn entry(release: &Release, frozen: &Frozen) -> String {
    let mut lines = vec![format!(
        "## {} ({})\n\n{}\n",
        release.version,
        release.date,
        release.message.trim()
    )];
    let parts = frozen
        .previous
        .as_ref()
        .map(|_| ("Parts", &frozen.differences.parts));
    for (what, changes) in [("Cases", &frozen.differences.cases)]
        .into_iter()
        .chain(parts)
    {
        for (how, names) in changes.groups() {
            lines.push(format!(
                "- {what} {how} ({}): `{}`",
                names.len(),
                names.join("`, `")
            ));
        }
    }
    if !release.accept.is_empty() {
        let ids = release.accept.join("`, `");
        lines.push(format!(
            "- Weak cases accepted ({}): `{ids}`. {}",
            release.accept.len(),
            release.reason.trim()
        ));
    }
    lines.join("\n")
}
