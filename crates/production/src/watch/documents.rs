//! A feature's documents, and the passages of them that a judge is shown with a conversation.

use callsheet_core::suite::Suite;
use callsheet_files::input::{self, Problems};
use callsheet_text::search::Index;
use callsheet_text::split_into_passages;
use serde_json::{Value, json};

const PASSAGE_BYTES: usize = 2400;
const PASSAGES_SHOWN: usize = 12;

/// Documents cut into passages, with an index to search them.
#[derive(Default)]
pub struct Documents {
    /// The path of each passage's document, and its text.
    passages: Vec<(String, String)>,
    index: Index,
}

impl Documents {
    /// The Markdown and text below `docs/FEATURE`, or below `docs` if there is no such folder.
    pub fn load(suite: &Suite, feature: Option<&str>) -> Result<Self, Problems> {
        let docs = suite.folder.join("docs");
        let folder = feature
            .map(|feature| docs.join(feature))
            .filter(|own| own.is_dir())
            .unwrap_or(docs);
        let mut problems = Problems::default();
        let mut documents = Self::default();
        for (path, name) in input::files_below(&folder, &suite.folder, &mut problems) {
            if ["md", "markdown", "txt"].contains(&input::extension(&path).as_str()) {
                documents.add(&name, &input::read_text(&path, &name)?);
            }
        }
        problems.or_value(Some(documents))
    }

    fn add(&mut self, name: &str, text: &str) {
        for passage in split_into_passages(text, PASSAGE_BYTES) {
            self.index.add(&passage);
            self.passages.push((name.to_owned(), passage));
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.passages.iter().map(|(_, text)| text.as_str())
    }

    /// All the passages if they are few, or else those nearest to what was said.
    pub fn passages_about(&self, said: &str) -> Value {
        let all = self.passages.len();
        let chosen = if all <= PASSAGES_SHOWN {
            (0..all).collect()
        } else {
            self.index.search(said)
        };
        let passages = chosen
            .into_iter()
            .take(PASSAGES_SHOWN)
            .map(|number| &self.passages[number]);
        passages
            .map(|(document, text)| json!({"document": document, "text": text}))
            .collect()
    }
}
