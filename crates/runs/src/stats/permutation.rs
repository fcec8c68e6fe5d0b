//! A stratified permutation test: if two runs came from one agent, any of a wording's trials could as
//! well have been in the other run. How often would dealing them out again give a drop this large?

use statrs::distribution::{ContinuousCDF, Normal};

/// Values are rounded to this many steps, so that their sums can be counted. The rounding does not
/// depend on which run a trial is in, so the test stays exact. 120 keeps common ratios whole.
const STEPS: f64 = 120.0;

/// The most multiplications to spend on an exact answer. It takes many varying trials to need more,
/// and with that many the approximation is close.
const EXACT_WORK: usize = 20_000_000;

/// One wording's trials in both runs.
#[derive(Debug, Clone)]
pub struct Stratum {
    /// Tells apart tests of different wordings that happen to have equal outcomes.
    pub id: (usize, usize),
    /// Its weight in the mean that is tested.
    pub weight: f64,
    pub before: Vec<f64>,
    pub after: Vec<f64>,
}

/// A one-sided test of the weighted sum of `mean(before) - mean(after)`. Two that are equal would agree
/// however the trials fell, and count as one test.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DropTest {
    urns: Vec<Urn>,
}

/// The first `drawn` values came out of the urn. The lower their sum, the greater the drop.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Urn {
    id: (usize, usize),
    values: Vec<usize>,
    drawn: usize,
}

impl DropTest {
    pub fn new(strata: impl IntoIterator<Item = Stratum>) -> Self {
        let varied: Vec<_> = strata.into_iter().filter_map(Stratum::into_draw).collect();
        let largest = varied
            .iter()
            .flat_map(|(_, values, _)| values)
            .copied()
            .fold(0.0, f64::max);
        let round = |value: &f64| (value / largest * STEPS).round() as usize;
        let mut urns: Vec<Urn> = varied
            .iter()
            .map(|(id, values, drawn)| Urn {
                id: *id,
                values: values.iter().map(round).collect(),
                drawn: *drawn,
            })
            .collect();
        let unit = urns
            .iter()
            .flat_map(|urn| &urn.values)
            .copied()
            .fold(0, gcd)
            .max(1);
        urns.iter_mut()
            .flat_map(|urn| &mut urn.values)
            .for_each(|value| *value /= unit);
        Self { urns }
    }

    pub fn p_value(&self) -> f64 {
        let observed = self
            .urns
            .iter()
            .flat_map(|urn| &urn.values[..urn.drawn])
            .sum();
        self.exact(observed)
            .unwrap_or_else(|| self.approximate(observed).max(self.smallest_p()))
            .min(1.0)
    }

    /// The p-value if these trials had fallen in the worst way for the later run.
    pub fn smallest_p(&self) -> f64 {
        self.urns.iter().map(Urn::chance_of_lowest).product()
    }

    fn exact(&self, observed: usize) -> Option<f64> {
        let mut work = EXACT_WORK;
        // Sums only grow, so those above the observed one need not be followed.
        let mut chances = vec![1.0];
        for urn in &self.urns {
            let sums = urn.chances_of_sums(&mut work)?;
            let mut next = vec![0.0; (chances.len() + sums.len() - 1).min(observed + 1)];
            for (sum, chance) in sums
                .iter()
                .enumerate()
                .take(next.len())
                .filter(|(_, chance)| **chance > 0.0)
            {
                work = work.checked_sub(chances.len())?;
                next[sum..]
                    .iter_mut()
                    .zip(&chances)
                    .for_each(|(total, earlier)| *total += earlier * chance);
            }
            chances = next;
        }
        Some(chances.iter().sum())
    }

    /// From the first three moments, by Wilson and Hilferty's cube root. Unequal repeats skew the sum,
    /// and a plain normal curve would then raise too many alarms.
    fn approximate(&self, observed: usize) -> f64 {
        let add = |total: [f64; 3], urn: [f64; 3]| {
            [total[0] + urn[0], total[1] + urn[1], total[2] + urn[2]]
        };
        let [mean, variance, third] = self.urns.iter().map(Urn::moments).fold([0.0; 3], add);
        let z = (observed as f64 + 0.5 - mean) / variance.sqrt();
        let skew = third / variance.powf(1.5);
        let z = if skew.abs() < 1e-6 {
            z
        } else {
            6.0 / skew * ((1.0 + skew * z / 2.0).cbrt() - 1.0) + skew / 6.0
        };
        Normal::standard().cdf(z)
    }
}

impl Stratum {
    /// The id, each trial's pull on the statistic with the smaller run's first, and how many those are.
    /// `None` where all trials agree, as dealing them again changes nothing.
    fn into_draw(self) -> Option<((usize, usize), Vec<f64>, usize)> {
        let Self {
            id,
            weight,
            before,
            after,
        } = self;
        let low = before.iter().chain(&after).copied().reduce(f64::min)?;
        let high = before.iter().chain(&after).copied().reduce(f64::max)?;
        if high - low < 1e-9 || before.is_empty() || after.is_empty() {
            return None;
        }
        let pull = weight * (1.0 / before.len() as f64 + 1.0 / after.len() as f64);
        Some(if after.len() <= before.len() {
            (
                id,
                after
                    .iter()
                    .chain(&before)
                    .map(|value| pull * (value - low))
                    .collect(),
                after.len(),
            )
        } else {
            (
                id,
                before
                    .iter()
                    .chain(&after)
                    .map(|value| pull * (high - value))
                    .collect(),
                before.len(),
            )
        })
    }
}

impl Urn {
    /// The chance of each sum of `drawn` values, indexed by the sum.
    fn chances_of_sums(&self, work: &mut usize) -> Option<Vec<f64>> {
        let width = self.drawn * self.values.iter().max()? + 1;
        *work = work.checked_sub(
            self.values
                .len()
                .saturating_mul(self.drawn)
                .saturating_mul(width),
        )?;
        // ways[n][sum] counts the sets of n of the values so far that have this sum.
        let mut ways = vec![vec![0.0; width]; self.drawn + 1];
        ways[0][0] = 1.0;
        for &value in &self.values {
            for size in (1..=self.drawn).rev() {
                let (smaller, larger) = ways.split_at_mut(size);
                larger[0][value..]
                    .iter_mut()
                    .zip(&smaller[size - 1])
                    .for_each(|(count, more)| *count += more);
            }
        }
        let ways = ways.pop()?;
        let total: f64 = ways.iter().sum();
        Some(ways.into_iter().map(|count| count / total).collect())
    }

    fn chance_of_lowest(&self) -> f64 {
        let mut sorted = self.values.clone();
        sorted.sort_unstable();
        let edge = sorted[self.drawn - 1];
        let (below, through) = (
            sorted.partition_point(|v| *v < edge),
            sorted.partition_point(|v| *v <= edge),
        );
        let ln_choose =
            |n: usize, k: usize| statrs::function::factorial::ln_binomial(n as u64, k as u64);
        (ln_choose(through - below, self.drawn - below) - ln_choose(sorted.len(), self.drawn)).exp()
    }

    /// The mean, variance and third central moment of the sum.
    fn moments(&self) -> [f64; 3] {
        let (n, k) = (self.values.len() as f64, self.drawn as f64);
        let mean = self.values.iter().sum::<usize>() as f64 / n;
        let central = |power| {
            self.values
                .iter()
                .map(|value| (*value as f64 - mean).powi(power))
                .sum::<f64>()
                / n
        };
        let spread = k * (n - k) / (n - 1.0);
        [
            k * mean,
            spread * central(2),
            spread * (n - 2.0 * k) / (n - 2.0).max(1.0) * central(3),
        ]
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
