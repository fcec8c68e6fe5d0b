//! Chooses the questions that a person is asked about a run, and finds the evidence for each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use callsheet_core::score::{Question, label_questions, score};
use callsheet_core::suite::{Case, Suite};
use serde_json::Value;

use super::store::Labels;
use crate::error::RunError;
use crate::store::Run;
use crate::trial::{Outcome, Trial};

/// A question, and the first trial that asks it. The evidence stays on disk until it is shown.
pub struct LabelQuestion<'a> {
    /// Its label is stored under this.
    pub digest: String,
    pub check: &'static str,
    pub text: String,
    pub case: &'a Case,
    /// How many trials ask it about the same evidence.
    pub trials: usize,
    run: &'a Run,
    outcome: &'a Outcome,
}

impl LabelQuestion<'_> {
    /// Reads the trial, and gives it with what a judge would be shown. Nothing is masked.
    pub fn evidence(&self, suite: &Suite) -> Result<Option<(Trial, Arc<Value>)>, RunError> {
        let Some(trial) = self.run.trials([self.outcome])?.next().transpose()? else {
            return Ok(None);
        };
        let mut questions = label_questions(suite, self.case, &trial.trace).into_iter();
        let question = questions.find(|question| question.label_digest() == self.digest);
        Ok(question.map(|question| (trial, question.evidence)))
    }
}

/// The trials of some runs of one suite.
pub struct Trials<'a> {
    pub suite: &'a Suite,
    pub runs: Vec<&'a Run>,
}

impl<'a> Trials<'a> {
    /// The questions that would be open without labels, and those that have a label, which can be changed.
    /// Those of trials that have failed anyway come last, since few of them can change a verdict.
    pub fn undecided(&self, labels: &Labels) -> Result<Vec<LabelQuestion<'a>>, RunError> {
        let mut deciding = HashSet::new();
        let mut all = self.gather(|case, trial, mut questions| {
            let verdict = if trial.labels.is_empty() {
                trial.verdict
            } else {
                score(self.suite, case, &trial.trace, &trial.answers)
            };
            questions.retain(|question| {
                let is_open = !trial.answers.contains_key(&question.digest)
                    && verdict
                        .undecided
                        .iter()
                        .any(|check| check.questions.contains(&question.text));
                is_open || labels.get(&question.label_digest()).is_some()
            });
            if verdict.violations.is_empty() {
                deciding.extend(questions.iter().map(Question::label_digest));
            }
            questions
        })?;
        all.sort_by_key(|question| !deciding.contains(&question.digest));
        Ok(all)
    }

    /// Draws questions by their digests, which know nothing of any verdict. So a sample is the same each time,
    /// and a larger one holds a smaller.
    pub fn sample(&self, size: usize) -> Result<Vec<LabelQuestion<'a>>, RunError> {
        let mut all = self.gather(|_, _, questions| questions)?;
        all.sort_by(|left, right| left.digest.cmp(&right.digest));
        all.truncate(size);
        Ok(all)
    }

    /// Lists each distinct question that `choose` keeps of a trial's, in the order of the trials.
    fn gather(
        &self,
        mut choose: impl FnMut(&Case, Trial, Vec<Question>) -> Vec<Question>,
    ) -> Result<Vec<LabelQuestion<'a>>, RunError> {
        let mut gathered: Vec<LabelQuestion> = Vec::new();
        let mut indexes = HashMap::new();
        for &run in &self.runs {
            let cases = run.cases_in(self.suite);
            for (outcome, trial) in run.outcomes.iter().zip(run.trials(&run.outcomes)?) {
                let Some(case) = cases[outcome.key.case] else {
                    continue;
                };
                let trial = trial?;
                let mut questions = label_questions(self.suite, case, &trial.trace);
                let mut seen = HashSet::new();
                questions.retain(|question| seen.insert(question.digest.clone()));
                for question in choose(case, trial, questions) {
                    let digest = question.label_digest();
                    let index = *indexes.entry(digest.clone()).or_insert(gathered.len());
                    if index == gathered.len() {
                        gathered.push(LabelQuestion {
                            digest,
                            check: question.check,
                            text: question.text,
                            case,
                            trials: 0,
                            run,
                            outcome,
                        });
                    }
                    gathered[index].trials += 1;
                }
            }
        }
        Ok(gathered)
    }
}
