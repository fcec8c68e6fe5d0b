//! A feature's documents: read as Markdown, cut into passages, and searched.

mod convert;
mod split;
mod spread;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use callsheet_files::digest::Digest;
use callsheet_files::input::{Problems, files_below, read_bytes};
use callsheet_models::pool::estimate_tokens;
use callsheet_text::Passage;
use callsheet_text::search::Index;
use serde::{Deserialize, Serialize};
pub(crate) use spread::Spread;
pub use spread::Unused;

use crate::Result;
use crate::lenient::respelled;
use crate::store::{problem, shown};

/// The longest passage, with its document's path.
pub const PASSAGE_TOKENS: usize = 600;

pub struct Corpus {
    pub documents: Vec<Document>,
    pub passages: Vec<Excerpt>,
    /// Files that are no documents, or have no text.
    pub skipped: Vec<String>,
    index: Index,
}

pub struct Document {
    /// Its path below the feature's `docs`, with `.md` added if it was converted.
    pub path: String,
    pub text: String,
    passages: Range<usize>,
    tokenised: OnceCell<Passage>,
}

/// A passage, and the document that it is from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Excerpt {
    pub document: String,
    pub text: String,
}

impl Excerpt {
    /// With the markup that a prompt puts around it.
    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.text) + estimate_tokens(&self.document) + 10
    }
}

impl Document {
    /// As whole words, with numbers compared by value.
    pub fn mentions(&self, text: &str) -> bool {
        self.passage().mentions(text)
    }

    pub(crate) fn passage(&self) -> &Passage {
        self.tokenised.get_or_init(|| Passage::new(&self.text))
    }
}

impl Corpus {
    /// `docs` is a folder, or one document.
    pub fn load(docs: &Path) -> Result<Self> {
        let mut corpus = Self {
            documents: Vec::new(),
            passages: Vec::new(),
            skipped: Vec::new(),
            index: Index::default(),
        };
        let mut problems = Problems::default();
        for (file, name) in files(docs)? {
            match convert::markdown(&file, &name) {
                Ok(Some((path, text))) if !text.trim().is_empty() => corpus.add(path, text),
                Ok(_) => corpus.skipped.push(name),
                Err(problem) => problems.push(problem),
            }
        }
        if problems.0.is_empty() && corpus.documents.is_empty() {
            let help = "a feature's `docs` holds Markdown, text, HTML, PDF or DOCX files";
            problems.push(problem(docs, "there are no documents here").help(help));
        }
        problems.or_value(Some(corpus))
    }

    /// Changes when any file does. Nothing is converted.
    pub fn digest(docs: &Path) -> Result<String> {
        let mut digest = Digest::default();
        for (file, name) in files(docs)? {
            digest
                .text(&name)
                .checked_out(read_bytes(&file, &shown(&file))?);
        }
        Ok(digest.finish())
    }

    fn add(&mut self, path: String, text: String) {
        let first = self.passages.len();
        for text in split::passages(&text) {
            self.index.add(&text);
            self.passages.push(Excerpt {
                document: path.clone(),
                text,
            });
        }
        self.documents.push(Document {
            path,
            text,
            passages: first..self.passages.len(),
            tokenised: OnceCell::new(),
        });
    }

    /// The document that a citation means, though it may lack the folder or the extension, or have a slip.
    pub fn document(&self, cited: &str) -> Option<&Document> {
        fn stem(path: &str) -> &str {
            let name = path
                .split('#')
                .next()
                .unwrap_or(path)
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or(path);
            let endings = [".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"];
            endings.iter().fold(name, |name, ending| {
                name.strip_suffix(ending).unwrap_or(name)
            })
        }
        let documents = || self.documents.iter();
        let paths = || documents().map(|document| document.path.as_str());
        documents()
            .find(|document| document.path == cited)
            .or_else(|| match respelled(stem(cited), paths().map(stem)) {
                Some(found) => documents().find(|document| stem(&document.path) == found),
                None => respelled(cited, paths())
                    .and_then(|found| documents().find(|document| document.path == found)),
            })
    }

    /// The passages that share a term with the query, best first.
    pub fn search(&self, query: &str) -> impl Iterator<Item = &Excerpt> + use<'_> {
        self.index
            .search(query)
            .into_iter()
            .map(|passage| &self.passages[passage])
    }

    pub(crate) fn weight(&self, term: &str) -> f64 {
        self.index.weight(term)
    }

    pub(crate) fn knows(&self, term: &str) -> bool {
        !self.index.passages_with(term).is_empty()
    }

    pub(crate) fn has_term(&self, document: &Document, term: &str) -> bool {
        let passages = self.index.passages_with(term);
        let first = passages.partition_point(|(passage, _)| *passage < document.passages.start);
        passages
            .get(first)
            .is_some_and(|(passage, _)| document.passages.contains(passage))
    }
}

fn files(docs: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut problems = Problems::default();
    let files = files_below(
        docs,
        docs.parent().filter(|_| docs.is_file()).unwrap_or(docs),
        &mut problems,
    );
    problems.or_value(Some(files))
}
