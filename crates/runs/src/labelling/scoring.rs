//! Scores stored trials with labels. It calls no agent, no judge and no code of the user's.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use callsheet_core::redaction::SensitiveValues;
use callsheet_core::score::{label_questions, score};
use callsheet_core::suite::{Case, Suite};
use callsheet_core::trace::Trace;
use callsheet_core::verdict::{Answer, Answers, CUSTOM_CHECK, UndecidedCheck, Verdict};

use super::store::Labels;
use crate::error::RunError;
use crate::store::Run;
use crate::trial::{Outcome, Trial, TrialKey};
use crate::trial_usage::ModelNames;

impl Labels {
    /// Finds the labels that fit a trace, as answers to its questions.
    pub fn answers_for(&self, suite: &Suite, case: &Case, trace: &Trace) -> Answers {
        let mut answers = Answers::new();
        if self.is_empty() {
            return answers;
        }
        for question in label_questions(suite, case, trace) {
            if let Some(label) = self.get(&question.label_digest())
                && let Some(yes) = label.yes
            {
                let answer = Answer {
                    check: question.check.to_owned(),
                    question: question.text,
                    yes,
                    reason: label.note.clone(),
                    prompt_digest: None,
                    is_label: true,
                };
                answers.insert(question.digest, answer);
            }
        }
        answers
    }
}

/// The answers that a trial is scored with: its labels, and the evaluators' answers to the other questions.
pub fn with_labels<'a>(answers: &'a Answers, labels: &Answers) -> Cow<'a, Answers> {
    let mut all = Cow::Borrowed(answers);
    for (digest, label) in labels {
        all.to_mut().insert(digest.clone(), label.clone());
    }
    all
}

impl Run {
    /// Gives its trials the verdicts that they have with these labels. Its files are not changed.
    pub fn relabel(&mut self, suite: &Suite, labels: &Labels) -> Result<(), RunError> {
        let mut names = ModelNames::default();
        for (key, trial) in relabelled_trials(self, suite, labels)? {
            let index = self.outcomes.partition_point(|outcome| outcome.key < key);
            let outcome = Outcome::of_trial(key, &trial, &mut names);
            self.outcomes[index] = Outcome {
                relabelled: Some(Arc::new(trial)),
                ..outcome
            };
        }
        Ok(())
    }

    /// For each of the run's cases, the suite's, if the suite has it unchanged.
    pub(super) fn cases_in<'a>(&self, suite: &'a Suite) -> Vec<Option<&'a Case>> {
        let by_id: HashMap<&String, &Case> =
            suite.cases.iter().map(|case| (&case.id, case)).collect();
        let mut cases = Vec::new();
        for entry in &self.manifest.cases {
            let case = by_id.get(&entry.id).copied();
            cases.push(case.filter(|case| case.digest() == entry.digest));
        }
        cases
    }
}

/// Scores again each trial that was scored with other labels than fit it now. `suite` must be the run's own.
pub(crate) fn relabelled_trials(
    run: &Run,
    suite: &Suite,
    labels: &Labels,
) -> Result<Vec<(TrialKey, Trial)>, RunError> {
    // The other checks must find what they found before, and `max_cost` went by the run's prices.
    let suite = &Suite {
        prices: run.manifest.prices.clone(),
        ..suite.clone()
    };
    let cases = run.cases_in(suite);
    let sensitive_values = SensitiveValues::of(suite);
    let mut relabelled = Vec::new();
    for (outcome, trial) in run.outcomes.iter().zip(run.trials(&run.outcomes)?) {
        let Some(case) = cases[outcome.key.case] else {
            continue;
        };
        let mut trial = trial?;
        let fitting = labels.answers_for(suite, case, &trial.trace);
        if fitting == trial.labels {
            continue;
        }
        let answers = with_labels(&trial.answers, &fitting);
        trial.verdict = with_reasons_of(&trial.verdict, score(suite, case, &trial.trace, &answers));
        trial.labels = fitting;
        if let Some(values) = &sensitive_values {
            trial.sensitive = values.in_trial(suite, case, &trial.trace, serde_json::json!(trial));
        }
        relabelled.push((outcome.key, trial));
    }
    Ok(relabelled)
}

/// Keeps what the earlier verdict said of why the judge or the user's code gave no answer. Scoring cannot know that.
fn with_reasons_of(earlier: &Verdict, mut verdict: Verdict) -> Verdict {
    // No label touches a `custom` check, so both verdicts have the same ones in the same order.
    let is_custom = |check: &UndecidedCheck| check.check == CUSTOM_CHECK;
    let known = earlier.undecided.iter().filter(|check| is_custom(check));
    let found = verdict
        .undecided
        .iter_mut()
        .filter(|check| is_custom(check));
    for (check, known) in found.zip(known) {
        check.clone_from(known);
    }
    if let Some(first) = verdict.undecided.first() {
        verdict.error = if earlier.undecided.first() == Some(first) {
            earlier.error.clone()
        } else {
            Some(first.reason.clone())
        };
    }
    verdict
}
