//! The second pass over tokens: numbers in words, and the words that give a number its unit.

use super::currencies::{currency, is_currency_code};
use super::normalize::is_among;
use super::numerals::scaled;
use super::ordinals::spelled_ordinal;
use super::token::TokenKind;
use super::tokenized::Tokenized;

const HOUR: u32 = 3600;
const NOON: u32 = 12 * HOUR;

/// Words that make a pronoun of a "one" after them.
const BEFORE_PRONOUN: &str = "no this that which the any each every another other some new old last latest first \
    second next right wrong same different either neither";
/// Words that make a pronoun of a "one" before them.
const AFTER_PRONOUN: &str =
    "of moment another who that which can could should would might must you i we";

/// Joins the words of each spelled number into one token, and gives numbers and times their units.
pub(super) fn read_quantities(text: &mut Tokenized) {
    let mut merged = Vec::with_capacity(text.tokens.len());
    let mut at = 0;
    while at < text.tokens.len() {
        let mut token = text.tokens[at];
        if is_among(text.word(at), "twenty thirty")
            && spelled_ordinal(text.next_word(at)).is_some_and(|units| units < 10)
            && !is_among(text.previous_word(at), "a")
        {
            at += 1;
            token.kind = TokenKind::Ordinal;
            token.end = text.tokens[at].end;
        } else if let Some((seconds, last)) = named_time(text, at) {
            token.kind = TokenKind::Time(seconds);
            token.unit = Some(if seconds < NOON { 'a' } else { 'p' });
            token.end = text.tokens[last].end;
            at = last;
        } else if let Some((value, last)) = spelled_number(text, at) {
            token.kind = TokenKind::Number(value);
            token.end = text.tokens[last].end;
            at = last;
        }
        merged.push(token);
        at += 1;
    }
    text.tokens = merged;
    for at in 0..text.tokens.len() {
        take_unit(text, at);
    }
    // In "20-30%" the unit covers both ends.
    for at in 1..text.tokens.len() {
        if text.tokens[at].unit == Some('%') && text.gap(at) == "-" {
            text.tokens[at - 1].unit.get_or_insert('%');
        }
        share_half_of_day(text, at);
    }
}

/// The seconds and the last token of "noon", "12 noon" or "midnight".
fn named_time(text: &Tokenized, first: usize) -> Option<(u32, usize)> {
    let is_twelve =
        is_among(text.word(first), "12 12:00 twelve") && !text.next_word(first).is_empty();
    let last = first + usize::from(is_twelve);
    let name = text.word(last);
    if is_among(name, "noon midday") {
        Some((NOON, last))
    } else if name.eq_ignore_ascii_case("midnight") && !is_among(text.next_word(last), "blue black")
    {
        Some((0, last))
    } else {
        None
    }
}

/// In "2:30-3:00 PM" and "from 11 to 1 PM" the end of a span tells when it starts.
fn share_half_of_day(text: &mut Tokenized, at: usize) {
    let (TokenKind::Time(end), Some(_)) = (text.tokens[at].kind, text.tokens[at].unit) else {
        return;
    };
    let has_dash = matches!(text.gap(at), "-" | " - " | "—" | " — ");
    let has_word = at > 1
        && is_among(text.previous_word(at), "to until till and or")
        && text.gap(at - 1) == " ";
    let first = at - 1 - usize::from(has_word);
    let is_span = match text.tokens[first].kind {
        TokenKind::Time(_) => has_dash || has_word,
        _ => {
            text.gap(at) == "-"
                || (has_word && is_among(text.previous_word(first), "from between at"))
        }
    };
    let start = clock_reading(text, first).filter(|start| (HOUR..NOON + HOUR).contains(start));
    if is_span
        && !text.word(first).starts_with('0')
        && text.tokens[first].unit.is_none()
        && let Some(start) = start
    {
        let in_same_half = start % NOON + end / NOON * NOON;
        let wraps = in_same_half > end && !text.previous_word(at).eq_ignore_ascii_case("or");
        let start = if wraps {
            (in_same_half + NOON) % (2 * NOON)
        } else {
            in_same_half
        };
        text.tokens[first].kind = TokenKind::Time(start);
        text.tokens[first].unit = Some(if start < NOON { 'a' } else { 'p' });
    }
}

/// The seconds that "2:30", "2.30" or "2" would stand for before "PM".
fn clock_reading(text: &Tokenized, at: usize) -> Option<u32> {
    match text.tokens[at].kind {
        TokenKind::Time(seconds) => Some(seconds),
        TokenKind::Number(value) if (1.0..13.0).contains(&value) => {
            let minutes = match text.word(at).split_once('.') {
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
fn spelled_number(text: &Tokenized, first: usize) -> Option<(f64, usize)> {
    let word = text.word(first);
    let mut group = match text.tokens[first].kind {
        TokenKind::Number(value) => word_scale(text.next_word(first)).map(|_| value)?,
        TokenKind::Word if word.eq_ignore_ascii_case("a") => {
            word_scale(text.next_word(first)).map(|_| 1.0)?
        }
        TokenKind::Word => word_value(word)?,
        _ => return None,
    };
    let mut total = 0.0;
    let mut last = first;
    // A further word must be below `room`, so that "one two" stays two numbers.
    let room_after = |value: f64| if value >= 20.0 { 10.0 } else { 0.0 };
    let mut room = room_after(group);
    loop {
        let has_and = room == 100.0 && text.next_word(last).eq_ignore_ascii_case("and");
        let before = last + usize::from(has_and);
        let next = text.next_word(before);
        if group != 0.0
            && let Some(scale) = word_scale(next)
        {
            group = scaled(group, scale);
            if scale > 100.0 {
                total += group;
                group = 0.0;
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
    (last > first || !is_pronoun(text, first)).then_some((total + group, last))
}

/// "The one you chose", "no one" and "a one-way ticket" count nothing.
fn is_pronoun(text: &Tokenized, at: usize) -> bool {
    let next = text.next_word(at);
    let after_adjective =
        at > 1 && is_among(text.previous_word(at - 1), "a an the") && next.is_empty();
    text.word(at).eq_ignore_ascii_case("one")
        && (is_among(text.previous_word(at), BEFORE_PRONOUN)
            || (after_adjective && !is_among(text.previous_word(at), "is was"))
            || is_among(next, AFTER_PRONOUN)
            || is_among(next, "way time off"))
}

/// Whether a currency's code belongs to the number after it, as in "in 2026 KES 500".
fn starts_amount(text: &Tokenized, at: usize) -> bool {
    is_currency_code(text.word(at)) && text.next_word(at).starts_with(|c: char| c.is_ascii_digit())
}

/// Gives a number the unit that a word beside it names. "am" and "pm" also make it a time.
fn take_unit(text: &mut Tokenized, at: usize) {
    if !matches!(
        text.tokens[at].kind,
        TokenKind::Time(_) | TokenKind::Number(_)
    ) {
        return;
    }
    let seconds = clock_reading(text, at);
    let (previous, next) = (text.previous_word(at), text.next_word(at));
    let dotted = is_among(next, "a p") && text.word(at + 2).eq_ignore_ascii_case("m");
    let (unit, words) = if (dotted || is_among(next, "am pm"))
        && let Some(seconds) = seconds
    {
        let afternoon = next.starts_with(['p', 'P']);
        text.tokens[at].kind = TokenKind::Time(seconds % NOON + if afternoon { NOON } else { 0 });
        (
            if afternoon { 'p' } else { 'a' },
            at + 1..at + 2 + usize::from(dotted),
        )
    } else if matches!(text.tokens[at].kind, TokenKind::Time(_)) {
        return;
    } else if is_among(next, "percent pct") {
        ('%', at + 1..at + 2)
    } else if next.eq_ignore_ascii_case("per")
        && text.next_word(at + 1).eq_ignore_ascii_case("cent")
    {
        ('%', at + 1..at + 3)
    } else if is_currency_code(previous) && text.tokens[at - 1].kind == TokenKind::Word {
        text.tokens[at].currency = currency(previous);
        ('¤', at - 1..at)
    } else if let Some(name) = currency(next)
        && !starts_amount(text, at + 1)
    {
        text.tokens[at].currency = Some(name);
        ('¤', at + 1..at + 2)
    } else {
        return;
    };
    text.tokens[at].unit.get_or_insert(unit);
    for word in &mut text.tokens[words] {
        word.kind = TokenKind::Unit;
    }
}
