//! Digests of parsed content, the same on every platform and whatever the order of a map's keys.
//!
//! Locks and runs store them, so what goes into one may not change between releases.

use serde_json::Value;
use sha2::{Digest as _, Sha256};

/// A digest that is being built. Each piece goes in with its type and length, so that two
/// different sequences of pieces never give the same bytes.
#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    /// The digest of one JSON value.
    pub fn of(value: &Value) -> String {
        Self::default().value(value).finish()
    }

    /// The digest of one text.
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

    /// Adds a file's content, whatever line endings Git gave it.
    pub fn checked_out(&mut self, mut bytes: Vec<u8>) -> &mut Self {
        bytes.retain(|byte| *byte != b'\r');
        self.bytes(&bytes)
    }

    /// Adds a JSON value. The order of a map's keys makes no difference.
    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Null => self.head(b'0', 0),
            Value::Bool(flag) => self.head(b'b', u64::from(*flag)),
            Value::Number(number) => {
                if let Some(whole) = number.as_i64() {
                    self.head(b'i', whole.cast_unsigned())
                } else if let Some(large) = number.as_u64() {
                    self.head(b'u', large)
                } else {
                    self.head(b'f', number.as_f64().map_or(0, f64::to_bits))
                }
            }
            Value::String(text) => self.text(text),
            Value::Array(items) => {
                self.head(b'l', items.len() as u64);
                for item in items {
                    self.value(item);
                }
                self
            }
            Value::Object(fields) => {
                let mut sorted: Vec<_> = fields.iter().collect();
                sorted.sort_unstable_by_key(|(key, _)| *key);
                self.head(b'm', sorted.len() as u64);
                for (key, field) in sorted {
                    self.text(key).value(field);
                }
                self
            }
        }
    }

    /// Returns the first 128 bits of the hash, in hexadecimal.
    pub fn finish(&mut self) -> String {
        let hash = self.0.finalize_reset();
        let mut first_bytes = [0; 16];
        first_bytes.copy_from_slice(&hash[..16]);
        format!("{:032x}", u128::from_be_bytes(first_bytes))
    }

    /// Adds a letter for a piece's type, and a number that is its length or its whole value.
    fn head(&mut self, type_letter: u8, number: u64) -> &mut Self {
        self.0.update([type_letter]);
        self.0.update(number.to_le_bytes());
        self
    }
}

/// Enough of a digest for people to tell two apart.
pub fn short(digest: &str) -> &str {
    digest.get(..12).unwrap_or(digest)
}
