//! Puts together all that is reported about several runs.

use std::collections::BTreeSet;

use callsheet_core::model_usage::{ModelRole, ModelUsage};
use serde::Serialize;
use strum::VariantArray;

use super::differences::Difference;
use super::eligibility::obstacles;
use super::figures::AgentFigures;
use super::grid::{Column, GridRow};
use super::order::{Count, beats, best_first};
use crate::store::Run;

/// Several agents on one suite. `--json` prints it as it is here.
#[derive(Debug, Clone, Serialize)]
pub struct Ranking {
    pub suite: String,
    /// The ranked agents, best first.
    pub agents: Vec<RankedAgent>,
    pub unranked: Vec<UnrankedAgent>,
    /// One for each pair of ranked agents.
    pub differences: Vec<Difference>,
    /// What `beaten_by` goes by. A count that is known of no agent is left out.
    pub counts: Vec<Count>,
    pub grid: Vec<GridRow>,
    /// The models that have one price in one ranked run, and another in another.
    pub priced_differently: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RankedAgent {
    /// From 1. Agents that are level share theirs.
    pub rank: usize,
    #[serde(flatten)]
    pub figures: AgentFigures,
    /// The agents that are at least as good on every count, and better on one.
    pub beaten_by: Vec<String>,
}

/// A run that is incomplete, undecided or of another test.
#[derive(Debug, Clone, Serialize)]
pub struct UnrankedAgent {
    pub reason: String,
    #[serde(flatten)]
    pub figures: AgentFigures,
}

impl Ranking {
    pub fn of(runs: &[Run]) -> Self {
        let mut ranked = Vec::new();
        let mut unranked = Vec::new();
        let all_figures = AgentFigures::of_all(runs);
        for ((run, figures), obstacle) in runs.iter().zip(all_figures).zip(obstacles(runs)) {
            match obstacle {
                Some(reason) => unranked.push(UnrankedAgent { reason, figures }),
                None => ranked.push((run, figures)),
            }
        }
        ranked.sort_by(|(_, one), (_, other)| best_first(one, other));
        let columns: Vec<Column> = ranked.iter().map(|(run, _)| Column::of(run)).collect();
        let agents: Vec<&AgentFigures> = ranked.iter().map(|(_, figures)| figures).collect();
        let mut counts = Count::VARIANTS.to_vec();
        counts.retain(|count| agents.iter().any(|agent| count.figure(agent).is_some()));
        let first = columns.first().map(|column| column.run).or(runs.first());
        Self {
            suite: first
                .map(|run| run.manifest.suite.clone())
                .unwrap_or_default(),
            agents: agents
                .iter()
                .map(|agent| place(agent, &agents, &counts))
                .collect(),
            unranked,
            differences: Difference::all(&agents, &columns),
            counts,
            grid: GridRow::all(&columns),
            priced_differently: priced_differently(&columns),
        }
    }

    /// The difference between the agents of these two names.
    pub fn difference(&self, one: &str, other: &str) -> Option<&Difference> {
        self.differences.iter().find(|pair| {
            let names = [pair.higher.as_str(), pair.lower.as_str()];
            names == [one, other] || names == [other, one]
        })
    }
}

fn place(agent: &AgentFigures, all: &[&AgentFigures], counts: &[Count]) -> RankedAgent {
    let ahead = all.iter().filter(|other| best_first(other, agent).is_lt());
    let better = all.iter().filter(|other| beats(other, agent, counts));
    RankedAgent {
        rank: ahead.count() + 1,
        figures: agent.clone(),
        beaten_by: better.map(|other| other.agent.clone()).collect(),
    }
}

fn priced_differently(columns: &[Column]) -> BTreeSet<String> {
    let mut models = BTreeSet::new();
    for Column { run, .. } in columns {
        for usage in ModelRole::Agent.among(&ModelUsage::totals(run.model_usage())) {
            let Ok(own) = run.manifest.prices.price_of(usage) else {
                continue;
            };
            let mut others = columns
                .iter()
                .map(|other| other.run.manifest.prices.price_of(usage));
            if others.any(|price| price.is_ok_and(|price| price != own)) {
                let name = usage.requested_model.as_ref().or(usage.model.as_ref());
                models.extend(name.map(ToString::to_string));
            }
        }
    }
    models
}
