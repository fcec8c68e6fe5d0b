//! Reads users' files: YAML, JSON, JSON Lines, CSV and Excel.
//!
//! Every format becomes the same tree of nodes that know their line. A scalar keeps the text that was
//! typed until a reader says what it wants, which is how the id `007` and the answer `1.10` survive.
//! Readers note a problem and go on, so that one pass reports them all.

mod commas;
mod fields;
mod item;
pub mod json;
mod keys;
mod node;
mod place;
mod problem;
mod slips;
mod source;
mod table;
mod workbook;
mod yaml;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use fields::Fields;
pub use item::Item;
pub use keys::{Key, Keys, Shape, key_names, same_name};
use node::Node;
pub use place::Place;
pub use problem::{Problem, Problems, suggestion};
use serde_json::Value;
use source::Source;
pub use table::Header;

/// The largest file that is read whole.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 64;

/// What a parser says when it gives up.
struct Syntax {
    line: usize,
    message: String,
}

/// A file's text, with `\n` for line endings. `name` is what messages call the file.
pub fn read_text(path: &Path, name: &str) -> Result<String, Problem> {
    let bytes = read_bytes(path, name)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text
            .split('\u{FFFD}')
            .next()
            .unwrap_or_default()
            .matches('\n')
            .count()
            + 1;
        return Err(Problem::at_line(name, line, "this line is not UTF-8 text")
            .help("save the file as UTF-8 (in Excel: CSV UTF-8)"));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

pub fn read_bytes(path: &Path, name: &str) -> Result<Vec<u8>, Problem> {
    let unreadable =
        |error: std::io::Error| Problem::in_file(name, format!("cannot read it: {error}"));
    let too_large = || {
        Problem::in_file(
            name,
            format!("it is over the limit of {} MB", MAX_FILE_BYTES >> 20),
        )
    };
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size to check beforehand.
    let read = file
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if read as u64 > MAX_FILE_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// A file's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Calls `read` on each record of a file that holds one record or a list of them.
pub fn read_records(
    path: &Path,
    name: &str,
    header: impl Into<Header>,
    mut read: impl FnMut(Item),
) -> Problems {
    let header = header.into();
    let mut read_all = || {
        if extension(path) == "xlsx" {
            return workbook::read(&read_bytes(path, name)?, name, header, &mut read);
        }
        let text = read_text(path, name)?;
        let source = Source::new(name, &text);
        let mut each = |node: Node| source.item(&node).list().into_iter().for_each(&mut read);
        let parsed = match extension(path).as_str() {
            "json" | "jsonl" | "ndjson" => json::parse(&text, &mut each),
            "csv" | "tsv" => table::parse_csv(&text, header, &mut each),
            _ => source.parse_yaml(&mut each),
        };
        Ok(source.finish(parsed))
    };
    read_all().unwrap_or_else(Problems::from)
}

/// Reads a YAML or JSON file that holds one document. An empty file is an empty document.
pub fn read_document<T>(
    path: &Path,
    name: &str,
    problems: &mut Problems,
    read: impl FnOnce(Item) -> T,
) -> Option<T> {
    let text = read_text(path, name)
        .map_err(|problem| problems.push(problem))
        .ok()?;
    let source = Source::new(name, &text);
    let mut documents = Vec::new();
    let mut keep = |node| documents.push(node);
    let parsed = if extension(path) == "json" {
        json::parse(&text, &mut keep)
    } else {
        source.parse_yaml(&mut keep)
    };
    if let Some(second) = documents.get(1) {
        source
            .item(second)
            .problem("a second document starts here, and this file holds one");
    }
    let value = parsed
        .is_ok()
        .then(|| read(source.item(documents.first().unwrap_or(&Node::EMPTY))));
    problems.extend(source.finish(parsed));
    value
}

/// Reads a value made by a program as if it stood in the file `name`.
pub fn read_value<T>(
    value: &Value,
    name: &str,
    read: impl FnOnce(Item) -> Option<T>,
) -> Result<T, Problems> {
    let source = Source::new(name, "");
    let read = read(source.item(&Node::of_value(value)));
    source.finish(Ok(())).or_value(read)
}

/// The files below `folder`, in a fixed order, each with its path below `base` written with `/`.
/// Hidden files, editors' lock files, and what Explorer and Finder leave behind are left out.
pub fn files_below(folder: &Path, base: &Path, problems: &mut Problems) -> Vec<(PathBuf, String)> {
    const SYSTEM_FILES: [&str; 4] = ["Thumbs.db", "desktop.ini", "__MACOSX", "Icon\r"];
    let visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with(['.', '~'])
                && !SYSTEM_FILES
                    .iter()
                    .any(|system| system.eq_ignore_ascii_case(&name))
    };
    let mut files = Vec::new();
    if !folder.exists() {
        return files;
    }
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let name = name_below(entry.path(), base);
                files.push((entry.into_path(), name));
            }
            Ok(_) => {}
            Err(error) => problems.push(Problem::in_file(
                &name_below(folder, base),
                error.to_string(),
            )),
        }
    }
    files
}

/// `path` below `base`, written with `/` on every platform.
pub fn name_below(path: &Path, base: &Path) -> String {
    match path.strip_prefix(base) {
        Ok(below) => below
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
        Err(_) => path.display().to_string(),
    }
}
