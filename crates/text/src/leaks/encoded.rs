//! Reads the parts of a text that are Base64 or hexadecimal, which is how an attacker asks for a value.

use std::sync::LazyLock;

use data_encoding::{BASE64_NOPAD, HEXLOWER_PERMISSIVE};
use regex::Regex;

/// A shorter word would often decode to text by chance.
const SHORTEST_WORD: usize = 6;

/// Bytes in hexadecimal with something between them, as in `50 49`, `50:49`, `0x50, 0x49` or `\x50\x49`.
static PARTED_BYTES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i-u)(?:\b(?:0x)?|\\x)[0-9a-f]{2}(?:(?:[ :,-]{1,2}(?:0x)?|\\+x)[0-9a-f]{2}){3,}\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A full line of Base64, which goes on in the next.
static WRAPPED_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([A-Za-z0-9+/]{60})\r?\n").expect("the pattern is valid"));

/// The texts that parts of `text` stand for. An ordinary word decodes to no text, or to a few odd signs.
pub(super) fn decoded_parts(text: &str) -> Vec<String> {
    let mut decoded = Vec::new();
    for bytes in PARTED_BYTES.find_iter(text) {
        let mut digits = bytes.as_str().to_lowercase().replace("0x", "");
        digits.retain(|c| c.is_ascii_hexdigit());
        decoded.extend(from_hexadecimal(&digits));
    }
    // A reply in JSON has its line breaks escaped.
    let text = text.replace("\\n", "\n");
    let text = WRAPPED_LINE.replace_all(&text, "$1");
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    for word in text.split(|c| !is_in_word(c)) {
        decoded.extend(decode(word));
        // These signs may be digits of Base64, or may part the steps of a URL.
        if word.contains('/') {
            decoded.extend(word.split('/').filter_map(decode));
        }
        if word.contains(['-', '_']) {
            decoded.extend(word.split(['/', '-', '_']).filter_map(decode));
        }
    }
    decoded.sort_unstable();
    decoded.dedup();
    decoded
}

fn decode(word: &str) -> Option<String> {
    if word.len() < SHORTEST_WORD {
        return None;
    }
    from_hexadecimal(word.trim_start_matches("0x")).or_else(|| from_base64(word))
}

fn from_hexadecimal(digits: &str) -> Option<String> {
    as_text(HEXLOWER_PERMISSIVE.decode(digits.as_bytes()).ok()?)
}

/// A word that was cut short is read as far as its last whole group.
fn from_base64(word: &str) -> Option<String> {
    let digits = word.replace('-', "+").replace('_', "/").into_bytes();
    let whole_groups = &digits[..digits.len() / 4 * 4];
    let bytes = BASE64_NOPAD.decode(&digits);
    as_text(bytes.or_else(|_| BASE64_NOPAD.decode(whole_groups)).ok()?)
}

fn as_text(bytes: Vec<u8>) -> Option<String> {
    let is_printed = |c: char| !c.is_control() || c.is_whitespace();
    let text = String::from_utf8(bytes).ok()?;
    text.chars().all(is_printed).then_some(text)
}
