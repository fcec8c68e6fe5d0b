//! Loads a feature's documents, and finds documents and passages among them.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use callsheet_files::digest::Digest;
use callsheet_files::input::{Problems, files_below, read_bytes};
use callsheet_models::pool::BYTES_PER_TOKEN;
use callsheet_text::search::Index;
use callsheet_text::{Passage, split_into_passages};

use super::convert;
use super::excerpt::{Excerpt, PASSAGE_TOKENS};
use super::menus::Menus;
use crate::Result;
use crate::reply::names::intended_name;
use crate::store::{problem, shown};

/// The documents of one feature, with an index of their passages.
#[derive(Default)]
pub struct Corpus {
    pub documents: Vec<Document>,
    pub passages: Vec<Excerpt>,
    /// Files that are no documents, or have no text.
    pub skipped: Vec<String>,
    pub(super) index: Index,
}

/// One document, as Markdown or plain text.
pub struct Document {
    /// Its path below the feature's `docs`, with `.md` added if it was converted.
    pub path: String,
    pub text: String,
    /// Where its passages are among those of the corpus.
    pub(super) passages: Range<usize>,
    tokenised: OnceCell<Passage>,
}

impl Document {
    /// Whether it holds some text as whole words, with numbers compared by value.
    pub fn mentions(&self, text: &str) -> bool {
        self.passage().mentions(text)
    }

    /// Gives its main heading, or else its name and its first words.
    pub(crate) fn title(&self) -> String {
        const FIRST_WORDS: usize = 12;
        if let Some(heading) = self.text.lines().find_map(|line| line.strip_prefix("# ")) {
            // A heading may end in an anchor, such as `<a name="fees">`.
            return heading
                .split("<a ")
                .next()
                .unwrap_or(heading)
                .trim()
                .to_owned();
        }
        let opening: Vec<&str> = self.text.split_whitespace().take(FIRST_WORDS).collect();
        format!("{}: {}", stem(&self.path), opening.join(" "))
    }

    pub(crate) fn passage(&self) -> &Passage {
        self.tokenised.get_or_init(|| Passage::new(&self.text))
    }
}

impl Corpus {
    /// Loads `docs`, which is a folder or one document.
    pub fn load(docs: &Path) -> Result<Self> {
        let mut corpus = Self::default();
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

    /// Reads the one document in `docs` that has this path, and converts no other.
    pub(crate) fn read_document(docs: &Path, path: &str) -> Result<String> {
        for (file, name) in files(docs)? {
            if path.starts_with(&name)
                && let Some((found, text)) = convert::markdown(&file, &name)?
                && found == path
            {
                return Ok(text);
            }
        }
        Err(problem(docs, format!("there is no document `{path}`")).into())
    }

    /// Leaves out menus and footers, for a writer of cases. The gate reads the documents whole, so a
    /// list that is mistaken for a menu makes no case wrong.
    pub(crate) fn without_menus(self) -> Self {
        let menus = Menus::of(self.documents.iter().map(|document| document.text.as_str()));
        let mut stripped = Self {
            skipped: self.skipped.clone(),
            ..Self::default()
        };
        for document in &self.documents {
            let text = menus.strip(&document.text);
            if text
                .lines()
                .any(|line| !line.trim().is_empty() && !line.starts_with('#'))
            {
                stripped.add(document.path.clone(), text);
            }
        }
        if stripped.passages.is_empty() {
            self
        } else {
            stripped
        }
    }

    /// Whether all of the passages together are within a budget of tokens.
    pub(crate) fn fits_in(&self, budget: usize) -> bool {
        let mut tokens = 0;
        self.passages.iter().all(|passage| {
            tokens += passage.tokens();
            tokens <= budget
        })
    }

    /// Digests the files as they are, without converting them.
    pub(crate) fn digest(docs: &Path) -> Result<String> {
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
        for text in split_into_passages(&text, PASSAGE_TOKENS * BYTES_PER_TOKEN) {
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

    /// Finds the document that a citation means, though it may lack the folder or the extension, or
    /// be mistyped.
    pub fn document(&self, cited: &str) -> Option<&Document> {
        if let Some(exact) = self.document_at(cited) {
            return Some(exact);
        }
        let paths = self.documents.iter().map(|document| document.path.as_str());
        if let Some(found) = intended_name(stem(cited), paths.clone().map(stem)) {
            return self
                .documents
                .iter()
                .find(|document| stem(&document.path) == found);
        }
        self.document_at(intended_name(cited, paths)?)
    }

    fn document_at(&self, path: &str) -> Option<&Document> {
        self.documents.iter().find(|document| document.path == path)
    }

    /// Finds the passages that share a term with the query, best first.
    pub fn search(&self, query: &str) -> impl Iterator<Item = &Excerpt> + use<'_> {
        self.index
            .search(query)
            .into_iter()
            .map(|passage| &self.passages[passage])
    }
}

/// Cuts the folders, the `#fragment` and the extensions from a document's path.
fn stem(path: &str) -> &str {
    let path = path.split('#').next().unwrap_or(path);
    let mut name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    for ending in [".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx"] {
        name = name.strip_suffix(ending).unwrap_or(name);
    }
    name
}

/// Lists the files in `docs`, each with its name below that folder.
fn files(docs: &Path) -> Result<Vec<(PathBuf, String)>> {
    let folder = match docs.parent() {
        Some(parent) if docs.is_file() => parent,
        _ => docs,
    };
    let mut problems = Problems::default();
    let files = files_below(docs, folder, &mut problems);
    problems.or_value(Some(files))
}
