//! A node of a user's file, read as the type that is wanted. A mismatch is noted, and gives `None`.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::commas::comma_is_in_date;
use super::node::{Kind, Node};
use super::{Place, Problem, Source, read_text, same_name, suggestion};
use crate::json::shortened;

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

    pub fn problem(self, message: impl Into<String>) {
        self.source
            .problems
            .borrow_mut()
            .push(Problem::new(self.place(), message));
    }

    pub fn problem_with_help(self, message: impl Into<String>, help: impl Into<String>) {
        self.source
            .problems
            .borrow_mut()
            .push(Problem::new(self.place(), message).help(help));
    }

    /// For a line that may hold a secret.
    pub fn problem_unquoted(self, message: impl Into<String>) {
        self.source.problems.borrow_mut().push(Problem::at_line(
            &self.source.name,
            self.line,
            message,
        ));
    }

    /// Notes that `typed` is not one of `known`, such as an unknown tool.
    pub fn unknown<'k>(self, what: &str, typed: &str, known: impl IntoIterator<Item = &'k str>) {
        self.problem_with_help(
            format!("unknown {what} `{}`", shortened(typed, 80)),
            suggestion(typed, known),
        );
    }

    /// Notes an unknown key, or once for all its rows, an unknown column.
    pub(super) fn unknown_key(self, typed: &str, known: Vec<&str>, has_metadata: bool) {
        if !matches!(self.node.kind, Kind::Cell(..)) {
            return self.unknown("key", typed, known);
        }
        if *self
            .source
            .unknown_columns
            .borrow_mut()
            .entry(typed.to_owned())
            .and_modify(|rows| *rows += 1)
            .or_insert(1)
            == 1
        {
            let (name, guess) = (shortened(typed, 80), suggestion(typed, known));
            let keep = format!("to keep a column of your own, name it `metadata.{name}`");
            let help = match has_metadata {
                true if guess.ends_with('?') => format!("{guess} Or, {keep}"),
                true => keep,
                false => guess,
            };
            self.problem_with_help(format!("unknown column `{name}`"), help);
        }
    }

    /// How many problems the file has so far. One mistake should not be reported as two.
    pub fn problem_count(self) -> usize {
        self.source.problems.borrow().0.len()
            + self.source.unknown_columns.borrow().values().sum::<usize>()
    }

    pub fn expected<T>(self, what: &str) -> Option<T> {
        let subject = if self.key.is_empty() {
            "this".to_owned()
        } else {
            format!("`{}`", self.key)
        };
        let found = match &self.node.kind {
            _ if self.is_null() => "empty".to_owned(),
            Kind::Text(text) => format!("the text \"{}\"", shortened(text, 40)),
            Kind::Bare(text) | Kind::Cell(text, _) => format!("`{}`", shortened(text, 40)),
            Kind::List(_) => "a list".to_owned(),
            Kind::Map(_) => "a map".to_owned(),
        };
        let message = format!("{subject} must be {what}, but it is {found}");
        match self.node.kind {
            Kind::Map(_) if what == "text" => {
                self.problem_with_help(message, "quote text that holds `: `")
            }
            Kind::Text(_) if what.starts_with("a number or") && self.parsed().is_some() => {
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
        matches!(self.node.structure().kind, Kind::Map(_))
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.structure().kind, Kind::List(_))
    }

    /// The text as typed, if this is not a list or a map.
    pub fn scalar(self) -> Option<&'a str> {
        match &self.node.kind {
            Kind::Text(text) | Kind::Bare(text) | Kind::Cell(text, _) if !self.is_null() => {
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

    pub fn flag(self) -> Option<bool> {
        match self
            .scalar()
            .unwrap_or_default()
            .trim()
            .to_lowercase()
            .as_str()
        {
            "true" | "yes" | "y" | "1" => Some(true),
            "false" | "no" | "n" | "0" => Some(false),
            _ => self.expected("true or false"),
        }
    }

    fn parsed(self) -> Option<f64> {
        Self {
            node: self.node.number_shown().unwrap_or(self.node),
            ..self
        }
        .scalar()?
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
    }

    pub fn number(self, least: f64, most: f64) -> Option<f64> {
        let number = self
            .parsed()
            .filter(|number| (least..=most).contains(number));
        number.or_else(|| self.expected(&format!("a number from {least} to {most}")))
    }

    pub fn count(self, least: u32, most: u32) -> Option<u32> {
        let fits = |number: &f64| {
            number.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(number)
        };
        let count = self.parsed().filter(fits).map(|number| number as u32);
        count.or_else(|| self.expected(&format!("a whole number from {least} to {most}")))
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
            self.unknown(what, typed, options.iter().map(|option| name(*option)));
        }
        found
    }

    pub fn value(self) -> Value {
        self.node.to_value()
    }

    /// A list's items. Anything else is a list of one.
    pub fn list(self) -> Vec<Self> {
        match &self.node.structure().kind {
            _ if self.is_null() => Vec::new(),
            Kind::List(items) => items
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

    /// A list of names or short facts, each with its item. In a table's cell, `,` `;` and `|` also part them.
    pub fn terms(self) -> Vec<(Self, String)> {
        let split = |item: Self| match &item.node.kind {
            Kind::Cell(text, None) if text.starts_with('[') => {
                item.expected("a list").into_iter().collect()
            }
            Kind::Cell(text, None) => split_cell(text)
                .map(|term| (item, term.to_owned()))
                .collect(),
            _ => item
                .name()
                .map(|term| (item, term))
                .into_iter()
                .collect::<Vec<_>>(),
        };
        self.list().into_iter().flat_map(split).collect()
    }

    pub fn names(self) -> Vec<String> {
        self.terms().into_iter().map(|(_, name)| name).collect()
    }

    /// A map's values, each under its `key`. An empty item is an empty map.
    pub fn entries(self) -> Option<Vec<Self>> {
        match &self.node.structure().kind {
            _ if self.is_null() => Some(Vec::new()),
            Kind::Map(entries) => Some(
                entries
                    .iter()
                    .map(|entry| Self {
                        node: &entry.value,
                        key: &entry.key,
                        line: entry.line,
                        ..self
                    })
                    .collect(),
            ),
            _ => self.expected("a map of keys and values"),
        }
    }
}

/// A comma between digits belongs to a number, and one before a year to a date.
fn split_cell(text: &str) -> impl Iterator<Item = &str> {
    let digit_at = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    let in_number = move |at: usize| {
        let before = text[..at]
            .chars()
            .rev()
            .take(40)
            .find(|c| !c.is_ascii_digit() && *c != ',');
        let thousands = (1..=3).all(|ahead| digit_at(at + ahead)) && !digit_at(at + 4);
        at > 0
            && digit_at(at - 1)
            && (thousands || digit_at(at + 1) && !before.is_some_and(char::is_alphabetic))
    };
    let breaks = text
        .match_indices([',', ';', '|'])
        .filter(move |(at, mark)| {
            *mark != "," || !(in_number(*at) || comma_is_in_date(&text[..*at], &text[*at + 1..]))
        });
    let mut start = 0;
    let pieces = breaks
        .map(|(at, _)| at)
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    pieces.map(str::trim).filter(|piece| !piece.is_empty())
}
