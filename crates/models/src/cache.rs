//! Keeps a model's responses on disk, so that a later run can have them without paying again.
//!
//! Each trial has its own, or repeats would be copies of one another. A request is known only by its
//! digest, so neither a key nor a prompt is stored.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use callsheet_files::digest::Digest;
use callsheet_files::input::Problem;
use callsheet_files::output::write_file;
use callsheet_files::redact::holds_known_key;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The first line of the file by which backup programs, and Callsheet, know a cache.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// A folder of responses.
#[derive(Debug)]
pub struct ResponseCache {
    folder: PathBuf,
    reused: AtomicU64,
    missed: AtomicU64,
}

/// The part of a cache that belongs to one trial.
#[derive(Debug)]
pub struct TrialCache {
    cache: Arc<ResponseCache>,
    trial: Value,
    /// How many responses each request has had in this trial. An agent that asks twice gets two.
    answered: Mutex<HashMap<String, u32>>,
}

/// The place of one request in a trial's cache.
pub struct CacheSlot {
    trial: Arc<TrialCache>,
    digest: String,
}

/// A successful response.
#[derive(Serialize, Deserialize)]
pub struct CachedResponse {
    pub is_stream: bool,
    /// How long the model took, which counts again, so that a cache cannot make an agent look fast.
    pub latency: Duration,
    pub body: String,
}

impl ResponseCache {
    /// Opens the folder. A new one is made, and kept out of Git.
    pub fn open(folder: &Path) -> Result<Arc<Self>, Problem> {
        if !folder.is_dir() {
            write_file(&folder.join("CACHEDIR.TAG"), CACHE_TAG)?;
            write_file(&folder.join(".gitignore"), "*\n")?;
        }
        Ok(Arc::new(Self {
            folder: folder.to_owned(),
            reused: AtomicU64::new(0),
            missed: AtomicU64::new(0),
        }))
    }

    /// `trial` tells this trial from the others of a run, and is the same in every run.
    pub fn for_trial(self: &Arc<Self>, trial: Value) -> Arc<TrialCache> {
        Arc::new(TrialCache {
            cache: Arc::clone(self),
            trial,
            answered: Mutex::default(),
        })
    }

    /// How many requests it has answered.
    pub fn reused(&self) -> u64 {
        self.reused.load(Ordering::Relaxed)
    }

    /// How many requests it has had no response for.
    pub fn missed(&self) -> u64 {
        self.missed.load(Ordering::Relaxed)
    }
}

impl TrialCache {
    /// `headers` are those that change the response.
    pub fn slot(self: &Arc<Self>, url: &Url, headers: &Value, body: &Value) -> CacheSlot {
        let query: Vec<_> = url
            .query_pairs()
            .filter(|(name, _)| name != "key")
            .collect();
        let target = json!([url.host_str(), url.port(), url.path(), query, headers]);
        let mut digest = Digest::default();
        CacheSlot {
            trial: Arc::clone(self),
            digest: digest
                .value(&self.trial)
                .value(&target)
                .value(body)
                .finish(),
        }
    }

    fn answered(&self) -> MutexGuard<'_, HashMap<String, u32>> {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CacheSlot {
    /// A file that cannot be read counts as missing, and is replaced by the next response.
    pub fn load(&self) -> Option<CachedResponse> {
        let mut answered = self.trial.answered();
        let earlier = answered.entry(self.digest.clone()).or_default();
        let bytes = std::fs::read(self.path(*earlier)).unwrap_or_default();
        let cache = &self.trial.cache;
        let Ok(response) = serde_json::from_slice(&bytes) else {
            cache.missed.fetch_add(1, Ordering::Relaxed);
            return None;
        };
        cache.reused.fetch_add(1, Ordering::Relaxed);
        *earlier += 1;
        Some(response)
    }

    /// Keeps a response, unless it repeats a key. A trial goes on if the disk is full.
    pub fn store(&self, response: &CachedResponse) {
        let mut answered = self.trial.answered();
        let earlier = answered.entry(self.digest.clone()).or_default();
        let path = self.path(*earlier);
        *earlier += 1;
        if !holds_known_key(response.body.as_bytes())
            && let Ok(json) = serde_json::to_vec(response)
            && let Err(problem) = write_file(&path, json)
        {
            tracing::debug!(%problem, "a response was not cached");
        }
    }

    fn path(&self, earlier: u32) -> PathBuf {
        let (subfolder, rest) = self.digest.split_at(2);
        let folder = self.trial.cache.folder.join(subfolder);
        folder.join(format!("{rest}-{earlier}.json"))
    }
}
