//! A run as a comment on a pull request: the verdict first, and short enough to be posted.

use callsheet_runs::compare::Comparison;
use callsheet_runs::{Run, RunError, Summary};
use console::strip_ansi_codes;

use crate::comparison::{Rows, TABLES, cells, change_rows, difference_rows, header, headline};
use crate::families;
use crate::figures::{count, percent, thousands};
use crate::terminal::{self, line};

const MOST_ROWS: usize = 60;
const MOST_REASONS: usize = 10;
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_FAILURES: usize = 20;

pub fn markdown(run: &Run, comparison: Option<&Comparison>) -> Result<String, RunError> {
    let summary = Summary::of(run);
    let mut totals = terminal::total_rows(&summary);
    let blocks = match comparison {
        Some(comparison) => {
            totals.splice(
                0..0,
                difference_rows(comparison)
                    .into_iter()
                    .map(|(label, text)| (versus(label), text)),
            );
            totals.extend(change_rows(comparison));
            [
                vec![verdict(&summary, comparison), list(totals)],
                compared_tables(comparison),
            ]
            .concat()
        }
        None => [vec![standing(&summary), list(totals)], tables(&summary)].concat(),
    };
    let parents =
        (!summary.parents.is_empty()).then(|| table(families::HEADER, families::rows(&summary)));
    let text = blocks
        .into_iter()
        .chain(parents)
        .collect::<Vec<_>>()
        .join("\n");
    let failures = failures(run, MOST_BYTES.saturating_sub(text.len()))?;
    Ok(text + &failures)
}

pub(crate) fn is_report(text: &str) -> bool {
    text.starts_with("## ")
        && !text
            .split("<details>")
            .next()
            .unwrap_or(text)
            .contains("\n## ")
        && ["Suite", "Trials", "Pass rate"]
            .iter()
            .all(|label| text.contains(&format!("\n- **{label}:** ")))
}

fn versus(label: &str) -> &'static str {
    if label == "Test" {
        "Test, against the baseline"
    } else {
        "Agent, against the baseline"
    }
}

fn verdict(summary: &Summary, comparison: &Comparison) -> String {
    let further = comparison
        .reasons
        .iter()
        .take(MOST_REASONS)
        .skip(1)
        .cloned();
    let reasons: String = [headline(comparison)]
        .into_iter()
        .chain(further)
        .map(|why| format!("> - {}\n", text(&why, 500)))
        .collect();
    let remedy = comparison
        .remedy
        .as_ref()
        .map(|remedy| format!("\n{}\n", text(&remedy.message, 500)));
    format!(
        "## {}: {}\n\n{reasons}{}",
        text(&summary.suite, 80),
        comparison.verdict.name(),
        remedy.unwrap_or_default()
    )
}

fn standing(summary: &Summary) -> String {
    let standing = terminal::standing(summary);
    let standing = strip_ansi_codes(&standing);
    let (label, reason) = standing.split_once("  ").unwrap_or_default();
    format!(
        "## {}: {}\n\n> {}\n",
        text(&summary.suite, 80),
        label.to_lowercase(),
        text(reason, 500)
    )
}

fn list(rows: Rows) -> String {
    rows.iter()
        .map(|(label, value)| format!("- **{label}:** {}\n", text(value, 500)))
        .collect()
}

fn compared_tables(comparison: &Comparison) -> Vec<String> {
    let of_kind = |(kind, title)| {
        let mut figures: Vec<_> = comparison
            .figures
            .iter()
            .filter(|figure| figure.kind == kind)
            .collect();
        if figures.len() > MOST_ROWS {
            figures.sort_by_key(|figure| std::cmp::Reverse(figure.finding));
        }
        table(header(title), figures.into_iter().map(cells).collect())
    };
    TABLES.map(of_kind).into()
}

fn tables(summary: &Summary) -> Vec<String> {
    let cases = |cases: usize| thousands(cases as u64);
    let categories = summary.categories.iter().map(|(name, rates)| {
        [
            name.clone(),
            cases(rates.cases),
            percent(rates.pass_rate),
            format!("{:.2}", rates.score),
        ]
    });
    let dimensions = summary.dimensions.iter().map(|(name, rates)| {
        [
            name.to_string(),
            cases(rates.cases),
            percent(rates.pass_rate),
        ]
    });
    vec![
        table(
            ["Category", "Cases", "Pass rate", "Score"],
            categories.collect(),
        ),
        table(["Dimension", "Cases", "Pass rate"], dimensions.collect()),
    ]
}

fn table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    let row = |cells: &[String; N]| {
        format!(
            "| {} |\n",
            cells.each_ref().map(|cell| text(cell, 60)).join(" | ")
        )
    };
    let shown: String = rows.iter().take(MOST_ROWS).map(row).collect();
    let more =
        (rows.len() > MOST_ROWS).then(|| format!("\nAnd {} more.\n", rows.len() - MOST_ROWS));
    format!(
        "| {} |\n|---|{}\n{shown}{}",
        header.join(" | "),
        "--:|".repeat(N - 1),
        more.unwrap_or_default()
    )
}

/// The worst trial of each case that did not pass, as far as there is room.
fn failures(run: &Run, room: usize) -> Result<String, RunError> {
    let worst = run.worst_outcomes();
    if worst.is_empty() {
        return Ok(String::new());
    }
    let (mut body, mut shown) = (String::new(), 0);
    for trial in run.trials(worst.iter().copied().take(MOST_FAILURES))? {
        let failure = strip_ansi_codes(&terminal::failure(&trial?, "")).into_owned() + "\n";
        if body.len() + failure.len() > room {
            break;
        }
        (body, shown) = (body + &failure, shown + 1);
    }
    // Longer than any run of backticks inside, so that an agent's reply cannot close it.
    let fence = "`".repeat(
        body.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(2)
            + 1,
    );
    let shown = if shown < worst.len() {
        format!(", of which {shown} are shown")
    } else {
        String::new()
    };
    let title = format!("{} did not always pass{shown}", count(worst.len(), "case"));
    Ok(format!(
        "\n<details><summary>{title}</summary>\n\n{fence}text\n{}\n{fence}\n\n</details>\n",
        body.trim_end()
    ))
}

/// One line that is shown as it was written: it holds no markup, link or mention.
fn text(raw: &str, most: usize) -> String {
    let chars: Vec<char> = line(raw, most).chars().collect();
    let mut text = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let after = |start: &str| chars[..index].ends_with(&start.chars().collect::<Vec<_>>());
        let in_word = index > 0 && chars[index - 1].is_alphanumeric();
        let in_word = in_word
            && chars
                .get(index + 1)
                .is_some_and(|next| next.is_alphanumeric());
        match c {
            '_' if in_word => text.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => {
                text.extend(['\\', c])
            }
            // A backslash does not stop these from being linked. A space of no width does.
            '@' | '#' => text.extend([c, '\u{200B}']),
            '/' if after(":") => text.extend(['\u{200B}', c]),
            '.' if after("www") => text.extend(['\u{200B}', c]),
            _ => text.push(c),
        }
    }
    text
}
