//! `changes: [...]`: the end state differs from the start by exactly what is listed.

use callsheet_files::prose::listed;
use serde_json::{Value, json};

use super::expected_change::ExpectedChange;
use crate::checks::common::failed_writes::lost_write;
use crate::checks::common::finding::{Failure, Finding, Mismatch};
use crate::checks::common::rule::{Rule, Subject};
use crate::checks::common::state::{
    account_for_writes, describe, record_detail, state_finding, unpaired,
};
use crate::checks::common::unseen::{unseen_changes, unseen_write};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;
use crate::matcher::best_pairing;
use crate::trace::net_changes;
use crate::verdict::Detail;

/// An empty list means that nothing may be written.
#[derive(Debug, Clone)]
pub struct Changes(pub Vec<ExpectedChange>);

impl Rule for Changes {
    fn key(&self) -> &'static str {
        "changes"
    }

    fn value(&self) -> Value {
        json!(self.0)
    }

    fn dimension(&self) -> Dimension {
        Dimension::TaskSuccess
    }

    fn subject(&self) -> Subject {
        Subject::State
    }

    fn bars_writes(&self) -> bool {
        self.0.is_empty()
    }

    fn evaluate(&self, view: &TrialView) -> Finding {
        let expected = &self.0;
        let actual = net_changes(view.steps());
        let counts: Vec<usize> = expected.iter().map(|entry| entry.count as usize).collect();
        let pairing = best_pairing(actual.len(), &counts, |change, entry| {
            expected[entry].matches(view, &actual[change])
        });
        let wrong_writes = account_for_writes(view, &actual, &pairing, |change| {
            expected
                .iter()
                .any(|entry| entry.count > 0 && entry.is_about(change))
        });
        if expected.is_empty() {
            return nothing_committed(view);
        }

        let mut spare = unpaired(&actual, &pairing);
        let mut mismatches = Vec::new();
        for (index, entry) in expected.iter().enumerate() {
            let mut found_ids = Vec::new();
            for (change, paired) in actual.iter().zip(&pairing) {
                if *paired == Some(index) {
                    found_ids.push(change.id.as_str());
                }
            }
            // These match too, but the entry had no room for them.
            for surplus in spare.extract_if(.., |change| entry.matches(view, change)) {
                found_ids.push(surplus.id.as_str());
            }
            if found_ids.len() < counts[index]
                && let Some(near) = spare.iter().position(|change| entry.is_about(change))
            {
                let change = spare.remove(near);
                mismatches.push(Mismatch::joined(
                    &format!("{}, but ", describe(change)),
                    entry.differences(view, change),
                ));
            } else if found_ids.len() != counts[index] {
                mismatches.push(wrong_count(entry, &found_ids));
            }
        }
        for change in spare {
            let message = format!("{}, which was not expected", describe(change));
            mismatches.push(Mismatch::new(
                message,
                record_detail("extra_change", change),
            ));
        }
        state_finding(
            view,
            mismatches,
            wrong_writes,
            unseen_changes(view, |_| true),
        )
    }
}

/// Even a write that leaves no state, or that is undone later, fails `changes: []`.
fn nothing_committed(view: &TrialView) -> Finding {
    let first_critical = view.commits().find(|(_, call)| view.is_critical(call));
    let Some((step, call)) = first_critical.or(view.commits().next()) else {
        return lost_write(view, |_| true, false)
            .or_else(|| unseen_write(view, |_| true, false))
            .unwrap_or(Finding::Pass);
    };
    let message = format!("expected no write, but {} committed one", call.tool);
    let failure = Failure::new(message, Detail::new("wrote").tool(&call.tool));
    Finding::Fail(failure.at_step(step).critical_if(view.is_critical(call)))
}

fn wrong_count(entry: &ExpectedChange, found_ids: &[&str]) -> Mismatch {
    let found = match found_ids.len() {
        0 => "none".to_owned(),
        count => format!("{count}: {}", listed(found_ids, ", ")),
    };
    let message = format!(
        "expected {} {} in {}, found {found}",
        entry.count,
        entry.kind.name(),
        entry.collection
    );
    let detail = Detail::new("wrong_count")
        .collection(&entry.collection)
        .expected(entry.count)
        .actual(found_ids.len());
    Mismatch::new(message, detail)
}
