//! Writes the files that users read and edit.

mod yaml;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;
pub use yaml::{flow, yaml};

use crate::input::{Problem, extension};

/// Records as the text of a file with this name: YAML, JSON or JSON Lines.
pub fn records_text(path: &Path, records: &[Value]) -> Result<String, Problem> {
    match extension(path).as_str() {
        "yaml" | "yml" if records.is_empty() => Ok("[]\n".to_owned()),
        "yaml" | "yml" => Ok(records
            .iter()
            .map(|record| yaml(&Value::Array(vec![record.clone()])))
            .collect::<Vec<_>>()
            .join("\n")),
        "json" => Ok(format!("{:#}\n", Value::from(records))),
        "jsonl" | "ndjson" => Ok(records.iter().map(|record| format!("{record}\n")).collect()),
        _ => {
            Err(Problem::in_file(&path.display().to_string(), "the name must end in .yaml, .json or .jsonl"))
        }
    }
}

/// Replaces a file in one step, making its folder if need be. A crash leaves the old file or the new.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Problem> {
    replace_file(path, |file| file.write_all(content.as_ref()))
        .map_err(|error| Problem::unwritable(path, &error))
}

/// As [`write_file`], with what `write` writes.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // Such as /dev/stdout, which must not be replaced.
    if path.exists() && !path.is_file() {
        return write(&mut File::create(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    // Made as any file is, since a temporary file is otherwise private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
