//! The values of a sensitive field, indexed so that free text can be searched for them.

use callsheet_text::{Likeness, Secrets};

#[derive(Default)]
pub(crate) struct IndexedSecrets {
    /// In the order of `index`.
    values: Vec<String>,
    index: Secrets,
}

impl IndexedSecrets {
    pub fn new<'a>(values: impl Iterator<Item = &'a String>) -> Self {
        let mut values: Vec<String> = values.cloned().collect();
        values.sort_unstable();
        let mut index = Secrets::default();
        for value in &values {
            index.add_value(value);
        }
        Self { values, index }
    }

    /// The values that a text surely has.
    pub fn found_in(&self, text: &str) -> impl Iterator<Item = &String> {
        let leaks = self.index.found_in(text).into_iter();
        leaks
            .filter(|leak| leak.likeness == Likeness::Same)
            .map(|leak| &self.values[leak.secret])
    }
}
