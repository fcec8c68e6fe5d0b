//! What a suite's cases exercise.

use callsheet_core::suite::Coverage;

use super::table::Table;

/// Tables of how many cases each category, dimension, tool and role has.
pub fn coverage(coverage: &Coverage) -> String {
    let mut tables = vec![
        counts("Category", &coverage.categories),
        counts("Dimension", &coverage.dimensions),
    ];
    if !coverage.tools.is_empty() {
        let mut tools = Table::new(&["Tool", "Expected", "Forbidden", "Faulted"]);
        for (name, cases) in &coverage.tools {
            tools.row([
                name.clone(),
                cell(cases.expected),
                cell(cases.forbidden),
                cell(cases.faulted),
            ]);
        }
        tables.push(tools.to_string());
    }
    if !coverage.roles.is_empty() {
        tables.push(counts("Role", &coverage.roles));
    }
    tables.join("\n")
}

fn counts<'a>(title: &str, rows: impl IntoIterator<Item = (impl ToString, &'a usize)>) -> String {
    let mut table = Table::new(&[title, "Cases"]);
    for (name, cases) in rows {
        table.row([name.to_string(), cell(*cases)]);
    }
    table.to_string()
}

/// A number of cases. Zero is a word, so that a gap stands out.
fn cell(cases: usize) -> String {
    if cases == 0 {
        "none".to_owned()
    } else {
        cases.to_string()
    }
}
