//! Values in the style that people type cases in: short ones on one line, and quotes only where needed.

use serde_json::Value;

const WIDTH: usize = 110;

/// A YAML document.
pub fn yaml(value: &Value) -> String {
    let mut text = String::new();
    block(value, 0, &mut text);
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

/// Continues the current line, which is at `indent`.
fn block(value: &Value, indent: usize, text: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                text.extend([&margin(index), "- "]);
                match inline(item, indent + 2).filter(|_| indent > 0 || !item.is_object()) {
                    Some(line) => text.extend([&line, "\n"]),
                    None => block(item, indent + 2, text),
                }
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, field)) in fields.iter().enumerate() {
                text.extend([&margin(index), &scalar(key, ""), ":"]);
                if let Some(line) = inline(field, indent + key.len() + 2) {
                    text.extend([" ", &line, "\n"]);
                } else {
                    text.extend(["\n", &" ".repeat(indent + 2)]);
                    block(field, indent + 2, text);
                }
            }
        }
        _ => text.extend([&inline_yaml(value), "\n"]),
    }
}

fn inline(value: &Value, used: usize) -> Option<String> {
    match value {
        Value::String(text) => Some(scalar(text, ",?!'()%")),
        Value::Array(items) if items.len() > 1 && items.iter().any(Value::is_object) => None,
        _ => Some(inline_yaml(value)).filter(|line| {
            used + line.chars().count() <= WIDTH || line.len() == 2 || !line.starts_with(['[', '{'])
        }),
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
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || " _-.@/$".contains(c) || also.contains(c))
        && !numeric
        && !KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    // JSON leaves some characters as they are that YAML refuses or reads as line breaks.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}
