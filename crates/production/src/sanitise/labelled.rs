//! Fields that are written out in a text, such as a printed Python dict, a URL or a form.

use std::ops::Range;

use callsheet_text::is_among;

use super::fields::FieldMeaning;
use super::kind::{Finding, PrivateKind};
use super::rules::Rules;
use super::wordforms::{digit_count, looks_random, name_length};

/// How many bytes before and after a mark are looked at.
const LONGEST_KEY: usize = 40;
const LONGEST_VALUE: usize = 300;

/// Finds the private values in `key: value`, `key=value` and `<key>value`.
pub(super) fn find(text: &str, rules: &Rules, found: &mut Vec<Finding>) {
    for at in memchr::memchr3_iter(b':', b'=', b'>', text.as_bytes()) {
        let mark = &text[at..=at];
        let Some(key) = key_before(text, at, mark) else {
            continue;
        };
        // In "the password is: x", the key is the subject.
        let subject = key
            .rsplit_once(' ')
            .filter(|(_, verb)| is_among(verb, "is was"))
            .map(|(subject, _)| subject);
        let field = FieldMeaning::of(&[subject.unwrap_or(key)], None, rules);
        let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST_VALUE)];
        let start = rest.len() - rest.trim_start_matches([' ', '*', '[']).len();
        let may_be_below = mark == ":" && field != FieldMeaning::Person;
        let below = if may_be_below {
            value_below(&rest[start..])
        } else {
            None
        };
        // Words that may be no value at all are for `stated` to judge.
        if field == FieldMeaning::Is(PrivateKind::Secret) && below.is_some()
            || subject.is_some()
                && matches!(
                    field,
                    FieldMeaning::Is(PrivateKind::Secret | PrivateKind::Name)
                )
        {
            continue;
        }
        let (start, rest) = match &below {
            Some(line) => (start + line.start, &rest[start..][line.clone()]),
            None => (start, &rest[start..]),
        };
        let Some(value) = value_range(rest, field, key, mark) else {
            continue;
        };
        if below.is_some() && rest[value.end..].contains(char::is_alphanumeric) {
            continue;
        }
        let offset = at + 1 + start;
        if let Some(kind) = field.kind(&rest[value.clone()]) {
            found.push((offset + value.start..offset + value.end, kind));
        }
    }
}

/// The key that ends at the `mark` at `at`, without the quotes or emphasis after it.
fn key_before<'a>(text: &'a str, at: usize, mark: &str) -> Option<&'a str> {
    let start = text.floor_char_boundary(at.saturating_sub(LONGEST_KEY));
    let before = text[start..at].trim_end_matches(['"', '\'', '*', ' ']);
    let lead = before.trim_end_matches(|c: char| c.is_alphanumeric() || " _-.".contains(c));
    let key = &before[lead.len()..];
    let is_stray_bracket = mark == ">" && !lead.ends_with('<');
    (key.contains(char::is_alphabetic) && !is_stray_bracket).then_some(key)
}

/// The next line, if a label ends its own and the next is no label.
fn value_below(after_label: &str) -> Option<Range<usize>> {
    let below = after_label
        .trim_start_matches('\r')
        .strip_prefix('\n')?
        .trim_start_matches(' ');
    let (start, line) = (after_label.len() - below.len(), below.lines().next()?);
    (!line.contains(':')).then_some(start..start + line.len())
}

/// Where the value is in `rest`, the text after `key` and its `mark`. Each kind ends in its own way.
fn value_range(rest: &str, field: FieldMeaning, key: &str, mark: &str) -> Option<Range<usize>> {
    let until = |ends: &dyn Fn(char) -> bool| {
        rest[..rest.find(ends).unwrap_or(rest.len())]
            .trim_end()
            .len()
    };
    let value = match (rest.chars().next(), field) {
        (_, FieldMeaning::Open | FieldMeaning::Kept | FieldMeaning::Amount)
        | (None | Some('{'), _) => return None,
        (Some(quote @ ('"' | '\'' | '`')), _) => {
            1..rest[1..].find(quote).map_or(rest.len(), |end| end + 1)
        }
        _ if mark == ">" => 0..until(&|c| c == '<'),
        (_, FieldMeaning::Is(PrivateKind::Secret)) => {
            let word = until(&|c| c.is_whitespace() || "&,;\"'".contains(c));
            0..if mark == "=" || looks_random(&rest[..word]) {
                word
            } else {
                until(&|c| "\n,;.".contains(c)).max(word)
            }
        }
        (_, FieldMeaning::Is(PrivateKind::Name))
            if name_length(rest) == 0 && (mark == "=" || key.contains('_')) =>
        {
            0..until(&|c| c.is_whitespace() || "&,;".contains(c))
        }
        (_, FieldMeaning::Is(PrivateKind::Name) | FieldMeaning::Name | FieldMeaning::Person) => {
            0..name_length(rest)
        }
        (
            _,
            FieldMeaning::Is(PrivateKind::Field | PrivateKind::BirthDate | PrivateKind::Health),
        ) => {
            let line = &rest[..until(&|c| "\n&;|}".contains(c) || mark == "=" && c == ' ')];
            // The comma of "March 5, 1990" ends nothing.
            let mut commas = line.match_indices(", ").map(|(at, _)| at);
            0..commas
                .find(|at| !line[at + 2..].starts_with(char::is_numeric))
                .unwrap_or(line.len())
        }
        (_, FieldMeaning::Is(PrivateKind::Email)) => {
            0..until(&|c| c.is_whitespace() || "&,;".contains(c))
        }
        (_, FieldMeaning::Is(PrivateKind::Address))
            if rest.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            0..until(&|c| "\n&,;|".contains(c))
        }
        (_, FieldMeaning::Is(PrivateKind::Address)) => return None,
        _ => {
            let line = &rest[..until(&|c| !c.is_ascii_alphanumeric() && !" +-./()".contains(c))];
            let groups = line
                .split_inclusive(' ')
                .take_while(|group| digit_count(group) > 0);
            0..groups.map(str::len).sum()
        }
    };
    Some(value)
}
