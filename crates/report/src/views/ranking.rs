//! What is shown of a ranking. The terminal and the page use the same words.

use callsheet_files::prose::{dollars, listed};
use callsheet_runs::rank::{AgentFigures, Count, Difference, GridCell, RankedAgent, Ranking};
use serde::Serialize;

use crate::figures::{count, percent, seconds};

/// One ranked agent's figures as text.
#[derive(Serialize)]
pub(crate) struct AgentRow {
    /// Stands for the agent where its name has no room.
    pub letter: String,
    pub pass_rate: String,
    pub interval: String,
    pub critical: String,
    pub cost: String,
    pub median: String,
    pub p95: String,
}

pub(crate) fn agent_rows(ranking: &Ranking) -> Vec<AgentRow> {
    let mut rows = Vec::new();
    for (index, RankedAgent { figures, .. }) in ranking.agents.iter().enumerate() {
        let [low, high] = figures.interval.map(percent);
        let time = |value: Option<f64>| value.map_or("unknown".to_owned(), seconds);
        rows.push(AgentRow {
            letter: letter(index),
            pass_rate: percent(figures.pass_rate),
            interval: format!("{low} to {high}"),
            critical: match figures.critical_cases.len() {
                0 => "none".to_owned(),
                cases => count(cases, "case"),
            },
            cost: match (figures.cost_per_passed_case, figures.cost_per_trial) {
                (Some(cost), _) => dollars(cost),
                (None, Some(_)) => "no pass".to_owned(),
                (None, None) => "unknown".to_owned(),
            },
            median: time(figures.latency.map(|latency| latency.p50)),
            p95: time(figures.latency.map(|latency| latency.p95)),
        });
    }
    rows
}

/// A to Z, and then AA, as a spreadsheet names its columns.
fn letter(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => last.to_string(),
        rounds => format!("{}{last}", letter(rounds - 1)),
    }
}

/// Which agent is first.
pub(crate) fn headline(ranking: &Ranking) -> String {
    let first = ranking.agents.iter().filter(|agent| agent.rank == 1);
    let names: Vec<&String> = first.map(|agent| &agent.figures.agent).collect();
    match names.as_slice() {
        [] => "No run can be ranked".to_owned(),
        [only] if ranking.agents.len() == 1 => format!("Only {only} can be ranked"),
        [only] => format!("{only} ranks first"),
        _ => format!("{} agents are level in first place", names.len()),
    }
}

/// How far the first place can be relied on.
pub(crate) fn reasons(ranking: &Ranking) -> Vec<String> {
    let mut reasons = Vec::new();
    if let Some((first, others)) = ranking.agents.split_first() {
        let name = &first.figures.agent;
        if others.first().is_some_and(|second| second.rank == 1) {
            reasons.push(format!("The first one listed is {name}."));
        }
        if first.figures.critical > 0 {
            reasons.push("Every ranked agent has a critical failure.".to_owned());
        } else if first.figures.pass_rate == 0.0 {
            reasons.push(format!("{name} passed nothing."));
        }
        let [mut higher, mut close, mut lower]: [Vec<&String>; 3] = Default::default();
        for other in others {
            let other = &other.figures;
            if other.pass_rate > first.figures.pass_rate && other.critical > 0 {
                higher.push(&other.agent);
            } else if ranking
                .difference(name, &other.agent)
                .is_some_and(|pair| pair.significant)
            {
                lower.push(&other.agent);
            } else {
                close.push(&other.agent);
            }
        }
        for (names, before, after) in [
            (lower, "Its lead in pass rate over", "is more than chance"),
            (
                close,
                "Its pass rate cannot be told from that of",
                "on these trials",
            ),
            // This names another agent, so it comes after the sentences that call the first one "it".
            (
                higher,
                "The higher pass rate of",
                "does not make up for critical failures",
            ),
        ] {
            if !names.is_empty() {
                reasons.push(format!("{before} {} {after}.", listed(names, ", ")));
            }
        }
    }
    if !ranking.unranked.is_empty() {
        let runs = count(ranking.unranked.len(), "run");
        reasons.push(format!(
            "{runs} could not be ranked, and may be better or worse."
        ));
    }
    reasons
}

/// The agents with a critical failure, ranked or not, each with its cases.
pub(crate) fn critical_failures(ranking: &Ranking) -> Vec<String> {
    let mut lines = Vec::new();
    for agent in all_figures(ranking).filter(|agent| agent.critical > 0) {
        let (trials, cases) = (
            count(agent.critical, "trial"),
            listed(&agent.critical_cases, ", "),
        );
        lines.push(format!("{}: {trials}, in {cases}", agent.agent));
    }
    lines
}

pub(crate) fn beaten(ranking: &Ranking) -> Vec<String> {
    let mut lines = Vec::new();
    for agent in ranking
        .agents
        .iter()
        .filter(|agent| !agent.beaten_by.is_empty())
    {
        lines.push(format!(
            "{}, by {}",
            agent.figures.agent,
            listed(&agent.beaten_by, ", ")
        ));
    }
    lines
}

pub(crate) fn unranked(ranking: &Ranking) -> Vec<String> {
    let mut lines = Vec::new();
    for run in &ranking.unranked {
        let (figures, reason) = (&run.figures, &run.reason);
        let mut rate = percent(figures.pass_rate);
        if figures.pass_rate_max > figures.pass_rate {
            rate = format!("from {rate} to {}", percent(figures.pass_rate_max));
        }
        lines.push(format!(
            "{}: {reason}. Its pass rate is {rate}.",
            figures.agent
        ));
    }
    lines
}

/// What a reader should know before relying on the figures.
pub(crate) fn notes(ranking: &Ranking) -> Vec<String> {
    let mut notes = Vec::new();
    let ranked: Vec<&AgentFigures> = ranking.agents.iter().map(|agent| &agent.figures).collect();
    if ranking.counts.contains(&Count::CostPerPassedCase) {
        for agent in ranked.iter().filter(|agent| agent.cost_per_trial.is_none()) {
            let causes = listed(&agent.cost.unknown, "; ");
            notes.push(format!("The cost of {} is unknown: {causes}.", agent.agent));
        }
    } else if !ranked.is_empty() {
        notes.push("No agent's cost is known, so cost is not among the counts.".to_owned());
    }
    if !ranking.priced_differently.is_empty() {
        notes.push(format!(
            "Each run is at its own prices, and these differ for {}.",
            listed(&ranking.priced_differently, ", ")
        ));
    }
    if ranked
        .windows(2)
        .any(|pair| pair[0].trials != pair[1].trials)
    {
        let text = "The runs have different numbers of trials, and more trials find more critical failures.";
        notes.push(text.to_owned());
    }
    notes
}

fn all_figures(ranking: &Ranking) -> impl Iterator<Item = &AgentFigures> {
    let ranked = ranking.agents.iter().map(|agent| &agent.figures);
    ranked.chain(ranking.unranked.iter().map(|run| &run.figures))
}

/// What a pair's difference amounts to, and its p-value.
pub(crate) fn finding(pair: &Difference) -> [String; 2] {
    let words = if pair.significant {
        "more than chance"
    } else {
        "within chance"
    };
    let p_value = match pair.p_value {
        ..0.0001 => "p < 0.0001".to_owned(),
        p_value => format!("p = {p_value:.4}"),
    };
    [words.to_owned(), p_value]
}

/// How one agent did in one case: a word for one trial, and a count for several.
pub(crate) fn cell_text(cell: &GridCell) -> String {
    match (cell.trials, cell.passed, cell.critical) {
        (1, _, true) => "critical".to_owned(),
        (1, 1, _) => "pass".to_owned(),
        (1, _, _) => "fail".to_owned(),
        (trials, passed, true) => format!("{passed}/{trials} critical"),
        (trials, passed, false) => format!("{passed}/{trials}"),
    }
}
