//! Which versions differ between two runs, so that a changed test is not taken for a changed agent.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::manifest::{Manifest, SUITE_VERSIONS};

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
    let previous = versions_with_agent(baseline, with_digest);
    let current = versions_with_agent(run, with_digest);
    let names: BTreeSet<&String> = previous.keys().chain(current.keys()).collect();
    let mut changes = Vec::new();
    for name in names {
        if previous.get(name) != current.get(name) {
            changes.push(VersionChange {
                name: name.clone(),
                of_test: SUITE_VERSIONS.contains(&name.as_str()),
                previous: previous.get(name).cloned(),
                current: current.get(name).cloned(),
            });
        }
    }
    changes
}

fn versions_with_agent(manifest: &Manifest, with_digest: bool) -> BTreeMap<String, String> {
    let mut agent = manifest.agent.clone();
    if with_digest {
        agent += &format!(" ({:.8})", manifest.whole_agent_digest());
    }
    let mut versions = manifest.versions.clone();
    versions.entry("agent".to_owned()).or_insert(agent);
    versions
}
