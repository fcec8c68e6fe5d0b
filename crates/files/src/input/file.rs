//! Reads a whole file, within a limit on its size.

use std::io::Read;
use std::path::Path;

use super::problem::Problem;

/// The largest file that is read whole.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads a file's text, with `\n` for line endings. `name` is what messages call the file.
pub fn read_text(path: &Path, name: &str) -> Result<String, Problem> {
    // Most files need no change, and so no copy.
    let bytes = match String::from_utf8(read_bytes(path, name)?) {
        Ok(text) if !text.starts_with('\u{feff}') && !text.contains('\r') => return Ok(text),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let valid_start = text.split('\u{FFFD}').next().unwrap_or_default();
        let line = valid_start.matches('\n').count() + 1;
        return Err(Problem::at_line(name, line, "this line is not UTF-8 text")
            .help("save the file as UTF-8 (in Excel: CSV UTF-8)"));
    }
    if text.contains('\r') {
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Ok(text.into_owned())
    }
}

/// Reads a file's bytes. `name` is what messages call the file.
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
