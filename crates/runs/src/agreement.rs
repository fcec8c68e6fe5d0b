//! How well a run's judge agrees with a person's labels. "Positive" is a pass.

use std::collections::HashMap;
use std::path::Path;

use callsheet_core::score::NO_VERDICT;
use callsheet_core::verdict::Answer;
use callsheet_files::input::{self, Item, Key, Keys, Problem, Problems, Shape};
use serde::Serialize;

use super::{Outcome, Run, Trial};

const KEYS: Keys = &[
    Key::new("case", Shape::Text).required(),
    Key::new("variation", Shape::Count).aliases(&["wording"]),
    Key::new("repeat", Shape::Count),
    Key::new("check", Shape::Text),
    Key::new("label", Shape::Choice(&["pass", "fail"])).aliases(&["verdict"]),
    Key::new("note", Shape::Text).aliases(&["notes", "comment"]),
];
/// The shape of a file of labels.
pub const LABELS_FILE: Shape = Shape::List(&Shape::Map(&[KEYS]));
const LABELS: [(&str, bool); 10] = [
    ("pass", true),
    ("fail", false),
    ("passed", true),
    ("failed", false),
    ("yes", true),
    ("no", false),
    ("true", true),
    ("false", false),
    ("1", true),
    ("0", false),
];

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
    /// Cohen's.
    pub kappa: Option<f64>,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub case: String,
    pub variation: u32,
    pub repeat: u32,
    /// The answer behind the judge's verdict.
    pub judge: Answer,
}

struct Label<'a> {
    outcome: &'a Outcome,
    /// Unset: all the judge's questions on the trial.
    check: Option<&'static str>,
    passes: bool,
}

impl Agreement {
    pub fn of(run: &Run, labels: &Path) -> Result<Self, Problems> {
        let name = labels.display().to_string();
        let labels = read_labels(run, labels, &name)?;
        let unreadable =
            |error| Problem::in_file(&run.dir.display().to_string(), format!("{error}"));
        let trials = run
            .trials(labels.iter().map(|label| label.outcome))
            .map_err(unreadable)?;
        let mut agreement = Self::default();
        for (label, trial) in labels.iter().zip(trials) {
            agreement.count(label, &trial.map_err(unreadable)?);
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

    pub fn compared(&self) -> usize {
        self.true_positives + self.false_positives + self.true_negatives + self.false_negatives
    }

    fn count(&mut self, label: &Label, trial: &Trial) {
        let Some(answer) = deciding_answer(trial, label.check) else {
            return self.left_out += 1;
        };
        *match (label.passes, answer.yes) {
            (true, true) => &mut self.true_positives,
            (false, true) => &mut self.false_positives,
            (false, false) => &mut self.true_negatives,
            (true, false) => &mut self.false_negatives,
        } += 1;
        if label.passes != answer.yes {
            let Trial {
                variation, repeat, ..
            } = *trial;
            self.disagreements.push(Disagreement {
                case: trial.case.clone(),
                variation,
                repeat,
                judge: answer.clone(),
            });
        }
    }

    fn with_rates(self) -> Self {
        let [tp, fp, tn, fn_] = [
            self.true_positives,
            self.false_positives,
            self.true_negatives,
            self.false_negatives,
        ]
        .map(|count| count as f64);
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        Self {
            agreement: ratio(tp + tn, tp + fp + tn + fn_),
            true_positive_rate: ratio(tp, tp + fn_),
            false_positive_rate: ratio(fp, fp + tn),
            kappa: ratio(
                2.0 * (tp * tn - fp * fn_),
                (tp + fp) * (fp + tn) + (tp + fn_) * (fn_ + tn),
            ),
            ..self
        }
    }
}

/// One "no" decides. A "yes" does only if no question was left unanswered.
fn deciding_answer<'a>(trial: &'a Trial, check: Option<&str>) -> Option<&'a Answer> {
    let is_whole = !trial
        .verdict
        .error
        .as_ref()
        .is_some_and(|error| error.starts_with(NO_VERDICT));
    let answers = trial
        .answers
        .values()
        .filter(|answer| check.is_none_or(|check| check == answer.check));
    answers
        .min_by_key(|answer| answer.yes)
        .filter(|answer| !answer.yes || is_whole)
}

fn read_labels<'a>(run: &'a Run, path: &Path, name: &str) -> Result<Vec<Label<'a>>, Problems> {
    let cases: HashMap<&str, usize> = run
        .manifest
        .cases
        .iter()
        .enumerate()
        .map(|(index, case)| (case.id.as_str(), index))
        .collect();
    let (mut labels, mut lines) = (Vec::new(), HashMap::new());
    let problems = input::read_records(path, name, "case", |item| {
        let Some(label) = label(item, run, &cases) else {
            return;
        };
        match lines.insert((label.outcome.key, label.check), item.line) {
            Some(first) => item.problem(format!("this trial already has a label, on line {first}")),
            None => labels.push(label),
        }
    });
    problems.or_value(Some(labels))
}

/// A row whose label is still empty gives none.
fn label<'a>(item: Item, run: &'a Run, cases: &HashMap<&str, usize>) -> Option<Label<'a>> {
    const CHECKS: [&str; 7] = [
        "rubric",
        "expected_outcome",
        "expected_answer",
        "key_facts",
        "expect",
        "unanswerable",
        "grounded",
    ];
    let fields = item.fields(&[KEYS])?;
    let (_, passes) = fields.get("label")?.choice(&LABELS, |(name, _)| name)?;
    let id = fields.require("case")?.name()?;
    let Some(case) = cases.get(id.as_str()) else {
        item.unknown(
            "case",
            &id,
            run.manifest.cases.iter().map(|case| case.id.as_str()),
        );
        return None;
    };
    let (variation, repeat) = (
        fields.count("variation", 0, u32::MAX),
        fields.count("repeat", 0, u32::MAX),
    );
    let mut fitting = run.outcomes_of(*case).iter().filter(|Outcome { key, .. }| {
        variation.is_none_or(|variation| variation == key.variation)
            && repeat.is_none_or(|repeat| repeat == key.repeat)
    });
    let check = fields
        .get("check")
        .and_then(|item| item.choice(&CHECKS, |name| name));
    let cause = match (fitting.next(), fitting.next()) {
        (Some(outcome), None) => {
            return Some(Label {
                outcome,
                check,
                passes,
            });
        }
        (None, _) => format!("the run has no such trial of `{id}`"),
        _ => format!("`{id}` has several trials, and this fits more than one"),
    };
    item.problem_with_help(
        cause,
        "give `variation` and `repeat`, counted from 0 as `callsheet show` prints them",
    );
    None
}
