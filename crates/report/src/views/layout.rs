//! The two shapes that a view has: a labelled row, and a table.

/// A fact with its label, such as `Pass rate` and `80.0%`.
pub(crate) struct LabelledRow {
    pub label: &'static str,
    pub text: String,
}

impl LabelledRow {
    pub fn new(label: &'static str, text: String) -> Self {
        Self { label, text }
    }
}

/// A table whose first column has names, and whose others have figures.
pub(crate) struct TableView {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl TableView {
    pub fn new(header: &[&'static str]) -> Self {
        Self {
            header: header.to_vec(),
            rows: Vec::new(),
        }
    }
}
