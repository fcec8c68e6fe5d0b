//! Deciding each figure: is its drop beyond tolerance, and more than chance explains?

use std::collections::HashSet;

use callsheet_core::suite::Noise;
use callsheet_files::digest_changes::DigestChanges;
use strum::VariantArray;

use super::definition::{FigureDefinition, TestGroup};
use super::errors::ErrorsCountAs;
use super::figure::{Figure, Finding};
use super::levels::{FULL_REPEATS, REPEAT_LEVELS, TELLING_REPEATS};
use super::pairing::{CasePair, CaseScope, Incomparable, pair_cases};
use crate::doubt::Doubt;
use crate::rates::{CaseTrials, ROUNDING};
use crate::stats::{DropTest, Stratum, tarone_level};
use crate::store::Run;
use crate::trial::Outcome;

/// Once automatic repeats have run in full, a drop still holds up a release at this p-value or below.
const SUSPICIOUS: f64 = 0.04;

/// A drop this far beyond its tolerance holds up a release whatever its p-value.
const MOST_EXCUSED: f64 = 0.05;

/// Two runs paired case by case, with the figures that the gate looks at.
pub(super) struct Analysis<'a> {
    pub baseline: &'a Run,
    pub run: &'a Run,
    pub pairs: Vec<CasePair<'a>>,
    pub other_world: Vec<CasePair<'a>>,
    pub changed: Vec<CasePair<'a>>,
    pub added: Vec<CaseTrials<'a>>,
    pub left_out: DigestChanges,
    pub definitions: Vec<FigureDefinition>,
}

/// What the gate makes of one figure.
struct Decision {
    finding: Finding,
    p_value: Option<f64>,
    p_needed: f64,
}

impl<'a> Analysis<'a> {
    pub fn new(baseline: &'a Run, run: &'a Run, scope: CaseScope) -> Result<Self, Incomparable> {
        let pairing = pair_cases(baseline, run, scope)?;
        Ok(Self {
            baseline,
            run,
            definitions: FigureDefinition::all(&pairing.pairs, &run.manifest),
            pairs: pairing.pairs,
            other_world: pairing.other_world,
            changed: pairing.changed,
            added: pairing.added,
            left_out: pairing.left_out,
        })
    }

    /// The folder of the baseline as it was run, and not of its replay.
    pub fn baseline_folder(&self) -> String {
        match &self.baseline.manifest.replay {
            Some(replay) => replay.from.clone(),
            None => self.baseline.dir.display().to_string(),
        }
    }

    /// Whether any compared trial has no result, or an undecided check.
    pub fn has_open_trials(&self) -> bool {
        self.errors() != (0, 0) || self.undecided() != (0, 0)
    }

    /// How many of the baseline's compared trials crashed or have no result, and of how many, if that
    /// is most of them. Such a baseline sets no bar.
    pub fn crashed_baseline(&self) -> Option<(usize, usize)> {
        let (trials, _) = self.count(|_| true);
        let (crashed, _) = self.count(|trial| {
            trial.is_none_or(|trial| trial.crashed || trial.doubt == Doubt::Anything)
        });
        (crashed * 2 > trials).then_some((crashed, trials))
    }

    /// A figure for each definition. A figure regressed only if it did whatever the errors hide,
    /// and passes only if it would whatever they hide.
    pub fn figures(&self) -> Vec<Figure> {
        let mut decisions = self.decide(ErrorsCountAs::SMALLEST_DROP);
        if self.has_open_trials() {
            let at_worst = self.decide(ErrorsCountAs::LARGEST_DROP);
            for (decision, worst) in decisions.iter_mut().zip(at_worst) {
                decision.finding = decision.finding.allowing_for(worst.finding);
            }
        }
        let mut figures = Vec::new();
        for (definition, decision) in self.definitions.iter().zip(decisions) {
            figures.push(definition.figure(
                &self.pairs,
                decision.finding,
                decision.p_value,
                decision.p_needed,
            ));
        }
        figures
    }

    /// Those of [`Self::figures`] whose drop holds up a release, each with its definition.
    pub fn dropped<'f>(&self, figures: &'f [Figure]) -> Vec<(&FigureDefinition, &'f Figure)> {
        let all = self.definitions.iter().zip(figures);
        all.filter(|(_, figure)| figure.finding >= Finding::Unsettled)
            .collect()
    }

    /// How many of the compared trials have no result, in the baseline and in the run.
    pub fn errors(&self) -> (usize, usize) {
        self.count(|trial| trial.is_none_or(|trial| trial.doubt == Doubt::Anything))
    }

    /// How many of the compared trials have an undecided check, in the baseline and in the run.
    pub fn undecided(&self) -> (usize, usize) {
        self.count(|trial| trial.is_some_and(|trial| trial.doubt.open_checks().is_some()))
    }

    fn count(&self, counts: fn(&Option<&Outcome>) -> bool) -> (usize, usize) {
        let mut before = 0;
        let mut after = 0;
        for pair in &self.pairs {
            before += pair.before.all().filter(counts).count();
            after += pair.after.all().filter(counts).count();
        }
        (before, after)
    }

    /// A decision for each definition, if the errors had gone this way.
    fn decide(&self, errors: ErrorsCountAs) -> Vec<Decision> {
        let tests: Vec<DropTest> = self
            .definitions
            .iter()
            .map(|definition| self.test(definition, errors))
            .collect();
        let p_needed_by_group: Vec<f64> = TestGroup::VARIANTS
            .iter()
            .map(|group| self.p_needed(*group, &tests, errors))
            .collect();
        let ignores_noise = self.run.manifest.gate.noise == Noise::Ignore;
        let mut decisions = Vec::new();
        for (definition, test) in self.definitions.iter().zip(&tests) {
            let p_needed = p_needed_by_group[definition.group as usize];
            let drop = definition.drop(&self.pairs, errors);
            let p_value = definition.exceeds_tolerance(drop).then(|| test.p_value());
            let finding = match p_value {
                None if drop > ROUNDING => Finding::WithinTolerance,
                None => Finding::NoDrop,
                Some(p) if p <= p_needed || ignores_noise => Finding::Regressed,
                Some(_) if definition.collapsed(&self.pairs, errors) => Finding::Collapsed,
                Some(_) if definition.group == TestGroup::Other => Finding::WithinChance,
                Some(p) if p > SUSPICIOUS && self.is_noise(definition, drop) => {
                    Finding::WithinChance
                }
                Some(_) => Finding::Unsettled,
            };
            decisions.push(Decision {
                finding,
                p_value,
                p_needed,
            });
        }
        decisions
    }

    /// Whether a drop that chance explains may pass. An agent that varies would otherwise be held up
    /// whenever its baseline was lucky, and no more trials of it could change that.
    fn is_noise(&self, definition: &FigureDefinition, drop: f64) -> bool {
        let (_, repeats) = definition.fewest_repeats(&self.pairs);
        repeats >= FULL_REPEATS as usize
            && !definition.exceeds_tolerance(drop - MOST_EXCUSED)
            && self.could_be_noise(definition)
    }

    /// Whether full repeats could show a drop in this figure to be noise.
    pub fn could_be_noise(&self, definition: &FigureDefinition) -> bool {
        let (repeats_before, _) = definition.fewest_repeats(&self.pairs);
        self.run.manifest.auto.is_some()
            && repeats_before >= TELLING_REPEATS
            && definition.varies_in_baseline(&self.pairs)
    }

    /// The p-value at or below which a figure of this group has regressed. `tests` has one for each
    /// definition.
    ///
    /// How undecided checks go changes which figures take a share of the false alarms. So a figure that
    /// has one takes a share when a regression is to be shown, and none when it is to be ruled out.
    fn p_needed(&self, group: TestGroup, tests: &[DropTest], errors: ErrorsCountAs) -> f64 {
        let mut distinct = HashSet::new();
        let mut smallest = Vec::new();
        for (definition, test) in self.definitions.iter().zip(tests) {
            if definition.group != group {
                continue;
            }
            if !definition.has_undecided_checks(&self.pairs) {
                distinct.insert(test);
            } else if errors == ErrorsCountAs::SMALLEST_DROP {
                smallest.push(0.0);
            }
        }
        smallest.extend(distinct.into_iter().map(DropTest::smallest_p));
        let share = group.false_alarms() / self.looks() as f64;
        tarone_level(share, &smallest)
    }

    /// How many times a figure may be tested. Automatic repeating tests it once at each level.
    pub fn looks(&self) -> usize {
        if self.run.manifest.auto.is_some() {
            REPEAT_LEVELS.len()
        } else {
            1
        }
    }

    /// Automatic repeating gives some variations more trials for how their other trials went, so
    /// those are not free to change places. The test takes only as many as every variation has.
    fn test(&self, definition: &FigureDefinition, errors: ErrorsCountAs) -> DropTest {
        let (before, after) = definition.fewest_repeats(&self.pairs);
        let mut strata = definition.strata(&self.pairs, errors);
        for stratum in &mut strata {
            if self.baseline.manifest.auto.is_some() {
                stratum.before.truncate(before);
            }
            if self.run.manifest.auto.is_some() {
                stratum.after.truncate(after);
            }
        }
        DropTest::new(strata)
    }

    /// The p-value that a figure would have with these repeats, if every variation went on as it
    /// has. With no `before`, the baseline stays as it is.
    pub fn projected_p(
        &self,
        definition: &FigureDefinition,
        mut before: Option<usize>,
        after: usize,
    ) -> f64 {
        if before.is_none() && self.baseline.manifest.auto.is_some() {
            let (fewest, _) = definition.fewest_repeats(&self.pairs);
            before = Some(fewest);
        }
        let mut strata = definition.strata(&self.pairs, ErrorsCountAs::SMALLEST_DROP);
        strata.retain(varies);
        for stratum in &mut strata {
            if let Some(before) = before {
                resample(&mut stratum.before, before);
            }
            resample(&mut stratum.after, after);
        }
        DropTest::new(strata).p_value()
    }
}

fn varies(stratum: &Stratum) -> bool {
    let mut values = stratum.before.iter().chain(&stratum.after);
    values.any(|value| *value != stratum.after[0])
}

/// Replaces the values with `count` values in the same proportions.
fn resample(values: &mut Vec<f64>, count: usize) {
    values.sort_by(f64::total_cmp);
    *values = (0..count)
        .map(|index| values[(2 * index + 1) * values.len() / (2 * count)])
        .collect();
}
