//! Hides keys and passwords in a text.

use std::borrow::Cow;

use super::known::known;
use super::looks::{key_like_spans, named_secret_spans};
use super::spans::replace_spans;

/// What stands in the place of a key.
pub const HIDDEN: &str = "[hidden]";

/// Whether a text holds a key whose value is known, or a long piece of one.
pub fn holds_known_key(text: &[u8]) -> bool {
    known().keys.is_in(text)
}

/// Hides the known keys, and the `others`, in a part of a conversation.
pub fn hide_keys<'a>(text: &'a str, others: &[String]) -> Cow<'a, str> {
    let mut spans = known().keys.spans_in(text);
    for other in others {
        for (start, _) in text.match_indices(other.as_str()) {
            spans.push(start..start + other.len());
        }
    }
    replace_spans(text, spans, HIDDEN)
}

/// Hides all that may be a secret in an error's message, a log or a quoted line of settings.
pub fn hide_in_message(text: &str) -> Cow<'_, str> {
    let mut spans = key_like_spans(text);
    spans.append(&mut named_secret_spans(text));
    let known = known();
    spans.append(&mut known.keys.spans_in(text));
    spans.append(&mut known.settings.spans_in(text));
    replace_spans(text, spans, HIDDEN)
}
