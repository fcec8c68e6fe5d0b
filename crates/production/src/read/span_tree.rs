//! Finds what lies above a span in its trace.

use std::collections::HashMap;

use super::attributes::{Span, SpanKind};
use crate::conversation::ObservedCall;

/// A limit is needed because spans can name each other as parents.
const MAX_ANCESTORS: usize = 256;

/// The call that a span records, if it is a tool's span.
pub(super) fn call_of(span: &Span) -> Option<&ObservedCall> {
    if span.activity.kind != SpanKind::Tool {
        return None;
    }
    span.activity.seen.last_call()
}

/// The indices of the spans above one, nearest first.
pub(super) fn ancestors<'a>(
    spans: &'a [Span],
    by_id: &'a HashMap<&str, usize>,
    index: usize,
) -> impl Iterator<Item = usize> {
    let parent = |index: &usize| by_id.get(spans[*index].parent.as_deref()?).copied();
    std::iter::successors(Some(index), parent)
        .skip(1)
        .take(MAX_ANCESTORS)
}

pub(super) fn by_id(spans: &[Span]) -> HashMap<&str, usize> {
    spans
        .iter()
        .enumerate()
        .filter_map(|(index, span)| Some((span.id.as_deref()?, index)))
        .collect()
}
