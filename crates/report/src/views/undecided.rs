//! A run's undecided checks, grouped so that sixty trials with one cause take a few lines.

use std::collections::BTreeMap;

use callsheet_core::verdict::{Status, UndecidedCheck};
use callsheet_files::json::shortened;
use callsheet_files::prose::listed;
use callsheet_runs::{Run, RunError};
use serde::{Deserialize, Serialize};

use crate::figures::count;

/// How many different reasons are shown for one check.
const MOST_EXAMPLES: usize = 3;
/// A question opens with its point, and goes on with guidance for the judge.
const MOST_QUESTION_CHARS: usize = 120;

/// The trials in which one check is undecided in one way.
#[derive(Default)]
struct UndecidedGroup {
    trials: usize,
    /// How many of those failed in another way.
    failed: usize,
    critical: bool,
    cases: Vec<String>,
    /// The different reasons, each with the first case that has it.
    reasons: Vec<(String, String)>,
    /// The first question, with the case that asks it.
    question: Option<(String, String)>,
}

/// A group as it is shown: a title, and some lines under it.
#[derive(Serialize)]
pub(crate) struct UndecidedView {
    pub title: String,
    pub lines: Vec<String>,
}

/// The little that a group needs of a trial, which is far quicker to read than the whole.
#[derive(Deserialize)]
struct PartialTrial {
    case: String,
    status: Status,
    error: Option<String>,
    undecided: Vec<UndecidedCheck>,
}

/// A view for each check, and a second if a judge could settle it in only some trials. Checks with one
/// cause in the same trials share a view.
pub(crate) fn undecided_views(run: &Run) -> Result<Vec<UndecidedView>, RunError> {
    let outcomes = run.outcomes.iter();
    let open = outcomes.filter(|outcome| outcome.doubt.open_checks().is_some());
    let mut groups: BTreeMap<(String, bool), UndecidedGroup> = BTreeMap::new();
    for trial in run.shown_trials_as::<PartialTrial>(open)? {
        let trial = trial?;
        let mut by_check: BTreeMap<(String, bool), Vec<&UndecidedCheck>> = BTreeMap::new();
        for check in &trial.undecided {
            let key = (check.check.clone(), check.awaits_answer);
            by_check.entry(key).or_default().push(check);
        }
        for (key, checks) in by_check {
            groups.entry(key).or_default().add(&trial, &checks);
        }
    }
    let mut joined: Vec<(String, UndecidedGroup)> = Vec::new();
    for ((check, _), group) in groups {
        match joined
            .iter_mut()
            .find(|(_, known)| known.has_same_cause(&group))
        {
            Some((checks, known)) => {
                *checks += &format!(", {check}");
                known.critical |= group.critical;
            }
            None => joined.push((check, group)),
        }
    }
    let views = joined
        .into_iter()
        .map(|(checks, group)| group.view(&checks));
    Ok(views.collect())
}

impl UndecidedGroup {
    fn has_same_cause(&self, other: &Self) -> bool {
        self.question.is_none()
            && other.question.is_none()
            && self.reasons == other.reasons
            && self.cases == other.cases
            && (self.trials, self.failed) == (other.trials, other.failed)
    }

    fn add(&mut self, trial: &PartialTrial, checks: &[&UndecidedCheck]) {
        self.trials += 1;
        self.failed += usize::from(trial.status == Status::Failed);
        if self.cases.last() != Some(&trial.case) {
            self.cases.push(trial.case.clone());
        }
        for check in checks {
            self.critical |= check.critical;
            let reason = match &trial.error {
                // Only the trial's error tells what went wrong with the judge.
                Some(error) if check.awaits_answer && !check.needs_judge => error,
                _ => &check.reason,
            };
            add_example(&mut self.reasons, reason, &trial.case);
            if self.question.is_none()
                && let Some(question) = check.questions.first()
            {
                self.question = Some((question.clone(), trial.case.clone()));
            }
        }
    }

    fn view(self, check: &str) -> UndecidedView {
        let mut title = format!("{check}, in {}", count(self.trials, "trial"));
        if self.failed > 0 {
            title += &format!(" ({} failed anyway)", self.failed);
        }
        if self.critical {
            title += ", could be critical";
        }
        let mut lines = Vec::new();
        if let [(reason, _)] = self.reasons.as_slice() {
            lines.push(reason.clone());
        } else {
            for (reason, case) in &self.reasons {
                lines.push(format!("{case}: {reason}"));
            }
        }
        if let Some((question, case)) = &self.question {
            lines.push(format!(
                "{case} asks: {}",
                shortened(question, MOST_QUESTION_CHARS)
            ));
        }
        lines.push(format!("in {}", listed(&self.cases, ", ")));
        UndecidedView { title, lines }
    }
}

fn add_example(examples: &mut Vec<(String, String)>, text: &str, case: &str) {
    if examples.len() < MOST_EXAMPLES && examples.iter().all(|(known, _)| known != text) {
        examples.push((text.to_owned(), case.to_owned()));
    }
}
