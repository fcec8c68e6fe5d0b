//! Cuts a document, or a passage of one, into the headings, paragraphs, tables and code that a page draws.
//!
//! A Markdown parser would not do, since a passage may start in the middle of a table, under a copy of its
//! header. Nothing becomes markup: what is not understood stays as it was written.

use std::sync::LazyLock;

use callsheet_text::{marked, words};
use regex::Regex;
use serde::Serialize;

use crate::corpus::Excerpt;
use crate::gate::quotes::holds;

/// A line of this many characters or more is taken to have been broken by an editor.
const WRAPPED_FROM: usize = 60;
/// Fewer words than this may stand in a quote by chance.
const FEWEST_QUOTED_WORDS: usize = 3;

/// What is to stand out in a text.
pub(super) struct Emphasis<'a> {
    pub facts: &'a [String],
    pub quotes: &'a [Excerpt],
}

/// A text in pieces, of which every other is a key fact.
type Pieces = Vec<String>;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Block {
    Heading {
        pieces: Pieces,
        is_quoted: bool,
    },
    Paragraph {
        pieces: Pieces,
        is_quoted: bool,
    },
    Code {
        pieces: Pieces,
        is_quoted: bool,
    },
    /// Its first row is its header.
    Table {
        rows: Vec<Row>,
    },
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Row {
    cells: Vec<Pieces>,
    is_quoted: bool,
}

pub(super) fn blocks(excerpt: &Excerpt, emphasis: &Emphasis) -> Vec<Block> {
    let pieces = |text: &str| -> Pieces {
        let pieces = marked(text, emphasis.facts).into_iter();
        pieces.map(str::to_owned).collect()
    };
    let is_quoted = |text: &str| emphasis.quotes(&excerpt.document, text);
    let lines: Vec<&str> = excerpt.text.lines().collect();
    let mut rest = lines.as_slice();
    let mut blocks = Vec::new();
    while let [line, after @ ..] = rest {
        let mut length = 1;
        if is_fence(line) {
            let code = leading(after, |line| !is_fence(line));
            length = rest.len().min(code.len() + 2);
            let text = code.join("\n");
            blocks.push(Block::Code {
                pieces: pieces(&text),
                is_quoted: is_quoted(&text),
            });
        } else if let Some(heading) = heading_text(line) {
            blocks.push(Block::Heading {
                pieces: pieces(&without_markup(heading)),
                is_quoted: is_quoted(heading),
            });
        } else if starts_table(rest) {
            let table = leading(rest, |line| line.contains('|'));
            length = table.len();
            let mut rows = Vec::new();
            for (index, line) in table.iter().enumerate() {
                // Further down, dashes stand for empty cells.
                if index != 1 || !is_rule(line) {
                    let cells = cells(line).iter().map(|cell| pieces(cell)).collect();
                    rows.push(Row {
                        cells,
                        is_quoted: is_quoted(line),
                    });
                }
            }
            blocks.push(Block::Table { rows });
        } else if !line.trim().is_empty() {
            while !ends_paragraph(&rest[length..]) {
                length += 1;
            }
            let text = unwrapped(&rest[..length]);
            blocks.push(Block::Paragraph {
                pieces: pieces(&without_markup(&text)),
                is_quoted: is_quoted(&text),
            });
        }
        rest = &rest[length..];
    }
    blocks
}

impl Emphasis<'_> {
    /// Whether a block holds one of the quotes from its document, or is a part of one.
    fn quotes(&self, document: &str, text: &str) -> bool {
        let mut quotes = self
            .quotes
            .iter()
            .filter(|quote| quote.document == document);
        quotes.any(|quote| {
            holds(text, &quote.text)
                || (words(text).len() >= FEWEST_QUOTED_WORDS && holds(&quote.text, text))
        })
    }
}

fn leading<'a>(lines: &'a [&'a str], belongs: impl Fn(&str) -> bool) -> &'a [&'a str] {
    &lines[..lines.iter().take_while(|line| belongs(line)).count()]
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") && line.trim().rfind("```") == Some(0)
}

fn heading_text(line: &str) -> Option<&str> {
    let text = line.strip_prefix('#')?.trim_start_matches('#');
    text.strip_prefix(' ')
}

/// Whether a line is the one of dashes under a table's header.
fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
}

fn starts_table(lines: &[&str]) -> bool {
    let has_edge = |line: &str| line.trim_start().starts_with('|');
    matches!(lines, [first, second, ..] if first.contains('|') && (is_rule(second) || has_edge(first) && has_edge(second)))
}

fn ends_paragraph(rest: &[&str]) -> bool {
    rest.first().is_none_or(|line| {
        line.trim().is_empty()
            || is_fence(line)
            || heading_text(line).is_some()
            || starts_table(rest)
    })
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim();
    let mut cells = Vec::new();
    let mut start = usize::from(row.starts_with('|'));
    for (at, _) in row.match_indices('|') {
        if at >= start && !row[..at].ends_with('\\') {
            cells.push(&row[start..at]);
            start = at + 1;
        }
    }
    if start < row.len() {
        cells.push(&row[start..]);
    }
    cells
        .into_iter()
        .map(|cell| without_markup(cell.trim()))
        .collect()
}

/// Joins the lines that an editor broke in mid-sentence. Those of a list stay apart.
fn unwrapped(lines: &[&str]) -> String {
    let mut text = String::new();
    let mut last_width = 0;
    for line in lines {
        let is_item = line
            .trim_start_matches(char::is_numeric)
            .starts_with(['-', '*', '+', '|', '.', ')', '#', ' ']);
        if last_width > 0 {
            text.push(if last_width >= WRAPPED_FROM && !is_item {
                ' '
            } else {
                '\n'
            });
        }
        text += line;
        last_width = line.chars().count();
    }
    text
}

/// Leaves the words of links and of bold text, and takes out anchors and the backslashes before punctuation.
pub(super) fn without_markup(text: &str) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"!?\[((?:\\.|[^\[\]\\])*)\]\([^()\s]*\)|<a (?:name|id)="[^"]*"></a>"#)
            .expect("the pattern is valid")
    });
    static BOLD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\B\*\*([^*\s](?:[^*]*[^*\s])?)\*\*\B").expect("the pattern is valid")
    });
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(`[^`]*`)|\\([[:punct:]])").expect("the pattern is valid"));
    let text = LINK.replace_all(text, "$1");
    let text = BOLD.replace_all(&text, "$1");
    ESCAPE.replace_all(&text, "$1$2").into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn drawn(text: &str) -> Value {
        let excerpt = Excerpt {
            document: "a.md".to_owned(),
            text: text.to_owned(),
        };
        json!(blocks(
            &excerpt,
            &Emphasis {
                facts: &[],
                quotes: &[]
            }
        ))
    }

    fn cells_of(table: &Value) -> Value {
        let rows = table["rows"].as_array().unwrap().iter();
        rows.map(|row| row["cells"].clone()).collect()
    }

    #[test]
    fn a_table_is_found_however_it_is_written() {
        let expected = json!([[["Loan"], ["Fee"]], [["a|b"], ["-"]]]);
        for table in [
            "| Loan | Fee |\n|---|--:|\n| a\\|b | - |",
            "Loan | Fee\r\n--- | ---\r\na\\|b | -",
            "  | **Loan** | [Fee](fees.md) | \n  | a\\|b | - | ",
        ] {
            let blocks = drawn(&format!("## Fees\nAs follows:\n{table}\nThat is all."));
            assert_eq!(blocks[1]["pieces"], json!(["As follows:"]));
            assert_eq!(cells_of(&blocks[2]), expected, "{table}");
            assert_eq!(blocks[3]["pieces"], json!(["That is all."]));
        }
    }

    #[test]
    fn code_and_what_is_not_markup_stay_as_written() {
        let blocks =
            drawn("```sh\n# a | b\n| c\n```\n2**3 or 4**5, `a\\.b`, x | y\n```\nnever closed");
        assert_eq!(blocks[0]["pieces"], json!(["# a | b\n| c"]));
        assert_eq!(blocks[1]["pieces"], json!(["2**3 or 4**5, `a\\.b`, x | y"]));
        assert_eq!(blocks[2]["pieces"], json!(["never closed"]));
    }
}
