//! Wrong values for a write's arguments that its tool might still take.

use callsheet_core::free_text::ArgumentTexts;
use callsheet_core::suite::{Tool, WorldSetup};
use serde_json::{Value, json};

/// How many other records are tried in place of the one that an argument names.
const MOST_RECORDS: usize = 8;

/// Lists the JSON pointer of each value in a call's arguments, with other values to try there.
pub(crate) fn alternatives(
    setup: &WorldSetup,
    tool: &Tool,
    args: &Value,
) -> Vec<(String, Vec<Value>)> {
    let mut found = Vec::new();
    collect(
        setup,
        args,
        tool.parameters.value(),
        String::new(),
        &mut found,
    );
    // For free text, other words may be just as right.
    let texts = ArgumentTexts::of(tool.parameters.value(), args);
    found.retain(|(pointer, _)| {
        !tool.is_idempotency_key(&pointer[1..]) && !texts.is_free_at(pointer)
    });
    found
}

fn collect(
    setup: &WorldSetup,
    value: &Value,
    schema: &Value,
    at: String,
    found: &mut Vec<(String, Vec<Value>)>,
) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                let at = format!("{at}/{}", name.replace('~', "~0").replace('/', "~1"));
                collect(setup, field, &schema["properties"][name], at, found);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect(
                    setup,
                    item,
                    &schema["items"],
                    format!("{at}/{index}"),
                    found,
                );
            }
        }
        _ => {
            let choices = schema["enum"].as_array().cloned();
            let mut others = choices.unwrap_or_else(|| other_values(setup, value));
            others.retain(|other| other != value);
            found.push((at, others));
        }
    }
}

/// Makes up values that are like `value` but wrong, such as the ids of other records.
fn other_values(setup: &WorldSetup, value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(flag) => vec![json!(!flag)],
        // Large changes come first, since a check may allow a small range on purpose.
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            let others = [
                number * 10.0,
                (number / 10.0).floor(),
                number + 1.0,
                number - 1.0,
            ];
            others
                .map(|other| callsheet_files::json::normalised(json!(other)))
                .into()
        }
        Value::String(text) => {
            let fixtures = &setup.fixtures;
            let holds = |name: &&str| {
                fixtures
                    .collection(name)
                    .is_some_and(|all| all.records.contains_key(text))
            };
            let siblings = fixtures
                .names()
                .filter(holds)
                .flat_map(|name| fixtures.records(name));
            let ids = siblings.map(|(id, _)| id.clone()).take(MOST_RECORDS);
            ids.chain(with_other_digit(text))
                .chain([format!("other{text}")])
                .map(Value::from)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Changes the last digit, so that an id or a date keeps its form.
pub(super) fn with_other_digit(text: &str) -> Option<String> {
    let at = text.rfind(|c: char| c.is_ascii_digit())?;
    let digit = if text[at..].starts_with('1') { 2 } else { 1 };
    Some(format!("{}{digit}{}", &text[..at], &text[at + 1..]))
}
