//! A user's file while it is read.

use crate::redact::hide_in_message;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

use super::node::{Node, SyntaxError, TopLists};
use super::place::Place;
use super::problem::{Problem, Problems};
use super::yaml;
use crate::json::shortened;

const SNIPPET_CHARS: usize = 160;

/// One file, and the problems found in it so far.
pub(super) struct Source<'a> {
    pub name: Arc<str>,
    text: &'a str,
    /// Where each line starts in the text. It is only worked out once a place is asked for.
    line_starts: OnceCell<Vec<usize>>,
    pub problems: RefCell<Problems>,
    /// The wrong keys that have been reported, each with the kind of map that it was in.
    pub bad_keys: RefCell<HashSet<(&'static str, String)>>,
    /// How often one of those has come again.
    pub repeats: Cell<usize>,
}

impl<'a> Source<'a> {
    pub fn new(name: &str, text: &'a str) -> Self {
        Self {
            name: name.into(),
            text,
            line_starts: OnceCell::new(),
            problems: RefCell::default(),
            bad_keys: RefCell::default(),
            repeats: Cell::default(),
        }
    }

    /// Calls `each` with every YAML document, and notes the values that lost some of their text.
    pub fn parse_yaml(
        &self,
        top_lists: TopLists,
        each: &mut dyn FnMut(Node),
    ) -> Result<(), SyntaxError> {
        let mut lost_text = Vec::new();
        let parsed = yaml::parse(self.text, top_lists, each, &mut lost_text);
        for loss in lost_text {
            self.note(loss);
        }
        parsed
    }

    /// Notes a syntax error as a problem, with help for the common slips of pasted text.
    fn note(&self, SyntaxError { line, message }: SyntaxError) {
        let place = self.place(line);
        let help = if place.snippet.starts_with("```") {
            Some("remove the Markdown fence around the file's content")
        } else if message.starts_with("this is not valid")
            && (place.snippet.contains('\u{a0}') || self.text.contains(":\u{a0}"))
        {
            Some("a no-break space, as pasted from a web page, is no space here: type a plain one")
        } else {
            None
        };
        self.problems.borrow_mut().push(Problem {
            help: help.map(str::to_owned),
            ..Problem::new(place, message)
        });
    }

    /// Returns all the file's problems in the order of their lines, with the parser's if it
    /// gave up.
    pub fn finish(&self, parsed: Result<(), SyntaxError>) -> Problems {
        if let Err(error) = parsed {
            self.note(error);
        }
        let mut problems = self.problems.take();
        problems.0.sort_by_key(|problem| problem.at.line);
        problems
    }

    /// The place of a line, with the line's text as its snippet.
    pub fn place(&self, line: usize) -> Place {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(end, _)| end + 1))
                .collect()
        });
        let start = line.checked_sub(1).and_then(|index| starts.get(index));
        let end = starts.get(line).copied().unwrap_or(self.text.len());
        let snippet = start.map_or("", |start| self.text[*start..end].trim());
        // A password is hidden before the line is cut, which could leave a half that does not look like one.
        Place {
            file: self.name.clone(),
            line,
            snippet: shortened(
                &hide_in_message(&shortened(snippet, 10 * SNIPPET_CHARS)),
                SNIPPET_CHARS,
            ),
        }
    }
}
