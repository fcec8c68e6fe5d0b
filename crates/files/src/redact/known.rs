//! The secrets whose values this process knows. Like the environment that most come from, they are global.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use aho_corasick::AhoCorasick;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::looks::key_like_values;
use super::names::is_secret;

/// Hiding a shorter value, such as the placeholder "none", would only garble a conversation.
const SHORTEST_KEY: usize = 8;
const SHORTEST_SETTING: usize = 4;
/// Messages are cut short and providers quote a key in part, so any piece of this length is hidden too.
const PIECE_LENGTH: usize = 16;
/// A variable's value of this many letters or fewer may be an ordinary word, such as "postgres".
const LONGEST_WORD: usize = 12;

const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

static KNOWN: LazyLock<RwLock<KnownSecrets>> =
    LazyLock::new(|| RwLock::new(KnownSecrets::of_environment()));

#[derive(Default)]
pub(super) struct KnownSecrets {
    /// These are hidden everywhere.
    pub keys: Pieces,
    /// These are hidden only in messages and logs. A reply may rightly hold a tenant's name.
    pub settings: Pieces,
}

/// The pieces of some values, and a search for all of them at once.
#[derive(Default)]
pub(super) struct Pieces {
    pieces: BTreeSet<Vec<u8>>,
    search: OnceLock<Option<AhoCorasick>>,
}

pub(super) fn known() -> RwLockReadGuard<'static, KnownSecrets> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}

fn change_known(change: impl FnOnce(&mut KnownSecrets)) {
    change(&mut KNOWN.write().unwrap_or_else(PoisonError::into_inner));
}

/// Has a key hidden from now on.
pub fn note_key(value: &str) {
    change_known(|known| known.add_key(value));
}

/// Has a value that is sent to a service hidden from now on: everywhere if its name is a secret's, and
/// otherwise in messages.
pub fn note_setting(name: &str, value: &str) {
    change_known(|known| {
        // `Bearer KEY` may come back without its first word.
        let last_word = value.rsplit(' ').next().unwrap_or(value);
        if is_secret(name, last_word) {
            known.add_key(last_word);
        }
        known.add_setting(value);
        known.add_setting(last_word);
    });
}

/// Has a value hidden from now on, if it is a secret by its name.
pub fn note_if_secret(name: &str, value: &str) {
    change_known(|known| known.add_variable(name, value));
}

/// Has the secrets in a folder's `.env` file hidden from now on, as an agent may load that itself.
pub fn note_dotenv(folder: &Path) {
    let Ok(variables) = dotenvy::from_path_iter(folder.join(".env")) else {
        return;
    };
    change_known(|known| {
        for (name, value) in variables.take(10_000).flatten() {
            known.add_variable(&name, &value);
        }
    });
}

impl KnownSecrets {
    fn of_environment() -> Self {
        let mut known = Self::default();
        for (name, value) in std::env::vars_os() {
            known.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        known
    }

    fn add_variable(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let mut secrets = Vec::new();
        if is_secret(name, value) && !(Path::new(value).is_absolute() && Path::new(value).exists())
        {
            secrets.push(value);
        } else if value.contains("://") && value.contains('@') {
            secrets = key_like_values(value);
        }
        for secret in secrets {
            let is_word = secret.len() <= LONGEST_WORD
                && secret.bytes().all(|byte| byte.is_ascii_lowercase());
            if secret.len() < SHORTEST_KEY {
                continue;
            }
            if is_word {
                self.add_setting(secret);
            } else {
                self.add_key(secret);
            }
        }
    }

    fn add_key(&mut self, value: &str) {
        let value = value.trim();
        if value.len() < SHORTEST_KEY {
            return self.add_setting(value);
        }
        self.keys.add(value);
        // URLs, JSON and a language's own quoting each spell it in their way.
        let encoded = utf8_percent_encode(value, ENCODED_IN_URLS).to_string();
        let escaped = value.replace('\\', "\\\\");
        for spelling in [
            percent_decode_str(value).decode_utf8_lossy().into_owned(),
            encoded.replace("%2F", "/"),
            encoded.replace("%20", "+"),
            encoded,
            escaped.replace('"', "\\\""),
            escaped.replace('\'', "\\'"),
            escaped,
        ] {
            self.keys.add(&spelling);
        }
    }

    fn add_setting(&mut self, value: &str) {
        if value.len() >= SHORTEST_SETTING {
            self.settings.add(value);
        }
    }
}

impl Pieces {
    fn add(&mut self, value: &str) {
        for piece in value.as_bytes().windows(PIECE_LENGTH.min(value.len())) {
            if self.pieces.insert(piece.to_vec()) {
                self.search.take();
            }
        }
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.search().is_some_and(|search| search.is_match(text))
    }

    pub fn spans_in(&self, text: &str) -> Vec<Range<usize>> {
        match self.search() {
            Some(search) => search
                .find_overlapping_iter(text)
                .map(|found| found.range())
                .collect(),
            None => Vec::new(),
        }
    }

    fn search(&self) -> Option<&AhoCorasick> {
        if self.pieces.is_empty() {
            return None;
        }
        self.search
            .get_or_init(|| AhoCorasick::new(&self.pieces).ok())
            .as_ref()
    }
}
