//! Gives tools names that every provider accepts. MCP allows dots and long names, which most providers refuse.

use std::collections::HashMap;

use callsheet_core::model::ToolContract;

const MAX_NAME_LENGTH: usize = 64;

/// Renames the tools whose names are not legal, and returns each one's own name by its new name.
pub(crate) fn rename_illegal(tools: &mut [ToolContract]) -> HashMap<String, String> {
    let mut own_names = HashMap::new();
    for index in 0..tools.len() {
        let name = &tools[index].name;
        if legal_name(name) != *name {
            let new_name = unused_name(name, tools);
            let own_name = std::mem::replace(&mut tools[index].name, new_name.clone());
            own_names.insert(new_name, own_name);
        }
    }
    own_names
}

/// Replaces the characters that providers refuse, and cuts a long name short.
pub(crate) fn legal_name(name: &str) -> String {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    name.chars()
        .map(|c| if is_legal(c) { c } else { '_' })
        .take(MAX_NAME_LENGTH)
        .collect()
}

/// Finds a legal form of `name` that none of `tools` has.
fn unused_name(name: &str, tools: &[ToolContract]) -> String {
    let mut candidate = legal_name(name);
    let mut number = 1;
    while tools.iter().any(|tool| tool.name == candidate) {
        number += 1;
        candidate = legal_name(&format!("t{number}_{name}"));
    }
    candidate
}
