//! A suite's changelog, newest entry first. What the user has written in it stays.

use std::path::PathBuf;

use callsheet_core::lock::beside;
use callsheet_core::suite::Suite;
use callsheet_files::input;
use callsheet_files::input::Problem;
use callsheet_files::output::write_file;

use super::release::{Frozen, Release};

/// Adds a version's entry, unless a freeze that was cut short has done so, and returns the file's path.
pub(super) fn add_entry(
    suite: &Suite,
    release: &Release,
    frozen: &Frozen,
) -> Result<PathBuf, Problem> {
    let path = beside(suite, "CHANGELOG.md", "CHANGELOG.md");
    let text = if path.exists() {
        input::read_text(&path, &path.display().to_string())?
    } else {
        "# Changelog".to_owned()
    };
    // The added line break finds an entry on the first line too, and makes the index that of its `#`.
    let (head, older) = text.split_at(format!("\n{text}").find("\n## ").unwrap_or(text.len()));
    let entry = entry(release, frozen);
    if !older.starts_with(&entry) {
        let text = format!("{}\n\n{entry}\n\n{older}", head.trim_end());
        write_file(&path, format!("{}\n", text.trim()))?;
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
    let mut sections = vec![("Cases", &frozen.differences.cases)];
    if frozen.previous.is_some() {
        sections.push(("Parts", &frozen.differences.parts));
    }
    for (what, changes) in sections {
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
