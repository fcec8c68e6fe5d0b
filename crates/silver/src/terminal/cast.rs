//! What `silver cast` prints.

use callsheet_files::output::inline_yaml;
use callsheet_files::prose::listed;
use callsheet_report::terminal::line;
use serde_json::Value;

use super::lines::plain_lines;
use crate::cast::{Cast, SheetKind, WrittenSheet};

pub fn cast_text(cast: &Cast, spent: Vec<String>) -> String {
    let mut lines = spent;
    lines.extend(cast.sheets.iter().map(sheet_line));
    lines.extend(cast.dropped.iter().map(|why| format!("Dropped {why}")));
    if !cast.left_alone.is_empty() {
        lines.push(format!(
            "Left as you have them: {}",
            listed(&cast.left_alone, ", ")
        ));
    }
    if cast.spending.waiting == 0 {
        lines.push(advice(cast));
    }
    plain_lines(lines)
}

fn advice(cast: &Cast) -> String {
    if cast.was_done {
        return "The cast is written. `--again` asks afresh, and adds the sheets that you lack."
            .to_owned();
    }
    if cast.is_large_enough() {
        return "Read them, and correct what is not true of your users.".to_owned();
    }
    format!(
        "Too few are usable (personas: {}, scenarios: {}). Add more yourself, or try `--again`, \
         perhaps with a stronger first model.",
        cast.count(SheetKind::Persona),
        cast.count(SheetKind::Scenario)
    )
}

fn sheet_line(written: &WrittenSheet) -> String {
    let origin = if let Some(gold) = written.sheet.get("gold") {
        format!("derived from {}", inline_yaml(gold))
    } else {
        let persona = written.sheet.get("anchored_to").and_then(Value::as_str);
        format!("extrapolated from {}", persona.unwrap_or_default())
    };
    format!("{:<40} {}", written.file(), line(&origin, 70))
}
