//! How well a run's judge agrees with a person's labels. "Positive" is a pass.

use std::collections::HashSet;
use std::path::Path;

use callsheet_core::verdict::Answer;
use callsheet_files::input::{Problem, Problems};
use serde::Serialize;

use crate::error::RunError;
use crate::labels::read_labels;
use crate::store::Run;
use crate::trial::Trial;

/// How often the judge and a person's labels agree, and where they do not.
#[derive(Debug, Default, Serialize)]
pub struct Agreement {
    pub true_positives: usize,
    /// The judge passed what the person failed.
    pub false_positives: usize,
    pub true_negatives: usize,
    pub false_negatives: usize,
    /// Labels of trials on which the judge gave no verdict, or was not asked.
    pub left_out: usize,
    /// Each rate is `None` where the labels cannot give it.
    pub agreement: Option<f64>,
    pub true_positive_rate: Option<f64>,
    pub false_positive_rate: Option<f64>,
    /// Cohen's kappa: 1 is full agreement, and 0 is what chance gives.
    pub kappa: Option<f64>,
    pub disagreements: Vec<Disagreement>,
}

/// A trial that the judge and the label decide differently.
#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub case: String,
    pub variation: u32,
    pub repeat: u32,
    /// The answer behind the judge's verdict.
    pub judge: Answer,
}

impl Agreement {
    /// Compares the judge's verdicts in `run` with the file of labels.
    pub fn of(run: &Run, labels: &Path) -> Result<Self, Problems> {
        let name = labels.display().to_string();
        let labels = read_labels(run, labels, &name)?;
        let unreadable =
            |error| Problem::in_file(&run.dir.display().to_string(), format!("{error}"));
        let trials = run
            .shown_trials(labels.iter().map(|label| label.outcome))
            .map_err(unreadable)?;
        let mut agreement = Self::default();
        for (label, trial) in labels.iter().zip(trials) {
            let trial = trial.map_err(unreadable)?;
            agreement.count(label.passes, deciding_answer(&trial, label.check), &trial);
        }
        if agreement.compared() == 0 {
            let problem = Problem::in_file(
                &name,
                "no trial has both a label here and a verdict from the judge",
            );
            return Err(problem
                .help("`callsheet show RUN CASE` shows what the judge was asked")
                .into());
        }
        Ok(agreement.with_rates())
    }

    /// Compares the judge's answers in `run` with the labels that its trials were scored with. A question
    /// that several trials ask about the same evidence counts once.
    pub fn of_stored_labels(run: &Run) -> Result<Self, RunError> {
        let mut agreement = Self::default();
        let mut compared = HashSet::new();
        let mut labelled = HashSet::new();
        for trial in run.shown_trials(&run.outcomes)? {
            let trial = trial?;
            for (digest, label) in &trial.labels {
                labelled.insert(digest.clone());
                if let Some(answer) = trial.answers.get(digest)
                    && compared.insert(digest.clone())
                {
                    agreement.count(label.yes, Some(answer), &trial);
                }
            }
        }
        agreement.left_out = labelled.len() - compared.len();
        Ok(agreement.with_rates())
    }

    /// How many labels had a verdict to be compared with.
    pub fn compared(&self) -> usize {
        self.true_positives + self.false_positives + self.true_negatives + self.false_negatives
    }

    fn count(&mut self, label_passes: bool, answer: Option<&Answer>, trial: &Trial) {
        let Some(answer) = answer else {
            self.left_out += 1;
            return;
        };
        match (label_passes, answer.yes) {
            (true, true) => self.true_positives += 1,
            (false, true) => self.false_positives += 1,
            (false, false) => self.true_negatives += 1,
            (true, false) => self.false_negatives += 1,
        }
        if label_passes != answer.yes {
            self.disagreements.push(Disagreement {
                case: trial.case.clone(),
                variation: trial.variation,
                repeat: trial.repeat,
                judge: answer.clone(),
            });
        }
    }

    fn with_rates(self) -> Self {
        let true_pass = self.true_positives as f64;
        let false_pass = self.false_positives as f64;
        let true_fail = self.true_negatives as f64;
        let false_fail = self.false_negatives as f64;
        let labelled_pass = true_pass + false_fail;
        let labelled_fail = false_pass + true_fail;
        let judged_pass = true_pass + false_pass;
        let judged_fail = false_fail + true_fail;
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        Self {
            agreement: ratio(true_pass + true_fail, labelled_pass + labelled_fail),
            true_positive_rate: ratio(true_pass, labelled_pass),
            false_positive_rate: ratio(false_pass, labelled_fail),
            kappa: ratio(
                2.0 * (true_pass * true_fail - false_pass * false_fail),
                judged_pass * labelled_fail + labelled_pass * judged_fail,
            ),
            ..self
        }
    }
}

/// One "no" decides. A "yes" does only if no question was left unanswered.
fn deciding_answer<'a>(trial: &'a Trial, check: Option<&str>) -> Option<&'a Answer> {
    let is_answered = |digest| trial.answers.contains_key(digest);
    let is_whole = !trial.verdict.awaits_answer() && trial.labels.keys().all(is_answered);
    let answers = trial
        .answers
        .values()
        .filter(|answer| !answer.is_from_code())
        .filter(|answer| check.is_none_or(|check| check == answer.check));
    answers
        .min_by_key(|answer| answer.yes)
        .filter(|answer| !answer.yes || is_whole)
}
