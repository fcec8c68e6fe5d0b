//! Removes the reasoning that some models write in tags, beside their reply.

use std::borrow::Cow;

/// The opening and closing tags of a block of reasoning.
const TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// The reply without its `<think>` and `<thinking>` blocks, wherever they are.
pub fn without_reasoning(reply: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    // Where the text to keep began; `None` inside a block, so that one cut off is dropped too.
    let mut from = Some(0);
    for (at, _) in reply.match_indices('<') {
        let is_here = |tag: &str| {
            reply[at..]
                .get(..tag.len())
                .is_some_and(|text| text.eq_ignore_ascii_case(tag))
        };
        if TAGS.iter().any(|(open, _)| is_here(open)) {
            if let Some(from) = from.take() {
                kept.push_str(&reply[from..at]);
            }
        } else if let Some((_, tag)) = TAGS.iter().find(|(_, close)| is_here(close)) {
            // Some chat templates open the block in the prompt, so only its end is in the reply.
            if let Some(from @ 1..) = from {
                kept.push_str(&reply[from..at]);
            }
            from = Some(at + tag.len());
        }
    }
    if from == Some(0) {
        return Cow::Borrowed(reply);
    }
    kept.push_str(from.map_or("", |from| &reply[from..]));
    Cow::Owned(kept.trim().to_owned())
}
