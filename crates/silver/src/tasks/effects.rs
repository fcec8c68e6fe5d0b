//! Says what some calls did to the world, for a reviewer.

use callsheet_core::trace::{Trace, net_changes};
use callsheet_files::json::shortened;
use callsheet_files::output::inline_yaml;
use serde_json::Value;

const LONGEST_VALUE: usize = 1000;

/// Gives a line for each record that is made or removed, each field that changes, and each write that
/// leaves no record.
pub(super) fn effects(trace: &Trace) -> Vec<String> {
    let mut lines = Vec::new();
    for change in net_changes(&trace.steps) {
        let name = format!("{} {}", change.collection, change.id);
        match (&change.before, &change.after) {
            (None, Some(after)) => lines.push(format!("{name} is created: {}", shown(after))),
            (Some(before), Some(after)) => add_differences(&name, "", before, after, &mut lines),
            (_, None) => lines.push(format!("{name} is deleted")),
        }
    }
    for call in trace.calls() {
        if call.committed && call.changes.is_empty() {
            lines.push(format!("{} takes effect: {}", call.tool, shown(&call.args)));
        }
    }
    lines
}

fn add_differences(name: &str, path: &str, before: &Value, after: &Value, lines: &mut Vec<String>) {
    if before == after {
        return;
    }
    let difference = match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            let added = new.keys().filter(|key| !old.contains_key(*key));
            for key in old.keys().chain(added) {
                let path = format!("{path}.{key}");
                add_differences(name, &path, &before[key], &after[key], lines);
            }
            return;
        }
        (Value::Array(old), Value::Array(new)) if new.starts_with(old) => {
            format!("gains {}", shown(&new[old.len()..].into()))
        }
        (Value::Null, _) => format!("becomes {}", shown(after)),
        (_, Value::Null) => "is removed".to_owned(),
        _ => format!("goes from {} to {}", shown(before), shown(after)),
    };
    let field = path.strip_prefix('.').unwrap_or(path);
    lines.push(format!("{name}: {field} {difference}"));
}

fn shown(value: &Value) -> String {
    shortened(&inline_yaml(value), LONGEST_VALUE)
}
