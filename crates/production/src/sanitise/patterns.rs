//! Values that give themselves away by their shape, or by the words before them.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::checksums::{is_iban, is_luhn};
use super::dates;
use super::kind::{Finding, PrivateKind};
use super::wordforms::{PARTICLES, digit_count, looks_random};

/// How much of a match is a value, given the text before it. `None` is no value.
type Accept = fn(before: &str, found: &str) -> Option<usize>;

const LETTER: &str = r"\p{Latin}\p{Cyrillic}\p{Greek}0-9";

/// Where a pattern has a group, that is the value. `\L` is a letter or digit of an address, `\P` a name's particle.
const PATTERNS: &[(PrivateKind, &str, Accept)] = &[
    (
        PrivateKind::Email,
        r"[\L][\L._%+'-]*@[\L][\L.-]*\.[\L--0-9]{2,}",
        whole_match,
    ),
    (
        PrivateKind::Email,
        r"(?i)[\w.+-]+(?: ?[\[(]at[\])] ?| @ )[\w-]+(?:(?: ?[\[(]dot[\])] ?| dot |\.)[a-z]+)+",
        whole_match,
    ),
    (
        PrivateKind::Email,
        r"(?i)[\w.+-]+ at [\w-]+(?: dot [a-z]+)+",
        whole_match,
    ),
    (
        PrivateKind::Email,
        r"[\p{Han}\w.]{1,12}@[\p{Han}\w-]{1,30}(?:\.[\p{Han}a-z]{2,3})+",
        han_email,
    ),
    (
        PrivateKind::Secret,
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|$)",
        whole_match,
    ),
    (
        PrivateKind::Secret,
        r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        whole_match,
    ),
    (
        PrivateKind::Secret,
        r"\b(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|whsec|gsk|xai|shpat)[_-][\w-]{16,}",
        random,
    ),
    (
        PrivateKind::Secret,
        r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}",
        whole_match,
    ),
    (
        PrivateKind::Secret,
        r"(?i)\b(?:bearer|basic) +([\w.~+/-]{12,}=*)",
        random,
    ),
    (PrivateKind::Secret, r"://[^\s/:@]*:([^\s/]+)@", whole_match),
    (PrivateKind::Secret, r"[0-9a-fA-F]{32,}", whole_match),
    (PrivateKind::Secret, r"[\w+/-]{32,}", generated_key),
    (
        PrivateKind::Account,
        r"(?i)\b[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}",
        iban,
    ),
    (
        PrivateKind::Card,
        r"\d{4}(?:[\s._-]{1,3}\d{4}){2,7}|3\d{3}[ .-]\d{6}[ .-]\d{4,5}",
        card,
    ),
    (PrivateKind::Card, r"[2-6](?:[ -]?\d){12,18}", checked_card),
    (
        PrivateKind::NationalId,
        r"\d{3}[ .-]\d\d[ .-]\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|\d{17}[xX]|\b\d{8}-?[A-Z]\b",
        not_in_number,
    ),
    (
        PrivateKind::NationalId,
        r"(?i)\b(?:[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]|[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z])\b|(?-i)\b[A-Z]{5}\d{4}[A-Z]\b",
        whole_match,
    ),
    (
        PrivateKind::Phone,
        r"\+ ?\(?[1-9](?:[ ()./-]{0,2}\d){7,14}",
        whole_match,
    ),
    (
        PrivateKind::Phone,
        r"(?:\b1[ .-]?)?(?:\(\d{3}\) ?-?|\d{3} ?[ ./-] ?)\d{3} ?[ .-]? ?\d{4}",
        not_in_number,
    ),
    (
        PrivateKind::Phone,
        r"\(?0\d{1,4}\)?(?:[ ./-]{1,3}\d{1,8}){1,5}",
        national_phone,
    ),
    (
        PrivateKind::Phone,
        r"[6-9]\d{4}[ -]\d{5}|1[3-9]\d[ -]\d{4}[ -]\d{4}|\d{3}[ -]\d{3}[ -]\d{3,4}|[6-9]\d\d(?: \d\d){3}|\(\d\d\) ?\d{4,5}-\d{4}",
        not_in_number,
    ),
    (
        PrivateKind::Phone,
        r"(?i)\b(?:(?:tele|cell)?phone|mobile|cell|tel|fax|whatsapp|call|(?:call|text|reach) me|my number)\N",
        labelled,
    ),
    (
        PrivateKind::Account,
        r"(?i)\b(?:account|acct|a/c|routing|sort code|iban|card)\N",
        labelled,
    ),
    (
        PrivateKind::NationalId,
        r"(?i)\b(?:passport|ssn|social security|licen[sc]e|(?:national|tax) id|insurance)\N",
        labelled,
    ),
    (PrivateKind::Number, r"\d{9,}", long_number),
    (
        PrivateKind::BirthDate,
        r"(?i)\b(?:date of birth|birth ?date|birthday|dob|I was born)(?: is| on)? (?:the )?([\w ,./'-]{6,30})",
        date,
    ),
    (
        PrivateKind::Name,
        r"\b(?:I am|I'm|[Tt]his is) (\p{Lu}\p{Ll}+ (?:(?:\P) ){0,2}\p{Lu}\p{Ll}[\p{L}'-]*)",
        whole_match,
    ),
];

/// What `\N` stands for: the rest of a label, and the number after it.
const NUMBER: &str = r"(?: ?(?:number|num|no|nr|id|is|was|at|on|[#:.*]))* ?([a-z]{0,5}-?\(?\d(?:[ ).-]{0,2}\d){4,30}[a-z0-9]*)";

static COMPILED: LazyLock<(RegexSet, Vec<Regex>)> = LazyLock::new(|| {
    // ASCII classes keep the search in the fast engine, and let a number touch Chinese text.
    let source = |(_, pattern, _): &(PrivateKind, &str, Accept)| {
        let pattern = pattern
            .replace(r"\N", NUMBER)
            .replace(r"\L", LETTER)
            .replace(r"\P", &PARTICLES.replace(' ', "|"));
        pattern
            .replace(r"\b", r"(?-u:\b)")
            .replace(r"\d", "[0-9]")
            .replace(r"\w", "0-9A-Za-z_")
    };
    let sources: Vec<String> = PATTERNS.iter().map(source).collect();
    let each = sources
        .iter()
        .map(|source| Regex::new(source).expect("a built-in pattern is valid"));
    (
        RegexSet::new(&sources).expect("the built-in patterns are valid"),
        each.collect(),
    )
});

pub(super) fn find(text: &str, found: &mut Vec<Finding>) {
    // Most texts are keys and small values, which no pattern can match.
    if text.len() < 6
        || text.len() < 19
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    {
        return;
    }
    let (set, each) = &*COMPILED;
    for index in set.matches(text) {
        let (kind, _, accept) = PATTERNS[index];
        let mut from = 0;
        while let Some(groups) = each[index].captures_at(text, from) {
            let value = groups.get(1).unwrap_or(groups.get_match());
            let splits_number =
                |end: usize| text[..end].ends_with(is_digit) && text[end..].starts_with(is_digit);
            let end =
                accept(&text[..value.start()], value.as_str()).map(|length| value.start() + length);
            let end = end.filter(|end| !splits_number(*end));
            if let Some(end) = end {
                found.push((value.start()..end, kind));
                from = end;
                continue;
            }
            // A value may start inside what was refused, though not inside its first word.
            let first_word = value
                .as_str()
                .find(|c: char| !c.is_ascii_alphanumeric() && kind != PrivateKind::Secret);
            from = match first_word {
                Some(length) => text.ceil_char_boundary(value.start() + length + 1),
                None => value.end(),
            };
        }
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Accepts an address whose name ends in a character that the Latin pattern does not cover.
fn han_email(_: &str, found: &str) -> Option<usize> {
    let (name, _) = found.split_once('@')?;
    name.ends_with(|c: char| !c.is_ascii())
        .then_some(found.len())
}

fn generated_key(_: &str, found: &str) -> Option<usize> {
    is_generated(found).then_some(found.len())
}

/// Accepts digits in any grouping if they pass a card's check and do not start as a year does.
fn checked_card(before: &str, found: &str) -> Option<usize> {
    if !is_luhn(found) || found.starts_with("20") {
        return None;
    }
    not_in_figure(before, found)
}

fn whole_match(_: &str, found: &str) -> Option<usize> {
    Some(found.len())
}

/// Accepts a match that is not the tail of a longer number.
fn not_in_number(before: &str, found: &str) -> Option<usize> {
    (!before.ends_with(is_digit)).then_some(found.len())
}

/// Accepts a match that is not the tail of a number, a date, a time or a decimal.
fn not_in_figure(before: &str, found: &str) -> Option<usize> {
    not_in_number(
        before.strip_suffix(['.', ':', '-']).unwrap_or(before),
        found,
    )
}

fn random(_: &str, found: &str) -> Option<usize> {
    let is_long = found.split(['-', '_']).any(|word| word.len() >= 16);
    (looks_random(found) || is_long).then_some(found.len())
}

fn date(_: &str, found: &str) -> Option<usize> {
    dates::within(found)
        .first()
        .filter(|date| date.range.start == 0)
        .map(|date| date.range.end)
}

/// Random text changes between capitals, small letters and digits far more often than a path or a name does.
fn is_generated(text: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let pairs = text
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    let changes = pairs
        .filter(|pair| class(&pair[0]) != class(&pair[1]))
        .count();
    let is_uuid = text.bytes().filter(|byte| *byte == b'-').count() >= 4
        && text.rsplit('-').next().is_some_and(|last| last.len() == 12);
    !is_uuid && changes * 5 >= text.len() * 2
}

/// Accepts the longest run of whole groups that passes an IBAN's check.
fn iban(_: &str, found: &str) -> Option<usize> {
    let ends = found
        .match_indices([' ', '-'])
        .map(|(at, _)| at)
        .chain([found.len()]);
    ends.rev()
        .find(|end| digit_count(&found[..*end]) >= 8 && is_iban(&found[..*end]))
}

fn card(before: &str, found: &str) -> Option<usize> {
    let mut groups = found
        .split(|c| !is_digit(c))
        .filter(|group| !group.is_empty());
    let are_years = groups.all(|group| group.starts_with("19") || group.starts_with("20"));
    // A UUID has groups of four too.
    (!are_years
        && !before.ends_with(is_digit)
        && (digit_count(found) > 12 || !before.ends_with('-')))
    .then_some(found.len())
}

fn is_date(text: &str) -> bool {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:[0-9]{2}[./-][0-9]{1,2}[./-](?:19|20)[0-9]{2}(?:$|[^0-9])|(?:19|20)[0-9]{2}-[0-9]{2}-[0-9]{2})").expect("it is valid")
    });
    DATE.is_match(text)
}

fn national_phone(before: &str, found: &str) -> Option<usize> {
    if digit_count(found) < 9 || is_date(found) || before.ends_with(['+', ',']) {
        return None;
    }
    not_in_figure(before, found)
}

/// Accepts the number after a label such as "account", unless it is a date or an amount.
fn labelled(_: &str, found: &str) -> Option<usize> {
    let is_amount = found
        .rsplit_once('.')
        .is_some_and(|(whole, cents)| cents.len() == 2 && whole.chars().all(is_digit));
    (!is_date(found) && !is_amount).then_some(found.len())
}

/// Any long number may be a phone or an account, unless it is a time since 1970 or the tail of a decimal.
fn long_number(before: &str, found: &str) -> Option<usize> {
    let is_time = [10, 13, 16, 19].contains(&found.len()) && ("15".."20").contains(&&found[..2]);
    let is_fraction = before
        .strip_suffix('.')
        .is_some_and(|whole| whole.ends_with(is_digit));
    let is_round = found.trim_end_matches('0').len() <= 2;
    (!is_time && !is_fraction && !is_round && !ends_uuid(before)).then_some(found.len())
}

/// Whether what follows `before` is in the last group of a UUID.
fn ends_uuid(before: &str) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(36))..];
    near.rsplit('-')
        .skip(1)
        .take(3)
        .filter(|group| group.len() == 4 && group.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .count()
        == 3
        && near.contains(|c: char| c.is_ascii_alphabetic())
}
