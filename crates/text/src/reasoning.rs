//! Removes the reasoning that some models write in tags, beside their reply.
//!
//! A reply may also speak of those tags. Text that is removed escapes every check, so whatever could
//! be a mention of a tag is kept.

use std::borrow::Cow;
use std::ops::Range;

const OPENING_TAGS: [&str; 2] = ["<think>", "<thinking>"];
const CLOSING_TAGS: [&str; 2] = ["</think>", "</thinking>"];

/// The reply without its blocks of reasoning, which are:
///
/// - a closed `<think>` or `<thinking>` block that opens the reply or a line, outside code;
/// - all before a closing tag that has no opening one, since some chat templates put that in the prompt;
/// - the whole reply, if it opens a block and is cut off inside it.
pub fn without_reasoning(reply: &str) -> Cow<'_, str> {
    let text = reply.trim();
    let closing_tags: Vec<_> = find_tags(text, CLOSING_TAGS).collect();
    let Some(first_closing_tag) = closing_tags.first() else {
        let is_cut_off =
            after_tag(text, OPENING_TAGS).is_some_and(|inside| !continues_sentence(inside));
        return Cow::Borrowed(if is_cut_off { "" } else { reply });
    };

    let mut rest = text;
    if ends_unopened_block(text, first_closing_tag) {
        rest = text[first_closing_tag.end..].trim_start();
    }
    let mut kept = String::new();
    let mut is_in_code = false;
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        if !is_in_code && let Some(end) = end_of_block(text, start, &closing_tags) {
            rest = text[end..].trim_start();
            continue;
        }
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        if is_fence(line) {
            is_in_code = !is_in_code;
        }
        kept.push_str(line);
        rest = &rest[line.len()..];
    }
    if kept.len() == text.len() {
        return Cow::Borrowed(reply);
    }
    Cow::Owned(kept.trim_end().to_owned())
}

/// Where the block that opens at `start` ends, if one opens there and is closed.
fn end_of_block(text: &str, start: usize, closing_tags: &[Range<usize>]) -> Option<usize> {
    let after_opening = after_tag(&text[start..], OPENING_TAGS)?;
    let closing = closing_tags.get(closing_tags.partition_point(|tag| tag.start < start))?;
    let inside = &text[text.len() - after_opening.len()..closing.start];
    let after = &text[closing.end..];
    // Such as "<think> and </think> enclose the reasoning".
    let is_mention = (inside.is_empty() || continues_sentence(inside))
        && (continues_sentence(after)
            || (after.is_empty() && inside.ends_with(' '))
            || find_tags(inside, OPENING_TAGS).next().is_some());
    (!is_mention).then_some(closing.end)
}

/// Whether this closing tag ends reasoning whose opening tag was in the prompt.
fn ends_unopened_block(text: &str, tag: &Range<usize>) -> bool {
    let before = &text[..tag.start];
    let own_line = before.rsplit('\n').next().unwrap_or(before);
    let is_in_code = text.starts_with(['{', '['])
        || before.lines().filter(|line| is_fence(line)).count() % 2 == 1
        || own_line.matches('`').count() % 2 == 1;
    let is_introduced = before.trim_end().ends_with(':');
    let follows_a_thought = own_line.is_empty()
        || own_line.ends_with(char::is_alphanumeric)
        || own_line.trim_end().ends_with(['.', '!', '?', '。']);
    follows_a_thought
        && !is_in_code
        && !is_introduced
        && !continues_sentence(&text[tag.end..])
        && find_tags(before, OPENING_TAGS).next().is_none()
}

/// Whether the text after a tag goes on as if the tag were a word in a sentence.
fn continues_sentence(after: &str) -> bool {
    match after.strip_prefix(' ') {
        Some(next) => next.starts_with(|c: char| c.is_lowercase() || "(-–—/…".contains(c)),
        None => after.starts_with(['.', ',', ';', ':', '!', '?', ')', '/', '…']),
    }
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("~~~") || (line.starts_with("```") && line.matches("```").count() == 1)
}

/// Where these tags are in the text, but for those that stand alone in backticks.
fn find_tags(text: &str, tags: [&'static str; 2]) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('<').filter_map(move |(start, _)| {
        let after = after_tag(&text[start..], tags)?;
        let is_quoted = text[..start].ends_with('`') && after.starts_with('`');
        (!is_quoted).then(|| start..text.len() - after.len())
    })
}

/// The rest of the text, if it starts with one of these tags, in any case.
fn after_tag<'a>(text: &'a str, tags: [&str; 2]) -> Option<&'a str> {
    for tag in tags {
        if let Some((start, rest)) = text.split_at_checked(tag.len())
            && start.eq_ignore_ascii_case(tag)
        {
            return Some(rest);
        }
    }
    None
}
