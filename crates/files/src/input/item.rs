//! A node of a user's file, read as the type that is wanted. A mismatch is noted, and gives `None`.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::cell_list::split_cell;
use super::file::read_text;
use super::keys::same_name;
use super::node::{Content, Node};
use super::place::Place;
use super::problem::{Problem, suggestion};
use super::source::Source;
use super::typos::word_suggestion;
use crate::json::shortened;

/// A value in a user's file, which knows its place and can note problems there.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    source: &'a Source<'a>,
    node: &'a Node,
    /// The key that this item, or the list that it is in, stands under.
    pub key: &'a str,
    pub line: usize,
}

impl<'a> Item<'a> {
    pub(super) fn new(source: &'a Source<'a>, node: &'a Node) -> Self {
        Self {
            source,
            node,
            key: "",
            line: node.line,
        }
    }

    pub fn file(self) -> Arc<str> {
        self.source.name.clone()
    }

    pub fn place(self) -> Place {
        self.source.place(self.line)
    }

    /// Notes a problem on this item's line.
    pub fn problem(self, message: impl Into<String>) {
        self.note(Problem::new(self.place(), message));
    }

    /// Notes a problem on this item's line, with advice on how to mend it.
    pub fn problem_with_help(self, message: impl Into<String>, help: impl Into<String>) {
        self.note(Problem::new(self.place(), message).help(help));
    }

    /// Notes a problem without quoting its line, which may hold a secret.
    pub fn problem_unquoted(self, message: impl Into<String>) {
        self.note(Problem::at_line(&self.source.name, self.line, message));
    }

    fn note(self, problem: Problem) {
        self.source.problems.borrow_mut().push(problem);
    }

    /// Notes that `typed` is not one of `known`, such as an unknown tool.
    pub fn unknown<'k>(self, what: &str, typed: &str, known: impl IntoIterator<Item = &'k str>) {
        self.problem_with_help(
            format!("unknown {what} `{}`", shortened(typed, 80)),
            suggestion(typed, known),
        );
    }

    /// Notes that `typed` is not one of Callsheet's own words, such as an operator.
    pub fn unknown_word(self, what: &str, typed: &str, known: &[&str]) {
        self.problem_with_help(
            format!("unknown {what} `{}`", shortened(typed, 80)),
            word_suggestion(typed, known),
        );
    }

    /// Counts a use of a wrong key in this file, and tells whether it is the first. `kind` names the kind of map.
    pub(super) fn is_first_bad_key(self, kind: &'static str, typed: &str) -> bool {
        let mut seen = self.source.bad_keys.borrow_mut();
        let is_first = seen.insert((kind, typed.to_owned()));
        self.source
            .repeats
            .update(|count| count + usize::from(!is_first));
        is_first
    }

    pub(super) fn is_cell(self) -> bool {
        matches!(self.node.content, Content::Cell(..))
    }

    /// Whether it is spelled `null`, as a program writes it. A value that is merely missing may be a slip.
    pub(super) fn is_written_null(self) -> bool {
        matches!(&self.node.content, Content::Bare(text) if text == "null")
    }

    /// How many problems the file has so far. One mistake should not be reported as two.
    pub fn problem_count(self) -> usize {
        self.source.problems.borrow().0.len() + self.source.repeats.get()
    }

    /// Notes that this item should have been `what`, such as "a list". It always returns `None`.
    pub fn expected<T>(self, what: &str) -> Option<T> {
        let subject = if self.key.is_empty() {
            "this".to_owned()
        } else {
            format!("`{}`", self.key)
        };
        let found = match &self.node.content {
            _ if self.is_null() => "empty".to_owned(),
            Content::Text(text) => format!("the text \"{}\"", shortened(text, 40)),
            Content::Bare(text) | Content::Cell(text, _) => format!("`{}`", shortened(text, 40)),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a map".to_owned(),
        };
        let message = format!("{subject} must be {what}, but it is {found}");
        match self.node.content {
            Content::Map(_) if what == "text" => {
                self.problem_with_help(message, "quote text that holds `: `")
            }
            Content::Text(_) if what.starts_with("a number or") && self.as_number().is_some() => {
                self.problem_with_help(message, "write the number without quotes")
            }
            _ => self.problem(message),
        }
        None
    }

    pub fn is_null(self) -> bool {
        self.node.is_null()
    }

    pub fn is_map(self) -> bool {
        matches!(self.node.structure().content, Content::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.structure().content, Content::List(_))
    }

    /// The text as typed, if this is not a list or a map.
    pub fn scalar(self) -> Option<&'a str> {
        match &self.node.content {
            Content::Text(text) | Content::Bare(text) | Content::Cell(text, _)
                if !self.is_null() =>
            {
                Some(text)
            }
            _ => None,
        }
    }

    /// Text that is not blank.
    pub fn text(self) -> Option<String> {
        self.scalar()
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned)
            .or_else(|| self.expected("text"))
    }

    /// Text without the spaces around it.
    pub fn name(self) -> Option<String> {
        self.text().map(|text| text.trim().to_owned())
    }

    /// The text of the file that this item names, below `folder`.
    pub fn file_text(self, folder: &Path) -> Option<String> {
        let name = self.name()?;
        read_text(&folder.join(&name), &shortened(&name, 80))
            .map_err(|problem| self.problem(problem.to_string()))
            .ok()
    }

    /// True or false, also as `yes`, `no`, `y`, `n`, `1` or `0`.
    pub fn flag(self) -> Option<bool> {
        let word = self.scalar().unwrap_or_default().trim().to_lowercase();
        match word.as_str() {
            "true" | "yes" | "y" | "1" => Some(true),
            "false" | "no" | "n" | "0" => Some(false),
            _ => self.expected("true or false"),
        }
    }

    /// The finite number that this item spells or shows. It notes no problem.
    fn as_number(self) -> Option<f64> {
        let node = self.node.number_shown().unwrap_or(self.node);
        let text = Self { node, ..self }.scalar()?;
        let number: f64 = text.trim().parse().ok()?;
        number.is_finite().then_some(number)
    }

    /// A number from `least` to `most`.
    pub fn number(self, least: f64, most: f64) -> Option<f64> {
        match self.as_number() {
            Some(number) if (least..=most).contains(&number) => Some(number),
            _ => self.expected(&format!("a number from {least} to {most}")),
        }
    }

    /// A whole number from `least` to `most`.
    pub fn count(self, least: u32, most: u32) -> Option<u32> {
        let range = f64::from(least)..=f64::from(most);
        match self.as_number() {
            Some(number) if number.fract() == 0.0 && range.contains(&number) => Some(number as u32),
            _ => self.expected(&format!("a whole number from {least} to {most}")),
        }
    }

    /// One of `options`, in any case and spacing.
    pub fn choice<T: Copy>(self, options: &[T], name: impl Fn(T) -> &'static str) -> Option<T> {
        self.pick(self.key, &self.text()?, options, name)
    }

    /// The option that `typed`, a part of this item, names.
    pub fn pick<T: Copy>(
        self,
        what: &str,
        typed: &str,
        options: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Option<T> {
        let found = options
            .iter()
            .copied()
            .find(|option| same_name(name(*option), typed));
        if found.is_none() {
            let known: Vec<&str> = options.iter().map(|option| name(*option)).collect();
            self.unknown_word(what, typed, &known);
        }
        found
    }

    /// This item as JSON. An unquoted scalar becomes whatever it looks like.
    pub fn value(self) -> Value {
        self.node.to_value()
    }

    /// Bytes that are equal for two items only if every reader would make the same of both.
    pub fn spelling(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        self.node.spell(&mut bytes);
        bytes
    }

    /// A list's items. Anything else is a list of one.
    pub fn list(self) -> Vec<Self> {
        match &self.node.structure().content {
            _ if self.is_null() => Vec::new(),
            Content::List(items) => items
                .iter()
                .map(|node| Self {
                    node,
                    line: node.line,
                    ..self
                })
                .collect(),
            _ => vec![self],
        }
    }

    /// What `read` makes of each item of a list.
    pub fn each<T>(self, read: impl FnMut(Self) -> Option<T>) -> Vec<T> {
        let mut read: Vec<T> = self.list().into_iter().filter_map(read).collect();
        read.shrink_to_fit();
        read
    }

    /// A list of names or short facts, each with its item. In a table's cell, `,` `;` and `|` also
    /// part them.
    pub fn terms(self) -> Vec<(Self, String)> {
        let mut terms = Vec::new();
        for item in self.list() {
            match &item.node.content {
                Content::Cell(text, None) if text.starts_with('[') => {
                    item.expected::<()>("a list");
                }
                Content::Cell(text, None) => {
                    for term in split_cell(text) {
                        terms.push((item, term.to_owned()));
                    }
                }
                _ => {
                    if let Some(term) = item.name() {
                        terms.push((item, term));
                    }
                }
            }
        }
        terms
    }

    /// The [`terms`](Self::terms) without their items.
    pub fn names(self) -> Vec<String> {
        self.terms().into_iter().map(|(_, name)| name).collect()
    }

    /// A program and its arguments. No shell reads them, so one text with spaces is a mistake.
    pub fn command_words(self) -> Option<Vec<String>> {
        let words = self.each(|word| match word.scalar() {
            Some(text) => Some(text.to_owned()),
            None => word.expected("text"),
        });
        match words.first() {
            Some(program) if self.is_list() || !program.contains(' ') => Some(words),
            _ => {
                self.expected("a list of a program and its arguments, such as [python3, agent.py]")
            }
        }
    }

    /// The entry of a map that spells this key. It notes no problem.
    pub fn entry(self, name: &str) -> Option<Self> {
        if !self.is_map() {
            return None;
        }
        let mut entries = self.entries()?.into_iter();
        entries.find(|entry| same_name(entry.key, name))
    }

    /// A map's values, each under its `key`. An empty item is an empty map.
    pub fn entries(self) -> Option<Vec<Self>> {
        if self.is_null() {
            return Some(Vec::new());
        }
        let Content::Map(entries) = &self.node.structure().content else {
            return self.expected("a map of keys and values");
        };
        let items = entries.iter().map(|entry| Self {
            node: &entry.value,
            key: &entry.key,
            line: entry.line,
            ..self
        });
        Some(items.collect())
    }
}
