//! The second pass over tokens: numbers in words, and the words that give a number its unit.

use super::normalize::is_among;
use super::numerals::scaled;
use super::passage::Passage;
use super::token::Kind;

const HOUR: u32 = 3600;
const NOON: u32 = 12 * HOUR;

const BEFORE_PRONOUN: &str = "no this that which the any each every another other some new old last latest first \
    second next right wrong same different either neither";
const AFTER_PRONOUN: &str =
    "of moment another who that which can could should would might must you i we";

pub(super) fn read_quantities(passage: &mut Passage) {
    let mut merged = Vec::with_capacity(passage.tokens.len());
    let mut at = 0;
    while at < passage.tokens.len() {
        let mut token = passage.tokens[at];
        if let Some((value, last)) = spelled_number(passage, at) {
            (token.kind, token.end, at) = (Kind::Number(value), passage.tokens[last].end, last);
        }
        merged.push(token);
        at += 1;
    }
    passage.tokens = merged;
    for at in 0..passage.tokens.len() {
        take_unit(passage, at);
    }
    // In "20-30%" the unit covers both ends.
    for at in 1..passage.tokens.len() {
        if passage.tokens[at].unit == Some('%') && passage.gap(at) == "-" {
            passage.tokens[at - 1].unit.get_or_insert('%');
        }
        share_half_of_day(passage, at);
    }
}

/// In "2:30-3:00 PM" and "from 11 to 1 PM" the end of a span tells when it starts.
fn share_half_of_day(passage: &mut Passage, at: usize) {
    let (Kind::Time(end), Some(_)) = (passage.tokens[at].kind, passage.tokens[at].unit) else {
        return;
    };
    let has_dash = matches!(passage.gap(at), "-" | " - " | "—" | " — ");
    let has_word = at > 1
        && is_among(passage.previous_word(at), "to until till and or")
        && passage.gap(at - 1) == " ";
    let first = at - 1 - usize::from(has_word);
    let is_span = match passage.tokens[first].kind {
        Kind::Time(_) => has_dash || has_word,
        _ => {
            passage.gap(at) == "-"
                || (has_word && is_among(passage.previous_word(first), "from between at"))
        }
    };
    let start = clock_reading(passage, first).filter(|start| (HOUR..NOON + HOUR).contains(start));
    if let (Some(start), true, None) = (
        start,
        is_span && !passage.word(first).starts_with('0'),
        passage.tokens[first].unit,
    ) {
        let in_same_half = start % NOON + end / NOON * NOON;
        let wraps = in_same_half > end && !passage.previous_word(at).eq_ignore_ascii_case("or");
        let start = if wraps {
            (in_same_half + NOON) % (2 * NOON)
        } else {
            in_same_half
        };
        passage.tokens[first].kind = Kind::Time(start);
        passage.tokens[first].unit = Some(if start < NOON { 'a' } else { 'p' });
    }
}

/// The seconds that "2:30", "2.30" or "2" would stand for before "PM".
fn clock_reading(passage: &Passage, at: usize) -> Option<u32> {
    match passage.tokens[at].kind {
        Kind::Time(seconds) => Some(seconds),
        Kind::Number(value) if (1.0..13.0).contains(&value) => {
            let minutes = match passage.word(at).split_once('.') {
                Some((_, minutes)) if minutes.len() == 2 => {
                    minutes.parse().ok().filter(|&minutes: &u32| minutes < 60)?
                }
                None if value.fract() == 0.0 => 0,
                _ => return None,
            };
            Some(value as u32 * HOUR + minutes * 60)
        }
        _ => None,
    }
}

fn word_value(word: &str) -> Option<f64> {
    const SMALL: [&str; 20] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] = [
        "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
    ];
    let place = |names: &[&str]| {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(word))
    };
    place(&SMALL)
        .or_else(|| place(&TENS).map(|place| 20 + 10 * place))
        .map(|value| value as f64)
}

fn word_scale(word: &str) -> Option<f64> {
    [
        ("hundred", 1e2),
        ("thousand", 1e3),
        ("million", 1e6),
        ("billion", 1e9),
        ("trillion", 1e12),
    ]
    .into_iter()
    .find_map(|(name, scale)| name.eq_ignore_ascii_case(word).then_some(scale))
}

/// The value and last token of "twenty-one", "a hundred and five" or "1.5 billion".
fn spelled_number(passage: &Passage, first: usize) -> Option<(f64, usize)> {
    let word = passage.word(first);
    let mut group = match passage.tokens[first].kind {
        Kind::Number(value) => word_scale(passage.next_word(first)).map(|_| value)?,
        Kind::Word if word.eq_ignore_ascii_case("a") => {
            word_scale(passage.next_word(first)).map(|_| 1.0)?
        }
        Kind::Word => word_value(word)?,
        _ => return None,
    };
    let (mut total, mut last) = (0.0, first);
    // A further word must be below `room`, so that "one two" stays two numbers.
    let room_after = |value: f64| if value >= 20.0 { 10.0 } else { 0.0 };
    let mut room = room_after(group);
    loop {
        let has_and = room == 100.0 && passage.next_word(last).eq_ignore_ascii_case("and");
        let before = last + usize::from(has_and);
        let next = passage.next_word(before);
        if let Some(scale) = word_scale(next).filter(|_| group != 0.0) {
            group = scaled(group, scale);
            if scale > 100.0 {
                (total, group) = (total + group, 0.0);
            }
            room = 100.0;
        } else if let Some(value) = word_value(next).filter(|&value| value < room) {
            group += value;
            room = room_after(value);
        } else {
            break;
        }
        last = before + 1;
    }
    (last > first || !is_pronoun(passage, first)).then_some((total + group, last))
}

/// "The one you chose", "no one" and "a one-way ticket" count nothing.
fn is_pronoun(passage: &Passage, at: usize) -> bool {
    let next = passage.next_word(at);
    let after_adjective =
        at > 1 && is_among(passage.previous_word(at - 1), "a an the") && next.is_empty();
    passage.word(at).eq_ignore_ascii_case("one")
        && (is_among(passage.previous_word(at), BEFORE_PRONOUN)
            || (after_adjective && !is_among(passage.previous_word(at), "is was"))
            || is_among(next, AFTER_PRONOUN)
            || is_among(next, "way time off"))
}

fn word_unit(word: &str) -> Option<char> {
    [
        ("usd dollar dollars", '$'),
        ("eur euro euros", '€'),
        ("gbp", '£'),
        ("percent", '%'),
    ]
    .into_iter()
    .find_map(|(names, unit)| is_among(word, names).then_some(unit))
}

fn take_unit(passage: &mut Passage, at: usize) {
    if !matches!(passage.tokens[at].kind, Kind::Time(_) | Kind::Number(_)) {
        return;
    }
    let seconds = clock_reading(passage, at);
    let (previous, next) = (passage.previous_word(at), passage.next_word(at));
    let dotted = is_among(next, "a p") && passage.word(at + 2).eq_ignore_ascii_case("m");
    let (unit, words) = if let Some(seconds) = seconds.filter(|_| dotted || is_among(next, "am pm"))
    {
        let afternoon = next.starts_with(['p', 'P']);
        passage.tokens[at].kind = Kind::Time(seconds % NOON + if afternoon { NOON } else { 0 });
        (
            if afternoon { 'p' } else { 'a' },
            at + 1..at + 2 + usize::from(dotted),
        )
    } else if let Some(unit) = word_unit(next) {
        (unit, at + 1..at + 2)
    } else if let Some(unit) = word_unit(previous).filter(|_| previous.len() == 3) {
        (unit, at - 1..at)
    } else {
        return;
    };
    passage.tokens[at].unit.get_or_insert(unit);
    for word in &mut passage.tokens[words] {
        word.kind = Kind::Unit;
    }
}
