//! `callsheet run` with several agents: a run for each, and then their ranking.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail};
use callsheet_core::suite::Suite;
use callsheet_engine::{
    AgentUnderTest, RunEnding, RunOptions, RunResult, RunVerdict, check_run, new_run_folder,
};
use callsheet_files::prose::argument;
use callsheet_report::figures::dollars;
use callsheet_report::terminal;
use callsheet_runs::rank::Ranking;
use callsheet_runs::{Run, RunError, Standing};
use callsheet_text::slug;
use serde::Serialize;

use super::execution::{naming_flags, run_with_progress};
use super::settling::how_to_settle;
use crate::output::{Exit, Output};

/// What `--json` prints.
#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    ranking: &'a Ranking,
    /// What `run` prints for one agent, in the order in which they were given.
    runs: &'a [RunVerdict],
}

/// Runs one agent after another, so that none slows another down. `options.out` holds a folder for each.
pub fn run_several(
    suite: &Suite,
    agents: Vec<AgentUnderTest>,
    options: &RunOptions,
    output: Output,
) -> anyhow::Result<Exit> {
    let names = folder_names(&agents);
    let options_in = |parent: Option<&Path>, name: &str| RunOptions {
        out: parent.map(|parent| parent.join(name)),
        ..options.clone()
    };
    // A mistake in the last agent must not come to light only once the first is paid for.
    for (agent, name) in agents.iter().zip(&names) {
        prepare(suite, agent, &options_in(options.out.as_deref(), name))?;
    }
    let parent = options.out.clone().unwrap_or_else(new_run_folder);
    if Run::exists(&parent) {
        bail!(
            "{} is a run, and several agents need a folder for theirs: choose another --out",
            parent.display()
        );
    }
    let shown_parent = argument(&parent.to_string_lossy());
    let how_to_resume =
        format!("The finished trials are saved. To go on, add: --resume --out {shown_parent}");

    let mut runs = Vec::new();
    let mut verdicts = Vec::new();
    let mut advice = String::new();
    let mut is_unfinished = false;
    for (index, (agent, name)) in agents.into_iter().zip(&names).enumerate() {
        output.note(&format!(
            "Running {} ({} of {})",
            agent.name(),
            index + 1,
            names.len()
        ));
        let options = options_in(Some(&parent), name);
        let baseline = options.baseline;
        let RunResult {
            run,
            replayed_baseline,
            relabelled_baseline,
            verdict,
            ending,
        } = run_with_progress(suite.clone(), agent, options, output)?;
        match ending {
            RunEnding::Finished => {}
            RunEnding::Stopped(cause) => {
                output.note(&format!("The run stopped early: {cause}"));
                is_unfinished = true;
            }
            RunEnding::Cancelled => {
                output.note(&format!("Interrupted. {how_to_resume}"));
                return Ok(Exit::Interrupted);
            }
        }
        let updated = replayed_baseline.or(relabelled_baseline);
        let baseline = baseline.map(|(run, scope)| (updated.as_ref().unwrap_or(run), scope));
        advice += &how_to_settle(&run, baseline);
        is_unfinished |= verdict.summary.errors > verdict.summary.undecided;
        runs.push(run);
        verdicts.push(verdict);
    }

    let ranking = Ranking::of(&runs);
    let printed = Printed {
        ranking: &ranking,
        runs: &verdicts,
    };
    output.result(&printed, || {
        let each: String = verdicts.iter().map(verdict_lines).collect();
        Ok(format!("{each}\n{}", terminal::ranking(&ranking)))
    })?;
    output.advise(&advice)?;
    if is_unfinished {
        output.note(&how_to_resume);
    }
    output.note(&format!(
        "See it in a browser: callsheet rank {shown_parent} --open"
    ));
    let has = |standing| verdicts.iter().any(|verdict| verdict.standing == standing);
    Ok(if has(Standing::Fail) {
        Exit::Fail
    } else if has(Standing::Undecided) || !ranking.unranked.is_empty() {
        Exit::NoVerdict
    } else {
        Exit::Pass
    })
}

/// Refuses a run that could not be started. If it is to be resumed, what it has paid counts from now on.
fn prepare(suite: &Suite, agent: &AgentUnderTest, options: &RunOptions) -> anyhow::Result<()> {
    if let Some(out) = options.out.as_ref().filter(|out| Run::exists(out)) {
        if !options.resume {
            return Err(RunError::Exists(out.clone()).into());
        }
        if let Some(limit) = &options.spending_limit {
            limit.count_run(&Run::open(out)?);
        }
    }
    check_run(suite.clone(), agent, options)
        .map_err(naming_flags)
        .with_context(|| format!("`{}` cannot be run", agent.name()))
}

/// A folder's name for each agent, which stays the same when the command is resumed.
fn folder_names(agents: &[AgentUnderTest]) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut names = Vec::new();
    for agent in agents {
        let mut stem = slug(agent.name());
        if stem.is_empty() {
            stem = "agent".to_owned();
        }
        let mut name = stem.clone();
        let mut number = 1;
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        names.push(name);
    }
    names
}

/// A run's folder and what it paid, and then the gate's verdict on it.
fn verdict_lines(verdict: &RunVerdict) -> String {
    let summary = &verdict.summary;
    let mut heading = terminal::plain(&summary.run.to_string_lossy());
    if let Some(paid) = summary.cost.paid.filter(|_| summary.cost.is_priced) {
        heading += &format!(", for which {} was paid", dollars(paid));
    }
    let standing = match &verdict.comparison {
        Some(comparison) => terminal::comparison_verdict(comparison),
        None => terminal::standing(summary),
    };
    format!("{heading}\n  {standing}")
}
