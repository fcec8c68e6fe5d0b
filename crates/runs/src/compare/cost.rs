//! Whether the agent costs more than it did. Both runs are priced alike, so only its calls can differ.

use callsheet_core::cost::{Dollars, Prices, rounded};
use callsheet_core::suite::{GateSettings, Noise};
use callsheet_files::prose::{dollars, percent};
use serde::Serialize;

use super::figure::Finding;
use super::gate::Analysis;
use crate::doubt::Doubt;
use crate::manifest::Manifest;
use crate::rates::ROUNDING;
use crate::stats::{DropTest, Stratum, mean, mean_interval};
use crate::trial::Outcome;

/// How often the permutation test may take chance for a rise.
const FALSE_ALARMS: f64 = 0.01;

/// The agent's dollars a trial in both runs, as means over the compared cases. `None` is unknown.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CostChange {
    /// The baseline's tokens at the later run's prices.
    pub previous: Option<f64>,
    pub current: Option<f64>,
    /// The baseline's cost at its own prices, if that is another.
    pub previous_as_priced: Option<f64>,
    /// Why a figure is unknown.
    pub unknown: Option<String>,
    /// The rise that the gate lets through, as a share. With none, the gate does not look at cost.
    pub tolerance: Option<f64>,
    /// What the gate makes of it, with a rise in the place of a drop.
    pub finding: Option<Finding>,
}

/// The costs of the finished trials of the compared variations.
#[derive(Default)]
struct PairedCosts {
    /// The variations that have such trials in both runs.
    strata: Vec<Stratum>,
    /// What the run spent where the baseline finished no trial, weighted as the strata are.
    unpaired: f64,
    /// The sums of each run's costs, which know what is missing from them.
    before: Dollars,
    after: Dollars,
}

impl CostChange {
    /// Returns `None` if no model has a price, and the gate does not ask for one.
    pub(super) fn of(analysis: &Analysis) -> Option<Self> {
        let (run, own_prices) = (&analysis.run.manifest, &analysis.baseline.manifest.prices);
        let earlier_prices = run.prices.for_baseline(own_prices);
        let mut later_prices = earlier_prices.clone();
        later_prices.agent_model.clone_from(&run.prices.agent_model);
        let tolerance = tolerance_of(run);
        if later_prices.is_empty() && tolerance.is_none() {
            return None;
        }
        let costs = PairedCosts::of(analysis, &earlier_prices, &later_prices);
        let previous = costs
            .before
            .known()
            .and(costs.mean(|stratum| &stratum.before));
        let current = costs
            .after
            .known()
            .and(costs.mean(|stratum| &stratum.after));
        let mut previous_as_priced = None;
        if *own_prices != earlier_prices {
            let own = PairedCosts::of(analysis, own_prices, &later_prices);
            previous_as_priced = own.before.known().and(own.mean(|stratum| &stratum.before));
        }
        let finding = tolerance.map(|tolerance| match previous.zip(current) {
            Some(means) => costs.finding(means, tolerance, run.gate.noise),
            None => Finding::HiddenByErrors,
        });
        Some(Self {
            previous,
            current,
            previous_as_priced: previous_as_priced.filter(|own| Some(*own) != previous),
            unknown: costs.why_unknown(),
            tolerance,
            finding,
        })
    }

    /// Why it holds up a release, if it does.
    pub(super) fn objection(&self) -> Option<(Finding, String)> {
        let (finding, tolerance) = self.finding.zip(self.tolerance)?;
        if finding < Finding::HiddenByErrors {
            return None;
        }
        let Some((previous, current)) = self.previous.zip(self.current) else {
            let cause = self.unknown.as_deref().unwrap_or_default();
            let text = format!("gate.tolerances.cost cannot be checked, as {cause}");
            return Some((finding, text));
        };
        let rise = format!(
            "the agent's cost rose from {} to {} a trial, and gate.tolerances.cost allows {}",
            dollars(previous),
            dollars(current),
            percent(tolerance)
        );
        let text = match finding {
            Finding::HiddenByErrors => {
                "errors in the baseline could hide a rise in cost".to_owned()
            }
            Finding::Regressed => rise,
            _ => format!("{rise}, but chance could explain it"),
        };
        Some((finding, text))
    }
}

/// In a suite with no prices, `cost` among the tolerances may be one of its categories.
fn tolerance_of(run: &Manifest) -> Option<f64> {
    let tolerance = *run.gate.tolerances.get(GateSettings::COST)?;
    let mut categories = run.cases.iter().map(|case| &case.category);
    let is_category = run.prices.is_empty() && categories.any(|name| name == GateSettings::COST);
    (!is_category).then_some(tolerance)
}

impl PairedCosts {
    fn of(analysis: &Analysis, earlier: &Prices, later: &Prices) -> Self {
        let mut costs = Self::default();
        for pair in &analysis.pairs {
            let weight = 1.0 / pair.variations(0).count() as f64;
            for variation in pair.variations(0) {
                let before = trial_costs(variation.before, earlier, &mut costs.before);
                let after = trial_costs(variation.after, later, &mut costs.after);
                if before.is_empty() || after.is_empty() {
                    costs.unpaired += weight * mean(after).unwrap_or(0.0);
                    continue;
                }
                costs.strata.push(Stratum {
                    id: (pair.index, variation.index),
                    weight,
                    before,
                    after,
                });
            }
        }
        costs
    }

    fn total_weight(&self) -> f64 {
        self.strata.iter().map(|stratum| stratum.weight).sum()
    }

    fn mean(&self, side: fn(&Stratum) -> &Vec<f64>) -> Option<f64> {
        let sum = weighted_sum(&self.strata, side);
        (!self.strata.is_empty()).then(|| rounded(sum / self.total_weight()))
    }

    fn why_unknown(&self) -> Option<String> {
        if let Some(cause) = self.after.why_unknown() {
            return Some(cause);
        }
        if let Some(cause) = self.before.why_unknown() {
            return Some(format!("{cause} in the baseline"));
        }
        let text = "no case has a finished trial in both runs";
        self.strata.is_empty().then(|| text.to_owned())
    }

    fn finding(&self, (previous, current): (f64, f64), tolerance: f64, noise: Noise) -> Finding {
        let allowed = previous * (1.0 + tolerance) * (1.0 + ROUNDING);
        if current > allowed {
            let is_real = noise == Noise::Ignore || self.cases_rose() || self.repeats_rose();
            return if is_real {
                Finding::Regressed
            } else {
                Finding::Unsettled
            };
        }
        // Where the baseline has no finished trial, it might have cost next to nothing.
        if current + self.unpaired / self.total_weight() > allowed {
            Finding::HiddenByErrors
        } else if current > previous {
            Finding::WithinTolerance
        } else {
            Finding::NoDrop
        }
    }

    /// Whether the cases agree on a rise. This needs no repeats.
    fn cases_rose(&self) -> bool {
        let mut changes = Vec::new();
        for case in self.strata.chunk_by(|left, right| left.id.0 == right.id.0) {
            let before = weighted_sum(case, |stratum| &stratum.before);
            let after = weighted_sum(case, |stratum| &stratum.after);
            if before + after > 0.0 {
                changes.push((after - before) / (after + before));
            }
        }
        mean_interval(&changes).is_some_and(|[low, _]| low > 0.0)
    }

    /// Whether the trials show a rise, even one in a single case.
    fn repeats_rose(&self) -> bool {
        // The test is of a drop, and takes values under a billionth for equal.
        let millionths = |costs: &[f64]| costs.iter().map(|cost| cost * 1e6).collect();
        let reversed = self.strata.iter().map(|stratum| Stratum {
            before: millionths(&stratum.after),
            after: millionths(&stratum.before),
            ..*stratum
        });
        DropTest::new(reversed).p_value() <= FALSE_ALARMS
    }
}

fn weighted_sum(strata: &[Stratum], side: fn(&Stratum) -> &Vec<f64>) -> f64 {
    let share = |stratum: &Stratum| Some(stratum.weight * mean(side(stratum).iter().copied())?);
    strata.iter().filter_map(share).sum()
}

/// The cost of each finished trial, which is also added to `total`. A trial that met an outage stopped
/// early, and would look cheap.
fn trial_costs(trials: &[Option<&Outcome>], prices: &Prices, total: &mut Dollars) -> Vec<f64> {
    let mut costs = Vec::new();
    for trial in trials.iter().flatten() {
        if trial.doubt != Doubt::Anything {
            let cost = trial.agent_cost(prices);
            costs.push(cost.at_least());
            *total += cost;
        }
    }
    costs
}
