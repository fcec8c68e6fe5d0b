//! Writes the files that users read and edit.

mod yaml;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;
pub use yaml::{inline_yaml, yaml};

use crate::input::{Problem, extension};

/// Records as the text of a file with this name: YAML, JSON or JSON Lines.
pub fn records_text(path: &Path, records: &[Value]) -> Result<String, Problem> {
    match extension(path).as_str() {
        "yaml" | "yml" if records.is_empty() => Ok("[]\n".to_owned()),
        "yaml" | "yml" => {
            let items: Vec<String> = records.iter().map(yaml::list_item).collect();
            Ok(items.join("\n"))
        }
        "json" => Ok(format!("{:#}\n", Value::from(records))),
        "jsonl" | "ndjson" => Ok(records.iter().map(|record| format!("{record}\n")).collect()),
        _ => Err(Problem::in_file(
            &path.display().to_string(),
            "the name must end in .yaml, .json or .jsonl",
        )),
    }
}

/// Replaces a file in one step, making its folder if need be. A crash leaves the old file or the new.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Problem> {
    replace_file(path, |file| file.write_all(content.as_ref()))
        .map_err(|error| Problem::unwritable(path, &error))
}

/// As [`write_file`], with what `write` writes.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    // Such as /dev/stdout, which must not be replaced.
    if path.exists() && !path.is_file() {
        return write(&mut File::create(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    // Made as any file is, since a temporary file is otherwise private to its owner.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        // What the user made private stays so. Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(old.permissions());
    }
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    // On Windows, `persist` would fail while someone reads the old file.
    std::fs::rename(file.into_temp_path(), &path)
}

/// Refuses a file that holds anything but what `is_own` knows, which `own` names for the user.
pub fn ensure_replaceable(
    path: &Path,
    own: &str,
    is_own: impl Fn(&str) -> bool,
) -> Result<(), Problem> {
    // Nothing is lost where there is no file, or only a device such as /dev/stdout.
    if !path.is_file() && !path.is_dir() {
        return Ok(());
    }
    let bytes = std::fs::read(path).map_err(|error| Problem::unwritable(path, &error))?;
    if bytes.trim_ascii().is_empty() || str::from_utf8(&bytes).is_ok_and(is_own) {
        return Ok(());
    }
    let message = format!("it exists and is not {own}, so it is left as it is");
    Err(Problem::in_file(&path.display().to_string(), message).help("choose another file"))
}

/// `name` as a single name of a file or folder that every platform allows. Most names stay as
/// they are.
pub fn portable_name(name: &str) -> String {
    const WINDOWS_DEVICES: &str = "con prn aux nul com1 com2 com3 com4 com5 com6 com7 com8 com9 \
                                   lpt1 lpt2 lpt3 lpt4 lpt5 lpt6 lpt7 lpt8 lpt9";
    let name = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let stem = name.split('.').next().unwrap_or_default();
    let is_device = WINDOWS_DEVICES
        .split(' ')
        .any(|device| device.eq_ignore_ascii_case(stem));
    if is_device {
        format!("_{name}")
    } else if name.is_empty() || name.ends_with(['.', ' ']) {
        name + "_"
    } else {
        name
    }
}
