//! A file's JSON records, one at a time. Only a file that is not line-delimited is held whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use callsheet_files::input::{MAX_FILE_BYTES, Problem, json};
use flate2::bufread::MultiGzDecoder;
use serde::de::IgnoredAny;

use super::fragment::{Fragment, fragments};
use super::json::{mended, parse_json};

const BUFFER_BYTES: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// One JSON value of a file, usually a line.
pub struct Record {
    /// Where it starts in the text, after any gzip is undone.
    pub offset: u64,
    pub line: usize,
    pub bytes: usize,
    /// Whether it had a `NaN` or a broken character, which JSON does not allow.
    pub mended: bool,
    pub fragments: Result<Vec<Fragment>, Problem>,
}

/// Reads the records of one file in order.
pub struct RecordReader {
    name: String,
    source: Source,
    /// Where the next record starts, and how many lines lie before it.
    pub position: (u64, usize),
    /// The length of the first line.
    pub first_line: usize,
    /// Whether the file may be in the middle of being written.
    growing: bool,
}

/// Where a file's records come from: a line at a time, or from the whole text with each one's line and place.
enum Source {
    Lines(Box<dyn BufRead>),
    Document {
        text: String,
        /// It is set until the first record has said that the text was mended.
        was_mended: bool,
        records: std::vec::IntoIter<(usize, std::ops::Range<usize>)>,
    },
}

impl RecordReader {
    /// Reads from `position`. In a `growing` file, a last line that is not yet whole is left for later.
    pub fn open(
        path: &Path,
        name: &str,
        position: (u64, usize),
        growing: bool,
    ) -> Result<Self, Problem> {
        let unreadable = |error| unreadable(name, 0, &error);
        let mut first = Vec::new();
        let mut head = open_at(path, 0).map_err(unreadable)?;
        while first.trim_ascii().is_empty() {
            if read_line(&mut head, &mut first).map_err(unreadable)? == 0 {
                break;
            }
        }
        let first_line = first.trim_ascii().len();
        let source = if starts_document(&first) && (!growing || first.ends_with(b"\n")) {
            head.take(MAX_FILE_BYTES)
                .read_to_end(&mut first)
                .map_err(unreadable)?;
            document(&first, name, position.0)?
        } else {
            Source::Lines(open_at(path, position.0).map_err(unreadable)?)
        };
        Ok(Self {
            name: name.to_owned(),
            source,
            position,
            first_line,
            growing,
        })
    }

    /// Reads the next record. An error here ends the file, while one in the record spoils only that record.
    pub fn next_record(&mut self) -> Result<Option<Record>, Problem> {
        let (offset, line, bytes, (parsed, mended)) = match &mut self.source {
            Source::Document {
                text,
                records,
                was_mended,
            } => {
                let Some((line, range)) = records.next() else {
                    return Ok(None);
                };
                self.position = (range.end as u64, line);
                let (parsed, mended) = parse_json(text[range.clone()].as_bytes());
                (
                    range.start as u64,
                    line,
                    range.len(),
                    (parsed, std::mem::take(was_mended) || mended),
                )
            }
            Source::Lines(reader) => loop {
                let (offset, line) = self.position;
                let mut text = Vec::new();
                let bytes = read_line(reader, &mut text)
                    .map_err(|error| unreadable(&self.name, line + 1, &error))?;
                let json = without_byte_order_mark(&text).trim_ascii();
                let parsed = parse_json(json);
                if bytes == 0 || self.growing && !text.ends_with(b"\n") && parsed.0.is_err() {
                    return Ok(None);
                }
                self.position = (
                    offset + bytes as u64,
                    line + usize::from(text.ends_with(b"\n")),
                );
                if !json.is_empty() {
                    break (offset, line + 1, bytes, parsed);
                }
            },
        };
        let fragments = match parsed {
            Ok(value) => fragments(value).map_err(str::to_owned),
            Err(error) => Err(format!("this is not valid JSON: {}", json::cause(&error))),
        };
        let fragments = fragments.map_err(|cause| Problem::at_line(&self.name, line, cause));
        Ok(Some(Record {
            offset,
            line,
            bytes,
            mended,
            fragments,
        }))
    }
}

/// Whether a file that was found in a folder is to be read.
pub fn is_log(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    [".json", ".jsonl", ".ndjson", ".log"]
        .iter()
        .any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

fn unreadable(name: &str, line: usize, error: &io::Error) -> Problem {
    Problem::at_line(name, line, format!("cannot read it: {error}"))
}

/// Opens a file, gzipped or not, at an offset in its text.
fn open_at(path: &Path, offset: u64) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    if !file.fill_buf()?.starts_with(b"\x1F\x8B") {
        file.seek(SeekFrom::Start(offset))?;
        return Ok(Box::new(file));
    }
    let mut text = BufReader::with_capacity(BUFFER_BYTES, MultiGzDecoder::new(file));
    io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
    Ok(Box::new(text))
}

fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    match reader.take(MAX_FILE_BYTES).read_until(b'\n', line)? {
        read if read as u64 == MAX_FILE_BYTES => Err(io::Error::other(too_large())),
        read => Ok(read),
    }
}

fn too_large() -> String {
    format!(
        "one JSON text may have {} MB: write a record a line",
        MAX_FILE_BYTES >> 20
    )
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// Whether a file with this first line is something other than UTF-8 with a record a line.
fn starts_document(line: &[u8]) -> bool {
    let line = without_byte_order_mark(line).trim_ascii();
    let is_open = || {
        serde_json::from_slice::<IgnoredAny>(line).is_err()
            && serde_json::from_str::<IgnoredAny>(&mended(&String::from_utf8_lossy(line)))
                .is_err_and(|error| error.is_eof())
    };
    encoding_rs::Encoding::for_bom(line).is_some()
        || line.last().is_some_and(|last| b"{[,}".contains(last)) && is_open()
}

/// Splits a file that is not line-delimited into its records, from the offset `from` on.
fn document(bytes: &[u8], name: &str, from: u64) -> Result<Source, Problem> {
    if bytes.len() as u64 >= MAX_FILE_BYTES {
        return Err(Problem::in_file(name, too_large()));
    }
    let mut text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    let was_mended = json::records(&text, name).is_err();
    if was_mended {
        text = mended(&text);
    }
    let range = |(line, record): (usize, &str)| {
        let start = record.as_ptr().addr() - text.as_ptr().addr();
        (line, start..start + record.len())
    };
    let records = json::records(&text, name)?.into_iter().map(range);
    let records: Vec<_> = records
        .filter(|(_, range)| range.start as u64 >= from)
        .collect();
    Ok(Source::Document {
        records: records.into_iter(),
        was_mended,
        text,
    })
}
