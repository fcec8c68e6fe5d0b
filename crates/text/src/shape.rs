//! The form of a whole text: a bare value, or JSON.

use serde_json::Value;

use super::dates::dates;
use super::normalize::is_among;
use super::passage::Passage;
use super::token::{TokenKind, is_unspaced};

/// Words that make a statement or a condition of a value, which could then be put in other ways.
const SENTENCE_WORDS: &str = "is are was were be has have had do does did can cannot will should must not t it \
    you we they there the if when because but or use takes costs lasts";

/// Whether an answer is so short and fixed that a right reply must contain it.
pub fn is_bare_value(text: &str) -> bool {
    let passage = Passage::new(text);
    let tokens = 0..passage.tokens.len();
    if dates(&passage)
        .first()
        .is_some_and(|date| date.tokens == tokens)
    {
        return true;
    }
    let characters = tokens
        .clone()
        .filter(|&at| passage.word(at).starts_with(is_unspaced))
        .count();
    let words = passage
        .text
        .split_whitespace()
        .count()
        .max(characters.div_ceil(3));
    let has_figure = passage
        .tokens
        .iter()
        .any(|token| token.kind != TokenKind::Word);
    let is_name = passage
        .text
        .split_whitespace()
        .all(|word| word.starts_with(char::is_uppercase));
    let is_prose = tokens
        .clone()
        .any(|at| is_among(passage.word(at), SENTENCE_WORDS) || passage.gap(at) == ", ");
    !tokens.is_empty()
        && (words == 1 || (!is_prose && words <= if has_figure || is_name { 3 } else { 2 }))
}

/// The JSON that a reply consists of, or that its only JSON fence holds.
pub fn json_in(reply: &str) -> Option<Value> {
    let reply = reply.trim_start_matches('\u{feff}').trim();
    if let Ok(value) = serde_json::from_str(reply) {
        return Some(value);
    }
    // Parsing finds where a block ends, since a string in it may hold backticks.
    let mut found = None;
    let mut rest = reply;
    while let Some((_, opened)) = rest.split_once("```") {
        let opened = opened.trim_start_matches('`');
        let body = opened
            .split_at_checked(4)
            .filter(|(label, _)| label.eq_ignore_ascii_case("json"));
        let body = body.map_or(opened, |(_, body)| body);
        let mut values = serde_json::Deserializer::from_str(body).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        let after = &body[value.as_ref().map_or(0, |_| values.byte_offset())..];
        let (stray, closed) = after.split_once("```")?;
        if value.is_some() && stray.trim().is_empty() {
            if found.is_some() {
                return None;
            }
            found = value;
        }
        rest = closed.trim_start_matches('`');
    }
    found
}
