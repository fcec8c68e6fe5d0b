//! Replaces parts of a text.

use std::borrow::Cow;
use std::ops::Range;

/// Puts `replacement` in place of each span. Spans that overlap or touch count as one.
pub(super) fn replace_spans<'a>(
    text: &'a str,
    mut spans: Vec<Range<usize>>,
    replacement: &str,
) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_unstable_by_key(|span| span.start);
    let mut replaced = String::with_capacity(text.len());
    let mut copied_to = 0;
    for (index, span) in spans.into_iter().enumerate() {
        let start = text.floor_char_boundary(span.start);
        if index == 0 || start > copied_to {
            replaced.push_str(&text[copied_to..start]);
            replaced.push_str(replacement);
        }
        copied_to = copied_to.max(text.ceil_char_boundary(span.end));
    }
    replaced.push_str(&text[copied_to..]);
    Cow::Owned(replaced)
}
