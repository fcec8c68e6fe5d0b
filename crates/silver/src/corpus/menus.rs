//! Finds the menus and footers that pages from the web bring with them. Nobody asks about those.

use std::collections::{HashMap, HashSet};

use callsheet_text::words;

/// So many lines in a row that each look like part of a menu are one.
const SHORTEST_MENU: usize = 5;
/// The most words in an entry of a menu.
const LONGEST_ENTRY: usize = 6;
/// A line that is in this many documents is part of their frame.
const FEWEST_COPIES: usize = 3;

/// Knows which lines the documents of a feature share.
pub(super) struct Menus<'a> {
    /// In how many documents each line is.
    copies: HashMap<&'a str, usize>,
    documents: usize,
}

impl<'a> Menus<'a> {
    pub fn of(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut menus = Self {
            copies: HashMap::new(),
            documents: 0,
        };
        for text in texts {
            menus.documents += 1;
            for line in text.lines().map(str::trim).collect::<HashSet<_>>() {
                *menus.copies.entry(line).or_default() += 1;
            }
        }
        menus
    }

    /// Returns a document's text without its menus and footers.
    pub fn strip(&self, text: &str) -> String {
        let mut kept: Vec<&str> = Vec::new();
        let mut run: Vec<&str> = Vec::new();
        let mut in_code = false;
        for line in text.lines() {
            let bare = line.trim();
            let is_fence = bare.starts_with("```");
            in_code ^= is_fence;
            let is_structure = in_code || is_fence || bare.starts_with(['#', '|']);
            if !is_structure && self.is_footer(bare) {
                continue;
            }
            if !is_structure && (bare.is_empty() || self.is_entry(bare)) {
                run.push(line);
            } else {
                end_run(&mut run, &mut kept);
                kept.push(line);
            }
        }
        end_run(&mut run, &mut kept);
        kept.join("\n")
    }

    fn copies_of(&self, line: &str) -> usize {
        self.copies.get(line).copied().unwrap_or(0)
    }

    /// Whether it is a sentence that most of the documents have.
    fn is_footer(&self, line: &str) -> bool {
        let copies = self.copies_of(line);
        copies >= FEWEST_COPIES
            && copies * 2 > self.documents
            && words(line).len() > 3
            && !is_only_links(line)
    }

    /// Whether it is only links, a line that other documents have too, or a bare label.
    fn is_entry(&self, line: &str) -> bool {
        if is_only_links(line) {
            return true;
        }
        // A figure, a "Name: value" or an item of a list says something.
        if line.contains(char::is_numeric)
            || line.contains(':')
            || line.starts_with(['-', '*', '+', '•'])
        {
            return false;
        }
        let is_label = words(line).len() <= LONGEST_ENTRY && !line.ends_with(['.', '。', ';', ',']);
        is_label || self.copies_of(line) >= FEWEST_COPIES
    }
}

/// Keeps a run of lines that is too short for a menu, or that the line before introduces as a list.
fn end_run<'t>(run: &mut Vec<&'t str>, kept: &mut Vec<&'t str>) {
    let entries = run.iter().filter(|line| !line.trim().is_empty()).count();
    let is_introduced = kept
        .last()
        .is_some_and(|line| line.trim_end().ends_with(':'));
    if entries < SHORTEST_MENU || is_introduced {
        kept.append(run);
    } else {
        run.clear();
        kept.push("");
    }
}

fn is_only_links(line: &str) -> bool {
    let text = without_link_targets(line);
    let mut outside = text
        .split(']')
        .map(|piece| piece.split('[').next().unwrap_or(piece));
    line.contains("](") && outside.all(|piece| words(piece).is_empty())
}

/// Takes the `(address)` from each Markdown link, as a reader would.
pub(crate) fn without_link_targets(text: &str) -> String {
    let mut pieces = text.split("](");
    let mut read = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        read.push(']');
        read.push_str(piece.split_once(')').map_or(piece, |(_, after)| after));
    }
    read
}
