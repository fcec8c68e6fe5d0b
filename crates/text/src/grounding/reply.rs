//! Checks each value in a reply against the sources.

use std::collections::HashSet;
use std::ops::Range;

use super::amounts::AmountSearch;
use super::search::{Search, Support};
use super::sources::Sources;
use crate::digit_runs::digit_runs;
use crate::passage::Passage;
use crate::token::TokenKind;

/// An id, date, time or number that no source has.
#[derive(Debug, Clone, PartialEq)]
pub struct UntracedValue {
    /// As the reply writes it.
    pub text: String,
    pub is_id: bool,
    /// Whether it may be arithmetic, a count or an example, so that a rule cannot call it invented.
    pub is_doubtful: bool,
}

/// The values of a reply that come from no source: once each, in order.
pub fn untraced(reply: &str, sources: &[&Sources]) -> Vec<UntracedValue> {
    let reply = &Passage::new(reply);
    let given_days = sources.iter().flat_map(|source| &source.days);
    let mut days: Vec<i32> = given_days.filter_map(|day| day.number()).collect();
    days.sort_unstable();
    days.dedup();
    let search = Search {
        reply,
        sources,
        days: &days,
    };

    let mut found = untraced_tokens(search);
    for date in reply.dates() {
        let support = date.readings.iter().map(|&day| search.trace_day(day)).min();
        found.push((date.tokens.clone(), support.unwrap_or(Support::Traced)));
    }
    found.retain(|(_, support)| *support != Support::Traced);
    found.sort_by_key(|(tokens, _)| tokens.start);

    let mut seen = HashSet::new();
    let mut values = Vec::new();
    for (tokens, support) in found {
        let at = tokens.start;
        let is_date = !reply.dates_at(at).is_empty();
        let written = reply.span(tokens);
        // An ISO date's token ends in the "T" before its time.
        let text = written
            .strip_suffix('T')
            .filter(|date| is_date && date.len() == 10)
            .unwrap_or(written);
        if seen.insert(text) {
            let is_worded = matches!(reply.tokens[at].kind, TokenKind::Id | TokenKind::Word);
            values.push(UntracedValue {
                text: text.to_owned(),
                is_id: !is_date && (is_worded || search.is_numeric_id(at)),
                is_doubtful: support == Support::Doubtful || search.is_example(at),
            });
        }
    }
    values
}

/// The values that [`untraced`] finds, as written.
pub fn ungrounded(reply: &str, sources: &[&Sources]) -> Vec<String> {
    untraced(reply, sources)
        .into_iter()
        .map(|value| value.text)
        .collect()
}

/// The tokens outside dates that are not traced, with the support for each.
fn untraced_tokens(search: Search) -> Vec<(Range<usize>, Support)> {
    let reply = search.reply;
    let amounts = AmountSearch::new(search);
    let mut support = Vec::with_capacity(reply.tokens.len());
    for (at, token) in reply.tokens.iter().enumerate() {
        support.push(match token.kind {
            _ if !reply.dates_at(at).is_empty() => Support::Traced,
            TokenKind::Number(value) => amounts.trace(at, value).min(search.trace_dotted_time(at)),
            TokenKind::Time(seconds) => search.trace_time(at, seconds),
            TokenKind::Id => search.trace_id(at).min(search.trace_dotted_time(at)),
            TokenKind::Word => search.trace_word(at),
            TokenKind::Ordinal | TokenKind::Unit => Support::Traced,
        });
    }
    for run in digit_runs(reply) {
        if run.spellings.iter().any(|digits| search.has_id(digits)) {
            support[run.tokens].fill(Support::Traced);
        }
    }
    for at in 0..support.len() {
        if support[at] != Support::Traced
            && let Some(tokens) = search.grouped_id(at)
        {
            support[tokens].fill(Support::Traced);
        }
    }
    // A result that the reply has worked out may be used further on, and be said again.
    let mut shown = HashSet::new();
    for at in 0..support.len() {
        if support[at] != Support::Traced
            && (shown.contains(reply.word(at)) || amounts.is_shown(at, &support))
        {
            support[at] = Support::Traced;
            shown.insert(reply.word(at));
        }
    }
    let mut found = Vec::new();
    for (at, support) in support.into_iter().enumerate() {
        if support != Support::Traced && !shown.contains(reply.word(at)) {
            let has_half_of_day = matches!(reply.tokens[at].kind, TokenKind::Time(_))
                && reply
                    .tokens
                    .get(at + 1)
                    .is_some_and(|next| next.kind == TokenKind::Unit && next.end - next.start == 2);
            found.push((at..at + 1 + usize::from(has_half_of_day), support));
        }
    }
    found
}
