//! Checks the tasks that are frozen already against the policy as it is now.

use callsheet_files::prose::listed;

use super::rules::{Policy, named_rules};
use crate::batch::Batch;
use crate::store::problem;
use crate::{Result, suite};

/// Refuses if the policy has lost a rule that decided a frozen task. That task may now be wrong, and a new
/// version, which takes the new policy, would vouch for it.
pub(crate) fn check_frozen(batch: Batch) -> Result<()> {
    let Some(source) = &batch.feature.suite else {
        return Ok(());
    };
    let policy = Policy::new(source.suite.instructions().unwrap_or_default());
    let mut outdated = Vec::new();
    for case in suite::frozen_cases(batch)? {
        if named_rules(&case).any(|rule| !policy.rules.iter().any(|now| now == rule)) {
            outdated.push(case.id);
        }
    }
    if outdated.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the policy no longer has the rules of these tasks: {}",
        listed(outdated, ", ")
    );
    let help = "take them out of the suite, or correct them and their `metadata.rules` and pass --allow-changes";
    let folder = batch.project.suite_folder(batch.feature);
    Err(problem(&folder, message).help(help).into())
}
