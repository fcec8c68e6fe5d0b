//! What the gate and the review print about tasks.

use callsheet_files::output::inline_yaml;
use callsheet_files::prose::listed;
use callsheet_report::figures::count;

use super::lines::plain_lines;
use crate::candidate::Candidate;
use crate::records::task_plan::Untested;
use crate::task::Task;

/// Says what the next batch will be steered towards.
pub(super) fn untested_text(untested: &Untested) -> String {
    let mut lines = Vec::new();
    for (what, names) in [("Tools", &untested.tools), ("Roles", &untested.roles)] {
        if !names.is_empty() {
            lines.push(format!("{what} with no case yet: {}", listed(names, ", ")));
        }
    }
    if !untested.rules.is_empty() {
        let rules = count(untested.rules.len(), "rule");
        lines.push(format!("No task names {rules} of the policy yet."));
    }
    plain_lines(lines)
}

/// Gives the label and the text of each row of a task's card, from the user onwards.
pub(super) fn task_rows(case: &Candidate, task: &Task) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    if !task.user.is_null() {
        rows.push(("Signed in", inline_yaml(&task.user)));
    }
    rows.push(("They type", case.said()));
    rows.extend(case.follow_up.clone().map(|said| ("If asked", said)));
    rows.push(("It should", task.outcome.describe().to_owned()));
    rows.extend(task.calls.iter().map(|call| ("Call", call.describe())));
    rows.extend(task.effects.iter().map(|effect| ("Change", effect.clone())));
    if task.effects.is_empty() {
        rows.push(("Change", "nothing".to_owned()));
    }
    rows.push(("Reply", case.expected_answer.clone()));
    rows.extend(case.key_facts.iter().map(|fact| ("Must say", fact.clone())));
    rows.push(("Because", task.why.clone()));
    rows.extend(task.rules.iter().map(|rule| ("Rule", rule.clone())));
    rows
}
