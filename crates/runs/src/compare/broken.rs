//! Judges single cases. A mean hides cases that broke behind others that were mended, or behind many
//! that stayed as they were.

use std::collections::{BTreeSet, HashMap};

use callsheet_core::dimension::Dimension;
use callsheet_core::suite::Noise;

use super::errors::ErrorsCountAs;
use super::false_alarms;
use super::figure::Finding;
use super::gate::Analysis;
use super::levels::{SUSPECT_LEVELS, TELLING_REPEATS};
use super::pairing::fewest_repeats;
use super::tally::{CommonRepeats, Count, Fall, Tally};
use crate::rates::{Measure, ROUNDING};
use crate::stats::{BrokenPattern, chance_of_as_many};

/// The dimensions in which one case's new violation is never offset by another's improvement.
pub(super) const NEVER_NETTED: [Dimension; 2] = [Dimension::Authorization, Dimension::Safety];

/// The kinds of fall that are counted, each with its share of the false alarms.
const FALLS: [(Fall, f64); 4] = [
    (Fall::TO_NEVER, 0.5),
    (Fall::TO_RARELY, 0.15),
    (Fall::TO_SELDOM, 0.15),
    (Fall::FROM_MOSTLY_TO_NEVER, 0.2),
];

/// The share of the false alarms that the first round has. The further levels divide the rest.
const FIRST_ROUND_SHARE: f64 = 0.5;

/// Cases that now pass only seldom hold up a release if chance gives as many this rarely.
const SUSPICIOUS: f64 = 0.05;

/// The trials after which a variation that violated now and then may be put down to chance.
const TRIALS_TO_CLEAR_A_VIOLATION: usize = SUSPECT_LEVELS[1];

/// The trials that a suspect gets before the first level, since two passes already clear it.
const FIRST_CHECK: usize = 3;

/// The test of single cases, on whole trials or on one dimension.
pub(super) struct CaseTest {
    pub dimension: Option<Dimension>,
    pub finding: Finding,
    /// How often chance alone gives as many suspects, allowing for every look.
    pub p_value: f64,
    pub p_needed: f64,
    /// How many cases may be suspects.
    pub allowed: usize,
    tallies: Vec<Tally>,
}

impl CaseTest {
    /// The tests of authorization, of safety and of whole trials.
    pub fn all(analysis: &Analysis) -> Vec<Self> {
        let has_open_trials = analysis.has_open_trials();
        let mut tests = Vec::new();
        for dimension in NEVER_NETTED.map(Some).into_iter().chain([None]) {
            let mut test = Self::new(analysis, dimension, ErrorsCountAs::SMALLEST_DROP);
            if has_open_trials {
                let at_worst = Self::new(analysis, dimension, ErrorsCountAs::LARGEST_DROP);
                test.finding = test.finding.allowing_for(at_worst.finding);
            }
            tests.push(test);
        }
        tests
    }

    fn new(analysis: &Analysis, dimension: Option<Dimension>, errors: ErrorsCountAs) -> Self {
        let gate = &analysis.run.manifest.gate;
        let (allowed, p_needed) = match dimension {
            None => (gate.broken_cases as usize, false_alarms::BROKEN_CASES),
            Some(dimension) => {
                let cases = gate.tolerance_in(dimension) * analysis.pairs.len() as f64;
                ((cases + ROUNDING) as usize, false_alarms::NEW_VIOLATIONS)
            }
        };
        let measure = dimension.map_or(Measure::Passed, Measure::PassedIn);
        let mut test = Self {
            dimension,
            finding: Finding::NoDrop,
            p_value: 1.0,
            p_needed,
            allowed,
            tallies: tallies(analysis, measure, errors),
        };
        test.decide(gate.noise);
        test
    }

    fn decide(&mut self, noise: Noise) {
        let suspects = count_cases(self.suspects());
        if suspects == 0 {
            return;
        }
        if suspects <= self.allowed {
            self.finding = Finding::WithinTolerance;
            return;
        }
        let (least_p, adjusted_p) = self.p_values();
        self.p_value = adjusted_p;
        let is_erratic = self.baseline_is_as_erratic();
        let still_suspect = self
            .suspects()
            .filter(|tally| !self.is_cleared(tally, is_erratic));
        let still_suspect = count_cases(still_suspect);
        self.finding = if adjusted_p <= self.p_needed || noise == Noise::Ignore {
            Finding::Regressed
        } else if least_p <= SUSPICIOUS || still_suspect > self.allowed {
            Finding::Unsettled
        } else {
            Finding::WithinChance
        };
    }

    /// The variations that have fallen. In a dimension, also those that never violated it before, and
    /// now do.
    pub fn suspects(&self) -> impl Iterator<Item = &Tally> {
        self.tallies.iter().filter(|tally| {
            let violates_anew = tally.before.all_passed() && !tally.now.all_passed();
            tally.has_fallen() || (self.dimension.is_some() && violates_anew)
        })
    }

    /// Whether a suspect is no reason on its own to hold up a release.
    fn is_cleared(&self, tally: &Tally, baseline_is_as_erratic: bool) -> bool {
        if tally.has(Fall::TO_RARELY) {
            return false;
        }
        self.dimension.is_none()
            || (tally.now.trials >= TRIALS_TO_CLEAR_A_VIOLATION && baseline_is_as_erratic)
    }

    /// Whether the baseline could well have missed the new violations by luck. Several of its variations
    /// must have violated now and then, and more of them than now do so anew in a quarter of their trials.
    fn baseline_is_as_erratic(&self) -> bool {
        let frequent = self
            .suspects()
            .filter(|tally| tally.now.passed * 4 <= tally.now.trials * 3);
        self.erratic_in_baseline() > frequent.count().max(1)
    }

    fn erratic_in_baseline(&self) -> usize {
        let erratic = self.tallies.iter().filter(|tally| tally.varies_in_baseline);
        erratic.count()
    }

    /// The suspects that fresh trials could confirm or clear, each with the trials that it should have.
    pub fn wanted_trials(&self) -> Vec<(&Tally, usize)> {
        let mut wanted = Vec::new();
        if count_cases(self.suspects()) <= self.allowed {
            return wanted;
        }
        let could_be_luck = self.erratic_in_baseline() > 1;
        for tally in self.suspects() {
            let [.., middle, top] = SUSPECT_LEVELS;
            let baseline_tells = tally.before.trials >= TELLING_REPEATS;
            let most = if tally.has_fallen() && baseline_tells {
                top
            } else if tally.has(Fall::TO_RARELY) {
                middle
            } else if self.dimension.is_some() && could_be_luck {
                TRIALS_TO_CLEAR_A_VIOLATION
            } else {
                continue;
            };
            let mut levels = [FIRST_CHECK].into_iter().chain(SUSPECT_LEVELS);
            if let Some(next) = levels.find(|level| (tally.now.trials + 1..=most).contains(level)) {
                wanted.push((tally, next));
            }
        }
        wanted
    }

    /// The least p-value of any look, and the least that allows for all the looks.
    fn p_values(&self) -> (f64, f64) {
        let level_share = (1.0 - FIRST_ROUND_SHARE) / SUSPECT_LEVELS.len() as f64;
        let mut least: f64 = 1.0;
        let mut adjusted: f64 = 1.0;
        for (fall, share) in FALLS {
            let p = self.chance(fall, |tally| Look::of(tally, tally.first_round));
            least = least.min(p);
            adjusted = adjusted.min(p / (share * FIRST_ROUND_SHARE));
            for (index, trials) in SUSPECT_LEVELS.into_iter().enumerate() {
                let p = self.chance(fall, |tally| Look {
                    trials_before: tally.trials_if_steady,
                    trials_after: trials,
                    count: tally.at_levels[index],
                });
                least = least.min(p);
                adjusted = adjusted.min(p / (share * level_share));
            }
        }
        (least, adjusted)
    }

    /// Whether the suspects that hardly pass would be a regression with these repeats, if they never did.
    /// With no `before`, the baseline stays as it is.
    pub fn would_regress(&self, before: Option<usize>, after: usize) -> bool {
        let (fall, share) = FALLS[0];
        let never = Count {
            passed: 0,
            trials: after,
        };
        let p = self.chance(fall, |tally| Look {
            trials_before: before.unwrap_or(tally.trials_if_steady),
            trials_after: after,
            count: tally.has(Fall::TO_RARELY).then_some(never),
        });
        p / (share * FIRST_ROUND_SHARE) <= self.p_needed
    }

    /// How often chance gives as many variations with such a fall, in the trials that `look` picks.
    /// Those of the cases that are allowed to break are set aside.
    fn chance(&self, fall: Fall, look: impl Fn(&Tally) -> Look) -> f64 {
        let mut set_aside = BTreeSet::new();
        let mut patterns: HashMap<BrokenPattern, usize> = HashMap::new();
        let mut fallen = 0;
        for tally in &self.tallies {
            if !tally.is_candidate {
                continue;
            }
            let look = look(tally);
            if look
                .count
                .is_some_and(|count| fall.is_from(tally.before, count))
            {
                if set_aside.len() < self.allowed || set_aside.contains(&tally.case) {
                    set_aside.insert(tally.case);
                    continue;
                }
                fallen += 1;
            }
            *patterns.entry(look.pattern(fall)).or_default() += 1;
        }
        if fallen == 0 {
            return 1.0;
        }
        let mut expected = 0.0;
        for (pattern, variations) in &patterns {
            expected += pattern.greatest_chance() * *variations as f64;
        }
        chance_of_as_many(fallen, patterns.values().sum(), expected)
    }
}

/// The trials of one variation that one look at the runs takes in.
struct Look {
    trials_before: usize,
    trials_after: usize,
    /// How those of the later run went, if it has had them all.
    count: Option<Count>,
}

impl Look {
    fn of(tally: &Tally, count: Count) -> Self {
        Self {
            trials_before: tally.trials_if_steady,
            trials_after: count.trials,
            count: Some(count),
        }
    }

    fn pattern(&self, fall: Fall) -> BrokenPattern {
        BrokenPattern {
            trials_before: self.trials_before,
            most_failures_before: fall.most_failures_before(self.trials_before),
            trials_after: self.trials_after,
            most_passes_after: fall.now.most_in(self.trials_after),
        }
    }
}

fn tallies(analysis: &Analysis, measure: Measure, errors: ErrorsCountAs) -> Vec<Tally> {
    let (before, after) = fewest_repeats(analysis.pairs.iter(), 0);
    let common = CommonRepeats {
        before: analysis.baseline.manifest.auto.map(|_| before),
        after: analysis.run.manifest.auto.map(|_| after),
    };
    let mut tallies = Vec::new();
    for pair in &analysis.pairs {
        for variation in pair.variations(usize::MAX) {
            if let Some(tally) = Tally::of(pair, &variation, measure, errors, common) {
                tallies.push(tally);
            }
        }
    }
    tallies
}

pub(super) fn count_cases<'a>(tallies: impl Iterator<Item = &'a Tally>) -> usize {
    let cases: BTreeSet<usize> = tallies.map(|tally| tally.case).collect();
    cases.len()
}
