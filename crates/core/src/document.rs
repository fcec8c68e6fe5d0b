//! A text that replies may be grounded in: a suite's instructions, or a document that a case cites.

use std::sync::OnceLock;

use callsheet_text::Sources;

#[derive(Clone)]
pub struct Document {
    pub text: String,
    sources: OnceLock<Sources>,
}

impl Document {
    pub fn new(text: String) -> Self {
        Self {
            text,
            sources: OnceLock::new(),
        }
    }

    /// The ids, dates and amounts in the text. They are read once for all trials.
    pub fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| {
            let mut sources = Sources::default();
            sources.add_text(&self.text);
            sources
        })
    }
}
