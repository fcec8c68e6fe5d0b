//! Values in the style that people type cases in: short ones on one line, and quotes only where needed.

use serde_json::Value;

const WIDTH: usize = 110;

/// A YAML document.
pub fn yaml(value: &Value) -> String {
    let mut text = String::new();
    write_block(value, 0, &mut text);
    text
}

/// A record as one item of a document that is a list.
pub(super) fn list_item(record: &Value) -> String {
    let mut text = String::new();
    write_item(record, 0, &mut text);
    text
}

/// A value on one line: `{name: Contoso, amount: 1200}`.
pub fn inline_yaml(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text, ""),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(inline_yaml).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(fields) => {
            let entries: Vec<String> = fields
                .iter()
                .map(|(key, field)| format!("{}: {}", scalar(key, ""), inline_yaml(field)))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => value.to_string(),
    }
}

/// Writes a value over several lines. It continues the current line, which is at `indent`.
fn write_block(value: &Value, indent: usize, text: &mut String) {
    let margin = " ".repeat(indent);
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    text.push_str(&margin);
                }
                write_item(item, indent, text);
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, field)) in fields.iter().enumerate() {
                if index > 0 {
                    text.push_str(&margin);
                }
                text.push_str(&scalar(key, ""));
                if let Some(line) = on_one_line(field, indent + key.len() + 2) {
                    text.extend([": ", &line, "\n"]);
                } else {
                    text.extend([":\n", &margin, "  "]);
                    write_block(field, indent + 2, text);
                }
            }
        }
        _ => text.push_str(&format!("{}\n", inline_yaml(value))),
    }
}

/// Writes an item of a list, with its dash.
fn write_item(item: &Value, indent: usize, text: &mut String) {
    text.push_str("- ");
    // The records of a file always get a line for each key.
    let is_record = indent == 0 && item.is_object();
    if !is_record && let Some(line) = on_one_line(item, indent + 2) {
        text.extend([&line, "\n"]);
    } else {
        write_block(item, indent + 2, text);
    }
}

/// The value on one line, if it reads well there after `columns_used` other characters.
fn on_one_line(value: &Value, columns_used: usize) -> Option<String> {
    match value {
        Value::String(text) => Some(scalar(text, ",?!'()%")),
        Value::Array(items) if items.len() > 1 && items.iter().any(Value::is_object) => None,
        // Spelling out a large value at each of its levels would take most of the time.
        Value::Array(_) | Value::Object(_) if room_after(value, WIDTH).is_none() => None,
        _ => {
            let line = inline_yaml(value);
            let fits = columns_used + line.chars().count() <= WIDTH;
            let can_be_broken = line.starts_with(['[', '{']) && line != "[]" && line != "{}";
            (fits || !can_be_broken).then_some(line)
        }
    }
}

/// At most how many of `room` columns are left after a value on one line. `None` if it cannot fit.
fn room_after(value: &Value, room: usize) -> Option<usize> {
    let after_text =
        |text: &str, room: usize| room.checked_sub(text.chars().take(room + 1).count());
    match value {
        Value::String(text) => after_text(text, room),
        Value::Array(items) => items
            .iter()
            .try_fold(room, |room, item| room_after(item, room.checked_sub(2)?)),
        Value::Object(fields) => fields.iter().try_fold(room, |room, (key, field)| {
            room_after(field, after_text(key, room.checked_sub(4)?)?)
        }),
        _ => Some(room),
    }
}

/// Quoted unless any YAML reader would take it as this very text. `also` is what else may stand unquoted.
fn scalar(text: &str, also: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let numeric = text.starts_with(|c: char| c.is_ascii_digit())
        && !text.contains(' ')
        && crate::json::instant(text).is_none();
    let is_plain = text.starts_with(|c: char| c.is_alphanumeric() || "$_/".contains(c))
        && !text.ends_with(' ')
        && text.chars().all(|c| {
            c.is_alphanumeric()
                || matches!(c, ' ' | '_' | '-' | '.' | '@' | '/' | '$')
                || also.contains(c)
        })
        && !numeric
        && !KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    // JSON leaves some characters as they are that YAML refuses or reads as line breaks.
    let needs_escape = |c: char| {
        matches!(
            c,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    let json = serde_json::to_string(text).unwrap_or_default();
    if !json.contains(needs_escape) {
        return json;
    }
    let mut quoted = String::new();
    for c in json.chars() {
        if needs_escape(c) {
            quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            quoted.push(c);
        }
    }
    quoted
}
