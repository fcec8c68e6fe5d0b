//! Several agents side by side.

use callsheet_runs::rank::Ranking;
use console::style;

use super::table::Table;
use crate::figures::count;
use crate::safe_text::line;
use crate::views::ranking::{
    AgentRow, agent_rows, beaten, cell_text, critical_failures, finding, headline, notes, reasons,
    unranked,
};

const MOST_CASES: usize = 30;
const MOST_PAIRS: usize = 15;
const MOST_NAME_CHARS: usize = 48;
const MOST_LINE_CHARS: usize = 700;

/// The cases on which the agents differ, their figures, and which is first.
pub fn ranking(ranking: &Ranking) -> String {
    let rows = agent_rows(ranking);
    let mut parts = vec![
        grid(ranking, &rows),
        figures(ranking, &rows),
        differences(ranking, &rows),
        list("Critical failures", &critical_failures(ranking)),
        list("Beaten on every count", &beaten(ranking)),
        list("Not ranked", &unranked(ranking)),
        list("Notes", &notes(ranking)),
    ];
    parts.retain(|part| !part.is_empty());
    parts.push(titled(&headline(ranking), &reasons(ranking)));
    parts.join("\n")
}

fn figures(ranking: &Ranking, rows: &[AgentRow]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new(&[
        "Agent",
        "Rank",
        "Pass rate",
        "95% interval",
        "Critical",
        "$ a passed case",
        "Median",
        "95th pct",
    ]);
    // Names from several settings may differ only at their ends, so a long one stands under the table.
    let mut long_names = String::new();
    for (agent, row) in ranking.agents.iter().zip(rows) {
        let mut name = format!("{}: {}", row.letter, agent.figures.agent);
        if name.chars().count() > MOST_NAME_CHARS {
            long_names += &format!("{}\n", line(&name, MOST_LINE_CHARS));
            name.clone_from(&row.letter);
        }
        table.row([
            &name,
            &agent.rank.to_string(),
            &row.pass_rate,
            &row.interval,
            &row.critical,
            &row.cost,
            &row.median,
            &row.p95,
        ]);
    }
    table.to_string() + &long_names
}

fn differences(ranking: &Ranking, rows: &[AgentRow]) -> String {
    let Some(first) = ranking.differences.first() else {
        return String::new();
    };
    let letter = |name: &String| {
        let mut agents = ranking.agents.iter().zip(rows);
        let found = agents.find(|(agent, _)| agent.figures.agent == *name);
        found.map_or("", |(_, row)| row.letter.as_str())
    };
    let needed = format!("Needs p ≤ {:.4}", first.p_needed);
    let mut table = Table::new(&["Pass rates", "Points", "Finding", &needed]);
    for pair in ranking.differences.iter().take(MOST_PAIRS) {
        let [words, p_value] = finding(pair);
        table.row([
            format!("{} against {}", letter(&pair.higher), letter(&pair.lower)),
            format!("{:+.1}", pair.difference * 100.0),
            words,
            p_value,
        ]);
    }
    table.to_string() + &left_out(ranking.differences.len(), MOST_PAIRS, "more pair")
}

fn grid(ranking: &Ranking, rows: &[AgentRow]) -> String {
    if ranking.grid.is_empty() {
        return String::new();
    }
    let mut header = vec!["Case"];
    header.extend(rows.iter().map(|row| row.letter.as_str()));
    let mut table = Table::new(&header);
    for row in ranking.grid.iter().take(MOST_CASES) {
        table.row(
            [row.case.clone()]
                .into_iter()
                .chain(row.cells.iter().map(cell_text)),
        );
    }
    table.to_string() + &left_out(ranking.grid.len(), MOST_CASES, "more case")
}

fn left_out(all: usize, shown: usize, noun: &str) -> String {
    if all <= shown {
        return String::new();
    }
    format!(
        "and {}, in the JSON and on the page\n",
        count(all - shown, noun)
    )
}

/// Some lines under a title, or nothing if there are none.
fn list(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    titled(title, lines)
}

fn titled(title: &str, lines: &[String]) -> String {
    let mut out = format!("{}\n", style(line(title, MOST_LINE_CHARS)).bold());
    for text in lines {
        out += &format!("  {}\n", line(text, MOST_LINE_CHARS));
    }
    out
}
