//! Checks each value in a reply against the sources, allowing for what can be worked out from them.

use std::collections::{BTreeSet, HashSet};

use super::sources::{CODE_LENGTHS, Millionths, Sources, millionths};
use crate::dates::{Date, Day, dates};
use crate::normalize::is_among;
use crate::passage::Passage;
use crate::token::{Token, TokenKind};

/// Among more values than this nearly any amount is a difference of some two, so that only the values
/// that the reply itself states are subtracted.
const MOST_OPERANDS: usize = 32;

/// Words after which a small number only labels something, as in "option 2".
const LABELS: &str =
    "option step item point part choice leg segment flight passenger page section note";
/// Words after which capital letters are a code, as in "booking IFOYYZ".
const BEFORE_CODE: &str = "id code reference reservation confirmation booking number";

/// The ids, dates and amounts that come from no source: once each, in order, as written.
pub fn ungrounded(reply: &str, sources: &[&Sources]) -> Vec<String> {
    let reply = Passage::new(reply);
    let dates = dates(&reply);
    let check = GroundingCheck::new(&reply, &dates, sources);
    let mut in_date = vec![false; reply.tokens.len()];
    let mut found = Vec::new();
    for date in &dates {
        in_date[date.tokens.clone()].fill(true);
        if !date.readings.iter().any(|&day| check.allows_day(day)) {
            let written = reply.span(date.tokens.clone());
            found.push((
                date.tokens.start,
                written
                    .strip_suffix('T')
                    .filter(|date| date.len() == 10)
                    .unwrap_or(written),
            ));
        }
    }
    let others = (0..reply.tokens.len()).filter(|&at| !in_date[at] && !check.allows(at));
    found.extend(others.map(|at| (at, reply.word(at))));
    found.sort_unstable();
    let mut seen = HashSet::new();
    found
        .into_iter()
        .filter(|(_, text)| seen.insert(*text))
        .map(|(_, text)| text.to_owned())
        .collect()
}

/// One reply with its sources, which can be asked whether a value in the reply has a source.
struct GroundingCheck<'a> {
    reply: &'a Passage,
    sources: &'a [&'a Sources],
    /// The values that may be subtracted from each other, by kind.
    amounts: BTreeSet<Millionths>,
    counts: BTreeSet<Millionths>,
    days: BTreeSet<Millionths>,
}

impl<'a> GroundingCheck<'a> {
    fn new(reply: &'a Passage, dates: &[Date], sources: &'a [&'a Sources]) -> GroundingCheck<'a> {
        let stated: Vec<Millionths> = reply.tokens.iter().filter_map(token_millionths).collect();
        let stated_in = |set: fn(&Sources) -> &BTreeSet<Millionths>| {
            stated
                .iter()
                .copied()
                .filter(move |value| sources.iter().any(|source| set(source).contains(value)))
        };
        let day_size = |day: &Day| day.number().map(|number| millionths(number.into()));
        let stated_days = dates
            .iter()
            .flat_map(|date| &date.readings)
            .filter_map(day_size);
        let each = || sources.iter();
        GroundingCheck {
            reply,
            sources,
            amounts: operands(
                each().flat_map(|source| &source.operands).copied(),
                stated_in(|source| &source.numbers),
            ),
            counts: operands(
                each().flat_map(|source| &source.counts).copied(),
                stated_in(|source| &source.counts),
            ),
            days: operands(
                each().flat_map(|source| &source.days).filter_map(day_size),
                stated_days,
            ),
        }
    }

    fn any(&self, holds: impl Fn(&Sources) -> bool) -> bool {
        self.sources.iter().any(|source| holds(source))
    }

    fn has_id(&self, id: &str) -> bool {
        let id = id.to_lowercase();
        self.any(|source| source.ids.contains(&id))
    }

    /// Whether a source gives this day, or one that a span such as "30 days" moves to it.
    fn allows_day(&self, day: Day) -> bool {
        let shifts = self
            .sources
            .iter()
            .flat_map(|source| &source.shifts)
            .take(MOST_OPERANDS);
        let mut origins = shifts
            .flat_map(|&days| [day.plus(days), day.plus(-days)])
            .flatten();
        self.has_day(day) || origins.any(|origin| self.has_day(origin))
    }

    /// The user may give the day and the clock the year.
    fn has_day(&self, day: Day) -> bool {
        self.any(|source| source.days.contains(&day))
            || (self.any(|source| source.yearless_days.contains(&Day { year: None, ..day }))
                && day.year.is_some_and(|year| self.has_id(&year.to_string())))
    }

    /// Whether a token that is no part of a date has a source, or needs none.
    fn allows(&self, at: usize) -> bool {
        let word = self.reply.word(at);
        match self.reply.tokens[at].kind {
            TokenKind::Number(value) => {
                self.is_figure_of_speech(at, value) || self.has_number(at, value)
            }
            TokenKind::Id => self.allows_id(word),
            TokenKind::Word => !self.is_code(at) || self.has_id(word),
            TokenKind::Ordinal | TokenKind::Time(_) | TokenKind::Unit => true,
        }
    }

    fn allows_id(&self, id: &str) -> bool {
        let is_term = is_among(
            id,
            "q1 q2 q3 q4 h1 h2 2fa b2b b2c co2 covid-19 utf-8 1-on-1",
        ) || id
            .split_once('-')
            .is_some_and(|(word, _)| is_among(word, "mid early late pre post top under over"));
        let unmasked = id.trim_start_matches(['x', 'X', '-']);
        // "INV-1-related"
        let stem = id
            .rsplit_once('-')
            .filter(|(_, word)| word.len() > 3 && word.chars().all(char::is_lowercase));
        is_term
            || self.has_id(id)
            || stem.is_some_and(|(stem, _)| self.has_id(stem))
            || (id.len() > unmasked.len() + 1 && self.has_id(unmasked))
            || unmasked.parse().is_ok_and(|value| {
                id.starts_with(['x', 'X'])
                    && self.any(|source| source.numbers.contains(&millionths(value)))
            })
    }

    /// Capitals alone are an id only when introduced as one: "your booking code is IFOYYZ".
    fn is_code(&self, at: usize) -> bool {
        let word = self.reply.word(at);
        let before = |back: usize| at.checked_sub(back).map_or("", |at| self.reply.word(at));
        CODE_LENGTHS.contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_uppercase())
            && !word.ends_with("ED")
            && !word.ends_with("ING")
            && is_among(
                if before(1) == "is" {
                    before(2)
                } else {
                    before(1)
                },
                BEFORE_CODE,
            )
    }

    /// Numbers that claim nothing about the world: "0", "two options", "Step 2", "[3]", "3 attempts".
    fn is_figure_of_speech(&self, at: usize, value: f64) -> bool {
        let (reply, token) = (self.reply, self.reply.tokens[at]);
        let is_spelled = reply.word(at).starts_with(char::is_alphabetic);
        let is_label = is_among(reply.previous_word(at), LABELS)
            || (reply.text[..token.start].ends_with(['[', '('])
                && reply.text[token.end..].starts_with([']', ')']));
        let is_idiom = [at, at.saturating_sub(1)]
            .iter()
            .any(|&at| reply.text[reply.tokens[at].start..].starts_with("24/7"))
            || (value == 4.0 && reply.next_word(at) == "digits");
        let counts_attempts = is_among(reply.next_word(at), "attempts tries retries")
            || is_among(reply.previous_word(at), "tried retried");
        value == 0.0
            || (token.unit.is_none()
                && (value == 1.0
                    || is_idiom
                    || (value <= 10.0 && (is_spelled || is_label || counts_attempts))))
    }

    /// Whether a number is given, or is a rounding, a difference, a count or a sum of what is given.
    fn has_number(&self, at: usize, value: f64) -> bool {
        let (token, word, wanted) = (
            self.reply.tokens[at],
            self.reply.word(at),
            millionths(value),
        );
        let slack = rounding(word, value).max(self.hedge(at, value));
        let is_given = |wanted: Millionths, slack: Millionths| {
            self.any(|source| {
                source
                    .numbers
                    .range(wanted - slack..=wanted + slack)
                    .next()
                    .is_some()
            })
        };
        let is_counted = || {
            self.any(|source| source.counts.contains(&wanted))
                || is_difference(&self.counts, wanted)
                || (is_among(self.reply.next_word(at), "day days night nights")
                    && is_difference(&self.days, wanted))
        };
        is_given(wanted, slack)
            || is_difference(&self.amounts, wanted)
            || (token.unit == Some('%') && is_given(wanted / 100, slack / 100))
            || (token.unit.is_none() && (self.has_id(word) || is_counted()))
            || self.is_subtotal(at, wanted)
    }

    /// How far a source may be from "about 46" or "roughly 1,200": half the last place, and at most 5%.
    fn hedge(&self, at: usize, value: f64) -> Millionths {
        let is_hedged = is_among(
            self.reply.previous_word(at),
            "about around roughly approximately nearly almost",
        ) || self.reply.text[..self.reply.tokens[at].start].ends_with(['~', '≈']);
        if !is_hedged || value.fract() != 0.0 {
            return 0;
        }
        let places = (0..12)
            .map(|zeros| 10f64.powi(zeros))
            .take_while(|place| value % place == 0.0);
        millionths(
            (places.last().unwrap_or(1.0) / 2.0)
                .min(value.abs() / 20.0)
                .max(0.5),
        )
    }

    /// Whether a number adds up the last few before it that come from one field of one result.
    fn is_subtotal(&self, at: usize, wanted: Millionths) -> bool {
        const LOOK_BACK: usize = 200;
        let unit = self.reply.tokens[at].unit;
        let before = self.reply.tokens[at.saturating_sub(LOOK_BACK)..at]
            .iter()
            .rev();
        let terms: Vec<Millionths> = before
            .filter(|token| token.unit == unit)
            .filter_map(token_millionths)
            .collect();
        self.any(|source| {
            for &term in terms.iter().take(3) {
                let columns = source.columns.range((term, 0)..=(term, u64::MAX));
                for &(_, column) in columns.take(MOST_OPERANDS) {
                    if column_adds_up(source, column, &terms, wanted) {
                        return true;
                    }
                }
            }
            false
        })
    }
}

/// Whether the first few of the `terms` that are in a column add up to `wanted`.
fn column_adds_up(source: &Sources, column: u64, terms: &[Millionths], wanted: Millionths) -> bool {
    let mut sum = 0;
    for &term in terms {
        if source.columns.contains(&(term, column)) {
            sum += term;
            if sum == wanted {
                return true;
            }
        }
    }
    false
}

fn token_millionths(token: &Token) -> Option<Millionths> {
    if let TokenKind::Number(value) = token.kind {
        Some(millionths(value))
    } else {
        None
    }
}

/// How far a source may be from a number that is rounded as written: "33.33", "1.2k".
fn rounding(written: &str, value: f64) -> Millionths {
    let digits: String = written.chars().filter(char::is_ascii_digit).collect();
    match digits.parse::<f64>() {
        Ok(steps) if written.contains('.') && steps > 0.0 => millionths(value / steps / 2.0),
        _ => 0,
    }
}

/// The values that may be subtracted: those `given` if they are few, and those that the reply states.
fn operands(
    given: impl Iterator<Item = Millionths>,
    stated: impl Iterator<Item = Millionths>,
) -> BTreeSet<Millionths> {
    let mut values = BTreeSet::new();
    for value in given {
        values.insert(value);
        if values.len() > MOST_OPERANDS {
            values.clear();
            break;
        }
    }
    values.extend(stated.take(4 * MOST_OPERANDS));
    values
}

fn is_difference(values: &BTreeSet<Millionths>, wanted: Millionths) -> bool {
    values
        .iter()
        .any(|value| values.contains(&(value + wanted)))
}
