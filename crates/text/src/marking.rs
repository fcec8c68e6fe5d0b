//! Where in a text a phrase is mentioned, for showing it to a reader.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::passage::Passage;

/// `text` in pieces. The second, the fourth and so on are mentions of the phrases.
pub fn marked<'a>(text: &'a str, phrases: &[String]) -> Vec<&'a str> {
    let mut spans: Vec<_> = phrases
        .iter()
        .flat_map(|phrase| spans(text, phrase))
        .collect();
    spans.sort_by_key(|span| span.start);
    let mut cuts = vec![0];
    for span in spans {
        match &mut cuts[..] {
            [_, .., end] if span.start <= *end => *end = span.end.max(*end),
            _ => cuts.extend([span.start, span.end]),
        }
    }
    cuts.push(text.len());
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// A passage knows that it mentions a phrase, but not where, since it reads a normalised copy. So the text is
/// narrowed from each end for as long as it still does, and a mark means just what a check means.
fn spans(text: &str, phrase: &str) -> Vec<Range<usize>> {
    let mentions = |span: Range<usize>| Passage::new(&text[span]).mentions(phrase);
    let bounds: Vec<usize> = text
        .split_word_bound_indices()
        .map(|(at, _)| at)
        .chain([text.len()])
        .collect();
    let mut spans = Vec::new();
    let mut rest = bounds.as_slice();
    while rest.len() > 1 && mentions(rest[0]..text.len()) {
        let last = rest
            .partition_point(|end| !mentions(rest[0]..*end))
            .clamp(1, rest.len() - 1);
        let first = rest[..last]
            .partition_point(|start| mentions(*start..rest[last]))
            .saturating_sub(1);
        spans.push(rest[first]..rest[last]);
        rest = &rest[last..];
    }
    spans
}
