//! Deciding each figure: is its drop beyond tolerance, and more than chance explains?

use std::collections::HashSet;

use callsheet_core::suite::Noise;
use callsheet_files::digest_changes::DigestChanges;

use super::auto::LEVELS;
use super::figure::{Errors, Family, Figure, Finding, Subject};
use super::pairing::{self, CaseScope, Incomparable, Pair};
use crate::stats::{DropTest, Stratum, tarone_level};
use crate::{Outcome, ROUNDING, Run};

/// How often an unchanged agent may be called regressed, over all figures and all looks.
const FALSE_ALARMS: f64 = 0.05;

pub(super) struct Analysis<'a> {
    pub baseline: &'a Run,
    pub run: &'a Run,
    pub pairs: Vec<Pair<'a>>,
    pub left_out: DigestChanges,
    pub subjects: Vec<Subject>,
}

struct Decision {
    finding: Finding,
    p_value: Option<f64>,
    p_needed: f64,
}

impl<'a> Analysis<'a> {
    pub fn new(baseline: &'a Run, run: &'a Run, scope: CaseScope) -> Result<Self, Incomparable> {
        let (pairs, left_out) = pairing::pair(baseline, run, scope)?;
        let subjects = Subject::all(&pairs, &run.manifest.gate);
        Ok(Self {
            baseline,
            run,
            pairs,
            left_out,
            subjects,
        })
    }

    /// One for each subject. A figure regressed only if it did whatever the errors hide, and passes
    /// only if it would whatever they hide.
    pub fn figures(&self) -> Vec<Figure> {
        let mut decisions = self.decide(Errors::SMALLEST_DROP);
        if self.errors() != (0, 0) {
            for (decision, worst) in decisions.iter_mut().zip(self.decide(Errors::LARGEST_DROP)) {
                if worst.finding >= Finding::Unsettled {
                    decision.finding = decision.finding.max(Finding::HiddenByErrors);
                }
            }
        }
        let figure = |(subject, decision): (&Subject, Decision)| {
            subject.figure(
                &self.pairs,
                decision.finding,
                decision.p_value,
                decision.p_needed,
            )
        };
        self.subjects.iter().zip(decisions).map(figure).collect()
    }

    /// How many of the compared trials have no result, in the baseline and in the run.
    pub fn errors(&self) -> (usize, usize) {
        let unknown = |trial: &Option<&Outcome>| trial.is_none_or(|trial| trial.undecided);
        let before = self
            .pairs
            .iter()
            .flat_map(|pair| pair.before.all())
            .filter(unknown);
        let after = self
            .pairs
            .iter()
            .flat_map(|pair| pair.after.all())
            .filter(unknown);
        (before.count(), after.count())
    }

    fn decide(&self, errors: Errors) -> Vec<Decision> {
        let tests: Vec<DropTest> = self
            .subjects
            .iter()
            .map(|subject| self.test(subject, errors))
            .collect();
        let levels = Family::ALL.map(|family| {
            let members = self
                .subjects
                .iter()
                .zip(&tests)
                .filter(|(subject, _)| subject.family == family);
            let distinct: HashSet<&DropTest> = members.map(|(_, test)| test).collect();
            let smallest: Vec<f64> = distinct.into_iter().map(DropTest::smallest_p).collect();
            tarone_level(
                FALSE_ALARMS / (Family::ALL.len() * self.looks()) as f64,
                &smallest,
            )
        });
        let decide = |(subject, test): (&Subject, &DropTest)| {
            let p_needed = levels[subject.family as usize];
            let drop = subject.drop(&self.pairs, errors);
            let p_value = subject.exceeds_tolerance(drop).then(|| test.p_value());
            let finding = match p_value {
                None if drop > ROUNDING => Finding::WithinTolerance,
                None => Finding::NoDrop,
                Some(p) if p <= p_needed || self.run.manifest.gate.noise == Noise::Ignore => {
                    Finding::Regressed
                }
                Some(_) if subject.collapsed(&self.pairs, errors) => Finding::Collapsed,
                Some(_) if subject.family == Family::Other => Finding::WithinChance,
                Some(_) => Finding::Unsettled,
            };
            Decision {
                finding,
                p_value,
                p_needed,
            }
        };
        self.subjects.iter().zip(&tests).map(decide).collect()
    }

    /// `--repeats auto` may test a figure once at each of its levels.
    pub fn looks(&self) -> usize {
        if self.run.manifest.auto.is_some() {
            LEVELS.len()
        } else {
            1
        }
    }

    /// `--repeats auto` gives some wordings more trials for how their other trials went, so those are
    /// not free to change places. The test takes only as many as every wording has.
    fn test(&self, subject: &Subject, errors: Errors) -> DropTest {
        let (before, after) = subject.fewest_repeats(&self.pairs);
        DropTest::new(subject.strata(&self.pairs, errors).map(|mut stratum| {
            if self.baseline.manifest.auto.is_some() {
                stratum.before.truncate(before);
            }
            if self.run.manifest.auto.is_some() {
                stratum.after.truncate(after);
            }
            stratum
        }))
    }

    /// The p-value that a figure would have with these repeats, if every wording went on as it has.
    /// With no `before`, the baseline stays as it is.
    pub fn projected_p(&self, subject: &Subject, before: Option<usize>, after: usize) -> f64 {
        let (fewest, _) = subject.fewest_repeats(&self.pairs);
        let before = before.or(self.baseline.manifest.auto.map(|_| fewest));
        let project = |stratum: Stratum| Stratum {
            before: stretch(stratum.before, before),
            after: stretch(stratum.after, Some(after)),
            ..stratum
        };
        let varies = |stratum: &Stratum| {
            stratum
                .before
                .iter()
                .chain(&stratum.after)
                .any(|v| *v != stratum.after[0])
        };
        DropTest::new(
            subject
                .strata(&self.pairs, Errors::SMALLEST_DROP)
                .filter(varies)
                .map(project),
        )
        .p_value()
    }
}

/// `count` values in the proportions of `values`.
fn stretch(mut values: Vec<f64>, count: Option<usize>) -> Vec<f64> {
    let Some(count) = count else { return values };
    values.sort_by(f64::total_cmp);
    (0..count)
        .map(|index| values[(2 * index + 1) * values.len() / (2 * count)])
        .collect()
}
