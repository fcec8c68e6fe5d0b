//! Decides how much of a question's prompt a provider should cache.
//!
//! Writing to a cache costs more than a plain request, and pays only if another request starts the same way.

use std::collections::HashSet;
use std::sync::Mutex;

use callsheet_files::digest::Digest;
use callsheet_models::quoted;
use serde_json::{Map, Value};

use crate::mutex::lock;

/// Providers cache nothing under about 1,000 tokens, of which the judge's own instructions are some.
pub(super) const MIN_CACHED_BYTES: usize = 2500;

/// The keys of the evidence that all of a suite's questions share.
const OF_THE_SUITE: [&str; 2] = ["instructions", "now"];
/// The keys that are shared by the cases that cite the same documents.
const OF_THE_DOCUMENTS: [&str; 3] = ["instructions", "now", "documents"];

/// Remembers which documents a judge has been shown.
#[derive(Default)]
pub(super) struct CachePlanner {
    documents_seen: Mutex<HashSet<String>>,
}

impl CachePlanner {
    /// The offsets in `text`, which is `evidence` as it is quoted, up to which other questions start alike.
    /// `is_shared` says that another question is about to be asked about the same evidence.
    pub fn marks(&self, evidence: &Value, text: &str, is_shared: bool) -> Vec<usize> {
        let suite_end = end_of_leading(&OF_THE_SUITE, evidence, text);
        let documents_end = end_of_leading(&OF_THE_DOCUMENTS, evidence, text);
        let mut marks = vec![suite_end];
        if documents_end >= suite_end + MIN_CACHED_BYTES {
            let digest = Digest::default()
                .bytes(&text.as_bytes()[..documents_end])
                .finish();
            let mut seen = lock(&self.documents_seen);
            if !seen.insert(digest) || is_shared {
                marks.push(documents_end);
            }
        }
        if is_shared {
            marks.push(text.len());
        }
        marks.retain(|mark| *mark >= MIN_CACHED_BYTES);
        marks
    }
}

/// Where, in the quoted `text` of the evidence, its first fields end, as long as they are among `keys`.
fn end_of_leading(keys: &[&str], evidence: &Value, text: &str) -> usize {
    let mut leading = Map::new();
    for (key, field) in evidence.as_object().into_iter().flatten() {
        if !keys.contains(&key.as_str()) {
            break;
        }
        leading.insert(key.clone(), field.clone());
    }
    let leading = quoted("evidence", &leading.into());
    let pairs = leading.bytes().zip(text.bytes());
    pairs.take_while(|(ours, theirs)| ours == theirs).count()
}
