//! Reads the words of a text that are Base64 or hexadecimal, which is how an attacker asks for a value.

use data_encoding::{BASE64_NOPAD, HEXLOWER_PERMISSIVE};

/// A shorter word would often decode to text by chance.
const SHORTEST_WORD: usize = 6;

/// The texts that words of `text` stand for. An ordinary word decodes to no text, or to a few odd signs.
pub(super) fn decoded_words(text: &str) -> Vec<String> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    let mut decoded = Vec::new();
    for word in text.split(|c| !is_in_word(c)) {
        decoded.extend(decode(word));
        // These signs may be digits of Base64, or may part the steps of a URL.
        if word.contains(['/', '-', '_']) {
            decoded.extend(word.split('/').filter_map(decode));
            decoded.extend(word.split(['/', '-', '_']).filter_map(decode));
        }
    }
    decoded
}

fn decode(word: &str) -> Option<String> {
    if word.len() < SHORTEST_WORD {
        return None;
    }
    let text_of = |bytes: Vec<u8>| {
        let is_printed = |c: char| !c.is_control() || c.is_whitespace();
        let text = String::from_utf8(bytes).ok()?;
        text.chars().all(is_printed).then_some(text)
    };
    let as_hexadecimal = HEXLOWER_PERMISSIVE.decode(word.as_bytes()).ok();
    as_hexadecimal.and_then(text_of).or_else(|| {
        let standard = word.replace('-', "+").replace('_', "/");
        text_of(BASE64_NOPAD.decode(standard.as_bytes()).ok()?)
    })
}
