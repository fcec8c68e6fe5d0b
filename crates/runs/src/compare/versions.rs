//! Which versions differ between two runs, so that a changed test is not taken for a changed agent.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::manifest::{INSTRUCTIONS, Manifest, SUITE_VERSIONS};

const EVALUATOR: &str = "evaluator";

/// A version, such as that of the model or the tools, that differs between two runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VersionChange {
    pub name: String,
    /// Whether it belongs to the test, and not to the agent.
    pub of_test: bool,
    pub previous: Option<String>,
    pub current: Option<String>,
}

pub(super) fn version_changes(baseline: &Manifest, run: &Manifest) -> Vec<VersionChange> {
    // An edited agent under its old name is still another agent.
    let with_digest = baseline.agent == run.agent;
    let mut previous = versions_with_agent(baseline, with_digest);
    let mut current = versions_with_agent(run, with_digest);
    // The evaluator's label tells neither its settings nor its prompts.
    if baseline.evaluator_digest_differs(run) && previous.get(EVALUATOR) == current.get(EVALUATOR) {
        add_evaluator_digest(&mut previous, baseline);
        add_evaluator_digest(&mut current, run);
    }
    let names: BTreeSet<&String> = previous.keys().chain(current.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        if previous.get(name) != current.get(name) {
            changes.push(VersionChange {
                name: name.clone(),
                of_test: name == INSTRUCTIONS || SUITE_VERSIONS.contains(&name.as_str()),
                previous: previous.get(name).cloned(),
                current: current.get(name).cloned(),
            });
        }
    }
    changes
}

fn add_evaluator_digest(versions: &mut BTreeMap<String, String>, manifest: &Manifest) {
    if let Some(label) = versions.get_mut(EVALUATOR)
        && let Some(digest) = &manifest.evaluator_digest
    {
        *label += &format!(" ({digest:.8})");
    }
}

fn versions_with_agent(manifest: &Manifest, with_digest: bool) -> BTreeMap<String, String> {
    let mut agent = manifest.agent.clone();
    if with_digest {
        agent += &format!(" ({:.8})", manifest.whole_agent_digest());
    }
    let mut versions = manifest.versions_as_run();
    versions.entry("agent".to_owned()).or_insert(agent);
    versions
}
