//! Keeps the traces that were received until they are judged, so that stopping the watch loses none.
//!
//! Each request is a file in `spool`, sanitised, and on disk before it is answered. `state.json` says
//! which traces still wait, in the same write as the verdicts, so a restart counts each exactly once.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{self, Problem};
use callsheet_files::output::write_file;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::conversation::{Event, RecordPosition};
use crate::read::{Assembler, Fragment, Span};
use crate::sanitise::Sanitiser;

/// Stands for the spool in a position, whose offset is the request's number. A log's number has 48 bits.
const SPOOL: u64 = u64::MAX;

/// How many of the latest parts are remembered, to know one that an exporter sends again.
const MOST_REMEMBERED: usize = 2000;

/// The spans of one trace that one request brought.
pub(super) struct TracePart {
    pub trace: String,
    pub spans: Vec<Span>,
}

/// What `state.json` holds of the spool.
#[derive(Default, Serialize, Deserialize)]
pub struct SpoolMark {
    /// No request from this number on has been dealt with.
    next: u64,
    /// The parts of earlier requests that have not been either, by their request and place in it.
    waiting: BTreeSet<(u64, usize)>,
    /// The fingerprints of the latest parts.
    latest: VecDeque<String>,
}

/// A part as it is written.
#[derive(Serialize, Deserialize)]
struct SpooledPart {
    trace: String,
    spans: Vec<Span>,
    /// The ids of the spans' calls, in order. A call does not write its own.
    call_ids: Vec<Option<String>>,
}

/// The folder of the requests that have a trace still to be judged.
pub(super) struct Spool {
    folder: PathBuf,
    next: u64,
    on_disk: BTreeSet<u64>,
    latest: VecDeque<String>,
    /// Makes the digests of sessions' ids, which may be e-mail addresses, impossible to check.
    salt: String,
}

impl Spool {
    /// Gives `assembler` the parts that an earlier watch left waiting.
    pub fn open(
        folder: &Path,
        mark: &SpoolMark,
        assembler: &mut Assembler,
    ) -> Result<Self, Problem> {
        let mut spool = Self {
            folder: folder.join("spool"),
            next: mark.next,
            on_disk: BTreeSet::new(),
            latest: mark.latest.clone(),
            salt: uuid::Uuid::new_v4().to_string(),
        };
        for entry in spool.folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let number = name.to_str().and_then(|name| name.strip_suffix(".json"));
            if let Some(Ok(number)) = number.map(str::parse) {
                spool.on_disk.insert(number);
            }
        }
        for number in spool.on_disk.clone() {
            let path = spool.path_of(number);
            let name = path.display().to_string();
            let text = input::read_text(&path, &name)?;
            let parts: Vec<SpooledPart> =
                serde_json::from_str(&text).map_err(|error| input::json::problem(&name, &error))?;
            let bytes = text.len() / parts.len().max(1);
            for (place, part) in parts.into_iter().enumerate() {
                let part = part.restored();
                if number >= mark.next {
                    spool.remember(&part);
                }
                if number >= mark.next || mark.waiting.contains(&(number, place)) {
                    part.add_to(assembler, number, place, bytes);
                }
            }
            spool.next = spool.next.max(number + 1);
        }
        Ok(spool)
    }

    /// Writes a request's new parts, and gives them to `assembler` as they came. `copies` are the same
    /// parts again, to be sanitised.
    pub fn add(
        &mut self,
        [parts, copies]: [Vec<TracePart>; 2],
        bytes: usize,
        sanitiser: &mut Sanitiser,
        assembler: &mut Assembler,
    ) -> Result<(), Problem> {
        let latest: HashSet<&String> = self.latest.iter().collect();
        let mut new = Vec::new();
        let mut spooled = Vec::new();
        for (mut part, mut copy) in parts.into_iter().zip(copies) {
            part.hide_ids();
            if !part
                .fingerprint()
                .is_some_and(|print| latest.contains(&print))
            {
                copy.hide_ids();
                spooled.push(SpooledPart::of(copy, sanitiser, &self.salt));
                new.push(part);
            }
        }
        if new.is_empty() {
            return Ok(());
        }
        let number = self.next;
        write_file(&self.path_of(number), json!(spooled).to_string())?;
        self.next += 1;
        self.on_disk.insert(number);
        let bytes = bytes / new.len();
        for (place, part) in new.into_iter().enumerate() {
            self.remember(&part);
            part.add_to(assembler, number, place, bytes);
        }
        Ok(())
    }

    pub fn holds(position: &RecordPosition) -> bool {
        position.file == SPOOL
    }

    /// `waiting` has the spool's positions of all that has not been dealt with.
    pub fn mark(&self, waiting: impl Iterator<Item = RecordPosition>) -> SpoolMark {
        SpoolMark {
            next: self.next,
            waiting: waiting
                .map(|position| (position.offset, position.part))
                .collect(),
            latest: self.latest.clone(),
        }
    }

    /// Deletes the requests that a mark, once it is saved, no longer needs.
    pub fn delete_judged(&mut self, mark: &SpoolMark) {
        let needed: HashSet<u64> = mark.waiting.iter().map(|(number, _)| *number).collect();
        for number in self.on_disk.clone() {
            // A file that cannot be deleted does no harm, and is tried again.
            if !needed.contains(&number) && std::fs::remove_file(self.path_of(number)).is_ok() {
                self.on_disk.remove(&number);
            }
        }
    }

    fn remember(&mut self, part: &TracePart) {
        if let Some(fingerprint) = part.fingerprint() {
            self.latest.push_back(fingerprint);
        }
        if self.latest.len() > MOST_REMEMBERED {
            self.latest.pop_front();
        }
    }

    fn path_of(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }
}

impl TracePart {
    fn add_to(self, assembler: &mut Assembler, number: u64, place: usize, bytes: usize) {
        let position = RecordPosition {
            file: SPOOL,
            offset: number,
            line: 0,
            part: place,
        };
        let Self { trace, spans } = self;
        assembler.add(Fragment::Spans { trace, spans }, Some(position), bytes);
    }

    /// The same for a part that is sent again, or `None` if its spans have no ids to tell by.
    fn fingerprint(&self) -> Option<String> {
        let mut digest = Digest::default();
        digest.text(&self.trace);
        for span in &self.spans {
            digest.text(span.id.as_ref()?);
        }
        Some(short(&digest.finish()).to_owned())
    }

    /// Ids only join things up, and a sender could put anything in them.
    fn hide_ids(&mut self) {
        hide_id(&mut self.trace);
        for span in &mut self.spans {
            let seen = &mut span.activity.seen;
            let responses = seen
                .response_id
                .iter_mut()
                .chain(&mut seen.previous_response);
            for id in span.id.iter_mut().chain(&mut span.parent).chain(responses) {
                hide_id(id);
            }
        }
        for id in call_ids(&mut self.spans).flatten() {
            hide_id(id);
        }
    }
}

/// OTLP's own ids stay, so that a draft can name its trace.
fn hide_id(id: &mut String) {
    if ![16, 32].contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        *id = short(&Digest::of_text(id)).to_owned();
    }
}

fn call_ids(spans: &mut [Span]) -> impl Iterator<Item = &mut Option<String>> {
    let events = spans
        .iter_mut()
        .flat_map(|span| &mut span.activity.seen.events);
    events.filter_map(|event| match event {
        Event::Call(call) => Some(&mut call.id),
        _ => None,
    })
}

impl SpooledPart {
    fn of(mut part: TracePart, sanitiser: &mut Sanitiser, salt: &str) -> Self {
        let call_ids = call_ids(&mut part.spans).map(|id| id.clone()).collect();
        let seen = part.spans.iter_mut().map(|span| &mut *span.activity.seen);
        let own = sanitiser.own_values(seen);
        for span in &mut part.spans {
            let seen = &mut *span.activity.seen;
            let session = seen.session.as_ref();
            let session = session.map(|id| Digest::default().text(salt).text(id).finish());
            *seen = sanitiser
                .sanitise_with(std::mem::take(seen), &own)
                .into_conversation();
            seen.session = session;
            seen.case = None;
        }
        Self {
            trace: part.trace,
            spans: part.spans,
            call_ids,
        }
    }

    fn restored(mut self) -> TracePart {
        for (id, stored) in call_ids(&mut self.spans).zip(self.call_ids) {
            *id = stored;
        }
        TracePart {
            trace: self.trace,
            spans: self.spans,
        }
    }
}
