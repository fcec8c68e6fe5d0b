//! The few private values that can be made of safe parts, and so are found by their shape as a whole.

use std::sync::LazyLock;

use regex::Regex;

use super::checksums::is_iban;
use super::kind::{Finding, PrivateKind};
use super::wordforms::{digit_count, looks_random};

/// One shape of private value.
struct Pattern {
    kind: PrivateKind,
    /// Where it has a group, that is the value. `\L` is a letter or a digit of an e-mail address.
    source: &'static str,
    /// How much of a match is a value. `None` is no value.
    accept: fn(&str) -> Option<usize>,
}

const fn whole(kind: PrivateKind, source: &'static str) -> Pattern {
    Pattern {
        kind,
        source,
        accept: |found| Some(found.len()),
    }
}

/// Ranges are used, since whole Unicode classes make a search many times slower.
const LETTER: &str = r"0-9A-Za-z\u{c0}-\u{4ff}";

const PATTERNS: &[Pattern] = &[
    whole(
        PrivateKind::Email,
        r"(?:[\L][\L._%+'-]*|[\u{4e00}-\u{9fff}]{1,12})@(?:[\L][\L.-]*\.[\L--0-9]{2,}|[\u{4e00}-\u{9fff}]+\.[\u{4e00}-\u{9fff}a-z]{2,3})",
    ),
    whole(
        PrivateKind::Email,
        r"(?i-u)[\w.+-]+(?: dot \w+)*(?:(?: ?[\[(]at[\])] ?| @ )[\w-]+(?:(?: ?[\[(]dot[\])] ?| dot |\.)[a-z]+)+| at [\w-]+(?: dot [a-z]+)+)",
    ),
    whole(
        PrivateKind::Secret,
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|$)",
    ),
    whole(PrivateKind::Secret, r"://[^ \t\r\n/:@]*:([^ \t\r\n/]+)@"),
    Pattern {
        kind: PrivateKind::Secret,
        source: r"(?-u)(?:[Bb]earer|BEARER|Basic) +([\w.~+/-]{12,}=*)",
        accept: |found| (looks_random(found) || found.len() >= 16).then_some(found.len()),
    },
    // A handle on a social network.
    whole(PrivateKind::Identifier, r"(?-u)(?:^|[ (])@(\w[\w.]+\w)"),
    // A user name or a password of one or two words and a number.
    whole(
        PrivateKind::Identifier,
        r"(?-u)(?:^| )([a-z]{3,}-[a-z]{3,}-\d{2,4}|[a-z]{3,}\.[a-z]{3,}\.\d{2,4}|[a-z]{6,}_\d{2,4})(?:[ ,]|\.?$|\. )",
    ),
    // A UUID, and the address of a network card or of IPv6.
    whole(
        PrivateKind::Identifier,
        r"(?i-u)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{2,4}(?:::?[0-9a-f]{1,4}){4,7}|[0-9a-f]{4}(?::[0-9a-f]{1,4})*::[0-9a-f:]+)\b",
    ),
    Pattern {
        kind: PrivateKind::Secret,
        source: r"(?-u)[\w+/-]{24,}",
        accept: generated_key,
    },
    Pattern {
        kind: PrivateKind::Account,
        source: r"(?i-u)\b[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}",
        accept: iban,
    },
    // A foreign name in Japanese, whose parts may each be a word.
    whole(
        PrivateKind::Name,
        r"[\u{30a1}-\u{30fa}\u{30fc}]{2,}(?:\u{30fb}[\u{30a1}-\u{30fa}\u{30fc}]+)+",
    ),
    // A Chinese or Japanese address, from its district or street to its number.
    whole(
        PrivateKind::Address,
        r"[\u{4e00}-\u{9fff}]{1,3}[区區市町村路街巷弄][\u{4e00}-\u{9fff}]{0,8}[0-9]+(?:(?:[号號番]|丁目)[0-9-]*|(?:-[0-9]+)+)|[0-9]+(?:[栋幢室]|单元|号楼)",
    ),
];

/// A search for any of the patterns, which most texts fail, and one for each.
static COMPILED: LazyLock<(Regex, Vec<Regex>)> = LazyLock::new(|| {
    let compile = |source: &str| Regex::new(source).expect("a built-in pattern is valid");
    let grouped = |pattern: &Pattern| format!("(?:{})", pattern.source.replace(r"\L", LETTER));
    let sources: Vec<String> = PATTERNS.iter().map(grouped).collect();
    let each = sources.iter().map(|source| compile(source)).collect();
    (compile(&sources.join("|")), each)
});

pub(super) fn find(text: &str, found: &mut Vec<Finding>) {
    let (any, each) = &*COMPILED;
    if text.len() < 6 || !any.is_match(text) {
        return;
    }
    for (pattern, regex) in PATTERNS.iter().zip(each) {
        for whole in regex.find_iter(text) {
            // Groups are slow to find, so they are sought only where there are any.
            let groups = (regex.captures_len() > 1).then(|| regex.captures_at(text, whole.start()));
            let value = groups
                .flatten()
                .and_then(|groups| groups.get(1))
                .unwrap_or(whole);
            if let Some(length) = (pattern.accept)(value.as_str()) {
                found.push((value.start()..value.start() + length, pattern.kind));
            }
        }
    }
}

/// Random text changes between capitals, small letters and digits far more often than a path or a name does.
fn generated_key(found: &str) -> Option<usize> {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let pairs = found.as_bytes().windows(2);
    let changes = pairs
        .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        .filter(|pair| class(&pair[0]) != class(&pair[1]))
        .count();
    (changes * 5 >= found.len() * 2).then_some(found.len())
}

/// Accepts the longest run of whole groups that passes an IBAN's check.
fn iban(found: &str) -> Option<usize> {
    let ends = found
        .match_indices([' ', '-'])
        .map(|(at, _)| at)
        .chain([found.len()]);
    ends.rev()
        .find(|end| digit_count(&found[..*end]) >= 8 && is_iban(&found[..*end]))
}
