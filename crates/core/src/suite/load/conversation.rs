//! What the user says in a case: `input`, `turns` or `simulate`, and `variations`.

use callsheet_files::input::{Fields, Item, Key, Keys, Shape};
use serde_json::Value;

use super::simulation;
use crate::checks::{self, Check};
use crate::suite::case::Conversation;
use crate::suite_parts::SuiteParts;

pub(super) const INPUT_KEY: Key = Key::new("input", Shape::Either(&[Shape::Text, Shape::OBJECT]))
    .aliases(&["user_input", "request", "question"])
    .about("What the user says, or a map for an agent that takes JSON.");
pub(super) const TURN_KEYS: Keys = &[Key::new("say", Shape::Text).required()];

/// Reads `input`, `turns` or `simulate`. The checks of single turns are added to `checks`.
pub(super) fn read_conversation(
    fields: &Fields,
    parts: Option<&SuiteParts>,
    checks: &mut Vec<Check>,
) -> Option<Conversation> {
    match (
        fields.get("input").or(fields.written("input.*")),
        fields.get("turns"),
        fields.get("simulate.goal"),
    ) {
        (Some(input), None, None) => {
            if has_structured_input(fields)
                && let Some(variations) = fields.get("variations")
            {
                variations
                    .problem("`variations` are other words for a text, and this `input` is a map");
            }
            Some(Conversation::Turns(vec![read_input(input, fields)?]))
        }
        (None, Some(turns), None) => read_turns(turns, parts, checks).map(Conversation::Turns),
        (None, None, Some(goal)) => {
            let simulation = simulation::read(goal, fields, parts)?;
            Some(Conversation::Simulated(Box::new(simulation)))
        }
        (None, None, None) if !fields.may_report_missing() => None,
        (None, None, None) => {
            fields.item.problem_with_help(
                "the user says nothing in this case",
                "add `input`, `turns` or `simulate: {goal: …}`",
            );
            None
        }
        (Some(_), Some(second), _) | (_, _, Some(second)) => {
            second.problem("give only one of `input`, `turns` and `simulate`");
            None
        }
    }
}

fn read_turns(
    list: Item,
    parts: Option<&SuiteParts>,
    checks: &mut Vec<Check>,
) -> Option<Vec<String>> {
    let items = list.list();
    if items.is_empty() {
        return list.expected("at least one turn");
    }
    let mut turns = Vec::with_capacity(items.len());
    for (index, item) in items.into_iter().enumerate() {
        // A table's cell such as `Note: it is urgent` only looks like a map.
        let is_cell_of_text = item.scalar().is_some() && item.value().get("say").is_none();
        let say = if is_cell_of_text || !item.is_map() {
            item.text()
        } else {
            let fields = item.fields(&[TURN_KEYS, checks::KEYS])?;
            checks.append(&mut checks::read(&fields, Some(index), parts));
            fields.require("say").and_then(Item::text)
        };
        if let Some(say) = say {
            turns.push(say);
        }
    }
    Some(turns)
}

pub(super) fn read_variation(
    item: Item,
    conversation: Option<&Conversation>,
) -> Option<Vec<String>> {
    let turns = if item.scalar().is_some() {
        vec![item.text()?]
    } else {
        item.each(Item::text)
    };
    let most = match conversation? {
        Conversation::Turns(own) => own.len(),
        Conversation::Simulated(_) => 1,
    };
    if !(1..=most).contains(&turns.len()) {
        item.problem(format!(
            "this variation has {} turns, and the case has {most}",
            turns.len()
        ));
    }
    Some(turns)
}

/// Whether `input` is a map, or columns such as `input.city`. A table's cell is text, whatever it looks like.
pub(super) fn has_structured_input(fields: &Fields) -> bool {
    match fields.get("input") {
        Some(input) => input.is_map() && input.scalar().is_none(),
        None => fields.written("input.*").is_some(),
    }
}

/// Reads `input` as text. A map becomes its JSON.
fn read_input(input: Item, fields: &Fields) -> Option<String> {
    if !has_structured_input(fields) {
        if let Some(part) = fields.written("input.*") {
            part.problem(format!(
                "give `input` as text or as `{}`, not both",
                part.key
            ));
        }
        return input.text();
    }
    let entries = fields.open_map("input");
    // YAML reads the unquoted text `{name}` as a map with no value.
    if entries.iter().all(|(_, item)| item.is_null()) {
        return input.expected("text");
    }
    let map: Value = entries
        .into_iter()
        .map(|(key, item)| (key, item.value()))
        .collect();
    Some(map.to_string())
}
