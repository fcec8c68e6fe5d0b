//! Digests of parsed content, the same on every platform and whatever the order of a map's keys.
//!
//! Locks and runs store them, so what goes into one may not change between releases.

use serde_json::Value;
use sha2::{Digest as _, Sha256};

#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn of(value: &Value) -> String {
        Self::default().value(value).finish()
    }

    pub fn of_text(text: &str) -> String {
        Self::default().text(text).finish()
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.head(b's', bytes.len() as u64).0.update(bytes);
        self
    }

    /// A file's content, whatever line endings Git gave it.
    pub fn checked_out(&mut self, mut bytes: Vec<u8>) -> &mut Self {
        bytes.retain(|byte| *byte != b'\r');
        self.bytes(&bytes)
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Null => self.head(b'0', 0),
            Value::Bool(flag) => self.head(b'b', u64::from(*flag)),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => self.head(b'i', whole.cast_unsigned()),
                None => match number.as_u64() {
                    Some(large) => self.head(b'u', large),
                    None => self.head(b'f', number.as_f64().map_or(0, f64::to_bits)),
                },
            },
            Value::String(text) => self.text(text),
            Value::Array(items) => items
                .iter()
                .fold(self.head(b'l', items.len() as u64), Self::value),
            Value::Object(fields) => {
                let mut sorted: Vec<_> = fields.iter().collect();
                sorted.sort_unstable_by_key(|(key, _)| *key);
                self.head(b'm', sorted.len() as u64);
                sorted
                    .into_iter()
                    .fold(self, |digest, (key, field)| digest.text(key).value(field))
            }
        }
    }

    /// The first 128 bits, in hexadecimal.
    pub fn finish(&mut self) -> String {
        let hash = self.0.finalize_reset();
        format!(
            "{:032x}",
            hash.iter()
                .take(16)
                .fold(0u128, |bits, byte| bits << 8 | u128::from(*byte))
        )
    }

    fn head(&mut self, kind: u8, number: u64) -> &mut Self {
        self.0.update([kind]);
        self.0.update(number.to_le_bytes());
        self
    }
}

/// Enough of a digest for people to tell two apart.
pub fn short(digest: &str) -> &str {
    digest.get(..12).unwrap_or(digest)
}
