//! Reads what begins with a digit: a number, an ordinal, a time, or an id after all.

use super::calendar::{is_ordinal_ending, month};
use super::currencies::{currency, is_currency_code};
use super::normalize::{is_among, leading_digits};
use super::token::{Token, TokenKind, is_currency, is_word_char, run_length};

/// What may follow a number without a space and leave it a number.
const UNITS: &str = "kb mb gb tb pb kib mib gib tib kbps mbps gbps hz khz mhz ghz ns ms s sec secs seconds min \
    mins minutes h hr hrs hours day days wk mo yr yrs years am pm mcg mg g kg kgs l lb lbs oz ml mm cm m km mi ft mph \
    kw kwh px x cpu cpus vcpu vcpus";

/// Words after which "1,2" is a list.
const BEFORE_LIST: &str =
    "options steps items rows seats pages lines numbers ids rooms gates questions";

/// A longer run of digits would lose some of them as a float.
const MOST_DIGITS: usize = 15;

/// The kind and length of the token at `at`.
pub(super) fn read(text: &str, at: usize) -> (TokenKind, usize) {
    let (before, rest) = text.split_at(at);
    if let Some(found) = iso_date(rest).or_else(|| time(rest)) {
        return found;
    }
    let id = (TokenKind::Id, run_length(rest));
    // In "[100,200]" the comma parts two numbers.
    let number = grouped_abroad(before, rest)
        .or_else(|| with_decimal_comma(before, rest))
        .or_else(|| decimal(rest, !before.ends_with('[')));
    let Some((value, length)) = number else {
        return id;
    };
    if let Some((value, length)) = with_magnitudes(rest, value, length) {
        return (TokenKind::Number(value), length);
    }
    let tail = &rest[length..];
    let tail = if tail.starts_with('.') && leading_digits(&tail[1..]) == 0 {
        ""
    } else {
        &tail[..run_length(tail)]
    };
    let (suffix, joined) = tail.split_once('-').unwrap_or((tail, ""));
    if !continues_quantity(joined) {
        return id;
    }
    let is_sum = before.ends_with(is_currency) || rest[..length].contains('.');
    let scale = match suffix {
        "k" | "K" => 1e3,
        "M" => 1e6,
        "m" if before.ends_with(is_currency) => 1e6,
        "bn" => 1e9,
        "B" if is_sum => 1e9,
        _ if is_ordinal_ending(suffix) => return (TokenKind::Ordinal, length + suffix.len()),
        _ if suffix.is_empty() || is_among(suffix, UNITS) || is_currency_code(suffix) => {
            return (TokenKind::Number(value), length);
        }
        _ => return id,
    };
    (
        TokenKind::Number(scaled(value, scale)),
        length + suffix.len(),
    )
}

/// The value and the length of "1 200", "1 200,50" or "87.500 €", whose thousands are parted as in much of Europe.
fn grouped_abroad(before: &str, text: &str) -> Option<(f64, usize)> {
    let first_group = leading_digits(text);
    let mark = text[first_group..]
        .chars()
        .next()
        .filter(|&c| c == ' ' || c == '.')?;
    let mut end = first_group;
    while end < MOST_DIGITS && digits_after(text, end, mark) == 3 {
        end += 4;
    }
    if end == first_group || !(1..=3).contains(&first_group) || text.starts_with('0') {
        return None;
    }
    let mut number = text[..end].replace(mark, "");
    let cents = digits_after(text, end, ',').max(digits_after(text, end, '.'));
    let has_cents = (1..=2).contains(&cents);
    if has_cents {
        number = format!("{number}.{}", &text[end + 1..end + 1 + cents]);
        end += 1 + cents;
    }
    let after = &text[end..];
    let next = after.strip_prefix(' ').unwrap_or(after);
    let next_word = &next[..next.find(|c| !is_word_char(c)).unwrap_or(next.len())];
    if mark == '.' {
        let is_euros = next.starts_with('€') || is_among(next_word, "eur euro euros");
        return is_euros.then_some((number.parse().ok()?, end));
    }
    let before = before.strip_suffix(' ').unwrap_or(before);
    let previous_word = &before[before.trim_end_matches(char::is_alphabetic).len()..];
    // The groups may belong to a phone number, or be two numbers: "May 5 200 came", "2 500-page books".
    let is_part_of_more = before.ends_with(|c: char| c.is_ascii_digit() || "+)".contains(c))
        || leading_digits(next) > 0
        || after.starts_with(|c: char| c == '-' || c == '%' || c.is_alphabetic())
        || [',', '.', ':', '/']
            .iter()
            .any(|&mark| digits_after(after, 0, mark) > 0)
        || month(previous_word).is_some()
        || is_among(
            previous_word,
            "option step item row room gate terminal line page no",
        );
    let is_money = before.ends_with(is_currency)
        || is_currency_code(previous_word)
        || next.starts_with(is_currency)
        || currency(next_word).is_some();
    // "100 200 300" may as well be a list.
    let is_one_number = first_group < 3 || is_money || has_cents || text[..end].contains(" 0");
    (is_one_number && !is_part_of_more).then_some((number.parse().ok()?, end))
}

/// The value and the length of "5,5", "0,125" or "1'240,75", but not of the lists "1,2,3" and "(3,4)".
fn with_decimal_comma(before: &str, text: &str) -> Option<(f64, usize)> {
    let first_group = leading_digits(text);
    if !(1..=MOST_DIGITS).contains(&first_group) || (first_group > 1 && text.starts_with('0')) {
        return None;
    }
    let whole = end_of_groups(text, first_group, '\'').max(end_of_groups(text, first_group, '.'));
    let places = digits_after(text, whole, ',');
    if places == 0 || (places > 2 && !text.starts_with('0')) {
        return None;
    }
    let end = whole + 1 + places;
    let after = &text[end..];
    let previous_word = before
        .trim_end_matches(' ')
        .rsplit(|c: char| !c.is_alphabetic())
        .next()?;
    let is_list = before.ends_with([',', '['])
        || (before.ends_with(['(', '{']) && after.starts_with([')', '}']))
        || after
            .strip_prefix(',')
            .is_some_and(|next| next.starts_with(is_word_char))
        || ['.', ':', '/']
            .iter()
            .any(|&mark| digits_after(after, 0, mark) > 0 && (mark != '/' || places > 1))
        || is_among(previous_word, BEFORE_LIST);
    if is_list {
        return None;
    }
    let with_point = text[..end].replace(['.', '\''], "").replace(',', ".");
    Some((with_point.parse().ok()?, end))
}

/// The value and the length of "9.34万", "3千万" or "9万3400", given those of its first figure.
fn with_magnitudes(text: &str, first: f64, mut end: usize) -> Option<(f64, usize)> {
    // More than any number has.
    const MOST_MAGNITUDES: usize = 16;
    magnitude(&text[end..])?;
    let (mut total, mut group, mut figure) = (0.0, 0.0, first);
    for _ in 0..MOST_MAGNITUDES {
        let Some((scale, length)) = magnitude(&text[end..]) else {
            break;
        };
        end += length;
        if scale < 1e4 {
            group += scaled(figure, scale);
        } else if group + figure == 0.0 {
            total = scaled(total, scale);
        } else {
            total += scaled(group + figure, scale);
            group = 0.0;
        }
        figure = 0.0;
        if leading_digits(&text[end..]) > 0
            && let Some((next, length)) = decimal(&text[end..], true)
            && next < scale
        {
            figure = next;
            end += length;
        }
    }
    Some((total + group + figure, end))
}

/// The value and the length of the Chinese or Japanese magnitude that a text starts with.
fn magnitude(text: &str) -> Option<(f64, usize)> {
    let mut chars = text.strip_prefix(' ').unwrap_or(text).chars();
    let sign = chars.next()?;
    let after = chars.as_str();
    let scale = match sign {
        // "百分" is "per cent", and "千克" and "千米" are units with "kilo".
        '百' if !after.starts_with('分') => 1e2,
        '千' if !after.starts_with(['克', '米', '瓦', '卡', '焦', '帕', '赫', '伏']) => {
            1e3
        }
        '万' | '萬' => 1e4,
        '亿' | '億' => 1e8,
        _ => return None,
    };
    Some((scale, text.len() - after.len()))
}

/// Multiplies so that 1.1 thousand is 1100 exactly.
pub(super) fn scaled(value: f64, scale: f64) -> f64 {
    (value * scale * 1e3).round() / 1e3
}

/// Whether what follows a hyphen makes "30-day" or "20-30GB", as against "555-123-4567".
fn continues_quantity(joined: &str) -> bool {
    let words = decimal(joined, false).map_or(joined, |(_, length)| &joined[length..]);
    !words.contains(|c: char| c.is_ascii_digit())
}

/// The value and the length of "1200", "1,200.50", "1'200.50", "1,20,000", "1.200,50", "12,50" or ".5", but not
/// of "007". `commas` says whether a comma may be part of the number.
fn decimal(text: &str, commas: bool) -> Option<(f64, usize)> {
    let whole = leading_digits(text);
    if whole > MOST_DIGITS || (whole > 1 && text.starts_with('0')) {
        return None;
    }
    let digits_after = |at: usize, mark: char| digits_after(text, at, mark);
    let groups_end = |mark: char| {
        if commas {
            end_of_groups(text, whole, mark)
        } else {
            whole
        }
    };
    let dotted = groups_end('.');
    let has_decimal_comma = commas
        && digits_after(dotted, ',') == 2
        && digits_after(dotted + 3, ',') == 0
        && (dotted > whole
            || text[dotted + 3..]
                .trim_start_matches(' ')
                .starts_with(['€', 'E']));
    if has_decimal_comma {
        let end = dotted + 3;
        let with_point = text[..end].replace('.', "").replace(',', ".");
        return Some((with_point.parse().ok()?, end));
    }
    let grouped = groups_end(',').max(end_of_groups(text, whole, '\''));
    let end = match digits_after(grouped, '.') {
        0 => grouped,
        digits => grouped + 1 + digits,
    };
    let value = if grouped > whole {
        text[..end].replace([',', '\''], "").parse()
    } else {
        text[..end].parse()
    };
    Some((value.ok()?, end))
}

/// How many digits follow `mark`, if that is what stands at `at`.
fn digits_after(text: &str, at: usize, mark: char) -> usize {
    text[at..].strip_prefix(mark).map_or(0, leading_digits)
}

/// Where the groups of thousands end that `mark` joins to the `first_group` digits of a text.
fn end_of_groups(text: &str, first_group: usize, mark: char) -> usize {
    let mut end = first_group;
    if !(1..=3).contains(&first_group) || text.starts_with('0') {
        return end;
    }
    while end < 2 * MOST_DIGITS {
        match digits_after(text, end, mark) {
            3 => end += 4,
            // India groups by twos before the last three.
            2 if first_group < 3 && digits_after(text, end + 3, mark) == 3 => end += 3,
            _ => break,
        }
    }
    end
}

/// Reads an ISO date that leads on to a time, with its "T", or to a second date.
fn iso_date(text: &str) -> Option<(TokenKind, usize)> {
    let after = after_shape(text, "0000-00-00")?;
    if after_shape(after, "T00:00").is_some() {
        return Some((TokenKind::Id, 11));
    }
    after_shape(after, "-0000-00-00").map(|_| (TokenKind::Id, 10))
}

/// Reads a time such as "9:30", "09:30:15" or "09:30:15.250Z".
fn time(text: &str) -> Option<(TokenKind, usize)> {
    let after_minutes = after_shape(text, "00:00").or_else(|| after_shape(text, "0:00"))?;
    let after = after_shape(after_minutes, ":00").unwrap_or(after_minutes);
    if leading_digits(after) > 0 {
        return None;
    }
    let parts = text[..text.len() - after.len()]
        .split(':')
        .zip([3600, 60, 1]);
    let seconds = parts
        .map(|(part, weight)| part.parse().unwrap_or(0) * weight)
        .sum::<u32>();
    let fraction = after
        .strip_prefix('.')
        .map(leading_digits)
        .filter(|&digits| digits > 0);
    let after = fraction.map_or(after, |digits| &after[1 + digits..]);
    Some((
        TokenKind::Time(seconds),
        text.len() - after.strip_prefix('Z').unwrap_or(after).len(),
    ))
}

/// The text after a prefix of this shape, in which '0' stands for any digit.
fn after_shape<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
    let fits = |(byte, wanted): (u8, u8)| {
        if wanted == b'0' {
            byte.is_ascii_digit()
        } else {
            byte == wanted
        }
    };
    if !text.bytes().zip(shape.bytes()).all(fits) {
        return None;
    }
    text.get(shape.len()..)
}

/// Widens a number over its minus, currency and percent signs. The token before it ends at `floor`.
pub(super) fn take_signs(text: &str, floor: usize, token: &mut Token) {
    let mut gap = &text[floor..token.start];
    let mut negative = false;
    if let Some(before) = gap
        .strip_suffix('-')
        .filter(|before| before.ends_with(is_currency))
    {
        gap = before;
        negative = true;
    }
    let spaced = gap.strip_suffix(' ').unwrap_or(gap);
    if let Some(before) = spaced.strip_suffix(is_currency) {
        token.unit = spaced.chars().next_back();
        gap = before;
    }
    // A hyphen that touches what went before makes a range.
    if let Some(before) = gap.strip_suffix('-')
        && (!before.is_empty() || floor == 0)
        && !before.ends_with(['-', ')'])
    {
        gap = before;
        negative = true;
    }
    token.start = floor + gap.len();
    if negative && let TokenKind::Number(value) = &mut token.kind {
        *value = -*value;
    }

    let after = text[token.end..]
        .strip_prefix(' ')
        .unwrap_or(&text[token.end..]);
    let trailing = after.chars().next().filter(|&c| {
        c == '%'
            || (is_currency(c)
                && !after[c.len_utf8()..].starts_with(|c| is_word_char(c) || c == '-'))
    });
    if token.unit.is_none()
        && let Some(sign) = trailing
    {
        token.unit = Some(sign);
        token.end = text.len() - after.len() + sign.len_utf8();
    }
    if let Some(sign) = token.unit {
        token.currency = currency(sign.encode_utf8(&mut [0; 4]));
    }
}
