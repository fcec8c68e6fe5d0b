//! A run as a comment on a pull request: the verdict first, and short enough to be posted.

use std::cmp::Reverse;

use callsheet_files::json::shortened;
use callsheet_runs::causes::Causes;
use callsheet_runs::compare::Comparison;
use callsheet_runs::{Run, RunError, Summary};

use crate::excerpts::causes::{cause_body, cause_line, error_excerpt, error_groups};
use crate::excerpts::colours::Colours;
use crate::excerpts::undecided::undecided_excerpt;
use crate::figures::count;
use crate::safe_text::line;
use crate::views::attacks::{attack_change_tables, attack_tables};
use crate::views::comparison::{
    FIGURE_KINDS, agent_differences, change_rows, figure_table, figures_of_kind, reasons,
    test_differences, verdict_label,
};
use crate::views::layout::{LabelledRow, TableView};
use crate::views::summary::{
    dimension_table, family_table, group_table, standing_label, standing_reason, total_rows,
};

const MOST_ROWS: usize = 60;
const MOST_REASONS: usize = 10;
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_UNDECIDED_CHARS: usize = 5_000;
const MOST_EXAMPLES: usize = 20;

/// A run's verdict, figures and causes of failure in Markdown.
pub fn markdown(run: &Run, comparison: Option<&Comparison>) -> Result<String, RunError> {
    let summary = Summary::of(run);
    let mut blocks = match comparison {
        Some(comparison) => blocks_against_baseline(&summary, comparison),
        None => blocks_without_baseline(&summary),
    };
    let attacks = match comparison.and_then(|comparison| comparison.attacks.as_ref()) {
        Some(change) => attack_change_tables(change),
        None => summary.attacks.iter().flat_map(attack_tables).collect(),
    };
    blocks.extend(attacks.iter().map(table));
    if !summary.parents.is_empty() {
        blocks.push(table(&family_table(&summary)));
    }
    let undecided = undecided_excerpt(run, Colours::Never)?;
    if !undecided.is_empty() {
        blocks.push(code_block(&shortened(
            undecided.trim_end(),
            MOST_UNDECIDED_CHARS,
        )));
    }
    let text = blocks.join("\n");
    let failures = failures(run, comparison, MOST_BYTES.saturating_sub(text.len()))?;
    Ok(text + &failures)
}

/// Whether this is one report and nothing more. A document that quotes one has other headings.
pub(crate) fn is_report(text: &str) -> bool {
    let before_failures = text.split("<details>").next().unwrap_or(text);
    let has_one_heading = text.starts_with("## ") && !before_failures.contains("\n## ");
    let has_row = |label: &str| text.contains(&format!("\n- **{label}:** "));
    has_one_heading && has_row("Suite") && has_row("Trials") && has_row("Pass rate")
}

/// The suite's name, and how much of it was run if that is not all.
fn subject(summary: &Summary) -> String {
    let suite = escape(&summary.suite, 80);
    match &summary.selection {
        Some(some) => format!("{suite}, {} of {} cases", some.cases, some.suite_cases),
        None => suite,
    }
}

fn blocks_without_baseline(summary: &Summary) -> Vec<String> {
    let opening = format!(
        "## {}: {}\n\n> {}\n",
        subject(summary),
        standing_label(summary.standing),
        escape(&standing_reason(summary), 500)
    );
    vec![
        opening,
        list(&total_rows(summary)),
        table(&group_table("Category", &summary.categories)),
        table(&dimension_table(summary)),
    ]
}

fn blocks_against_baseline(summary: &Summary, comparison: &Comparison) -> Vec<String> {
    let mut opening = format!("## {}: {}\n\n", subject(summary), verdict_label(comparison));
    for reason in reasons(comparison).iter().take(MOST_REASONS) {
        opening += &format!("> - {}\n", escape(reason, 500));
    }
    if let Some(remedy) = &comparison.remedy {
        opening += &format!("\n{}\n", escape(&remedy.message, 500));
    }

    let mut rows = vec![
        LabelledRow::new("Test, against the baseline", test_differences(comparison)),
        LabelledRow::new("Agent, against the baseline", agent_differences(comparison)),
    ];
    rows.extend(total_rows(summary));
    rows.extend(change_rows(comparison));

    let mut blocks = vec![opening, list(&rows)];
    for kind in FIGURE_KINDS {
        let mut figures = figures_of_kind(comparison, kind);
        if figures.is_empty() {
            continue;
        }
        if figures.len() > MOST_ROWS {
            // Not all will be shown, so the worst go first.
            figures.sort_by_key(|figure| Reverse(figure.finding));
        }
        blocks.push(table(&figure_table(kind, &figures)));
    }
    blocks
}

fn list(rows: &[LabelledRow]) -> String {
    rows.iter()
        .map(|row| format!("- **{}:** {}\n", row.label, escape(&row.text, 500)))
        .collect()
}

fn table(view: &TableView) -> String {
    let mut out = format!("| {} |\n", view.header.join(" | "));
    out += &format!("|---|{}\n", "--:|".repeat(view.header.len() - 1));
    for row in view.rows.iter().take(MOST_ROWS) {
        let cells: Vec<String> = row.iter().map(|cell| escape(cell, 60)).collect();
        out += &format!("| {} |\n", cells.join(" | "));
    }
    if view.rows.len() > MOST_ROWS {
        out += &format!("\nAnd {} more.\n", view.rows.len() - MOST_ROWS);
    }
    out
}

/// Each cause of failure and each error with an example, as far as they fit in `room` bytes.
fn failures(run: &Run, comparison: Option<&Comparison>, room: usize) -> Result<String, RunError> {
    let (causes, errors) = (Causes::of(run)?.causes, error_groups(run)?);
    let mut excerpts = Vec::new();
    for (index, cause) in causes.iter().enumerate().take(MOST_EXAMPLES) {
        let heading = cause_line(index + 1, cause, comparison, Colours::Never);
        excerpts.push(heading + &cause_body(run, cause, Colours::Never)?);
    }
    for group in errors.iter().take(MOST_EXAMPLES) {
        excerpts.push(error_excerpt(run, group, Colours::Never)?);
    }
    let mut body = String::new();
    let mut shown = 0;
    for excerpt in excerpts {
        if body.len() + excerpt.len() > room {
            break;
        }
        body += &format!("{excerpt}\n");
        shown += 1;
    }
    let of_failure = format!("{} of failure", count(causes.len(), "cause"));
    let of_error = format!("{} of error", count(errors.len(), "kind"));
    let mut title = match (causes.len(), errors.len()) {
        (0, 0) => return Ok(String::new()),
        (_, 0) => of_failure,
        (0, _) => of_error,
        _ => format!("{of_failure} and {of_error}"),
    };
    if shown < causes.len() + errors.len() {
        title += &format!(", of which {shown} are shown");
    }
    let block = code_block(body.trim_end());
    Ok(format!(
        "\n<details><summary>{title}</summary>\n\n{block}\n</details>\n"
    ))
}

/// The fence is longer than any run of backticks inside, so that an agent's reply cannot close it.
fn code_block(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// One line of at most `most` characters that is shown as it was written: it holds no markup,
/// link or mention.
fn escape(raw: &str, most: usize) -> String {
    const ZERO_WIDTH_SPACE: char = '\u{200B}';
    let raw = line(raw, most);
    let mut out = String::new();
    for (at, c) in raw.char_indices() {
        let (before, after) = (&raw[..at], &raw[at + c.len_utf8()..]);
        let is_in_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            '_' if is_in_word => out.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => {
                out.extend(['\\', c])
            }
            // A backslash does not stop these from being linked. A space of no width does.
            '@' | '#' => out.extend([c, ZERO_WIDTH_SPACE]),
            '/' if before.ends_with(':') => out.extend([ZERO_WIDTH_SPACE, c]),
            '.' if before.ends_with("www") => out.extend([ZERO_WIDTH_SPACE, c]),
            _ => out.push(c),
        }
    }
    out
}
