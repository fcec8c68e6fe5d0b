//! A stratified permutation test: if two runs came from one agent, any of a variation's trials could as
//! well have been in the other run. How often would dealing them out again give a drop this large?

use statrs::distribution::{ContinuousCDF, Normal};

/// Values are rounded to this many steps, so that their sums can be counted. The rounding does not
/// depend on which run a trial is in, so the test stays exact. 120 keeps common ratios whole.
const STEPS: f64 = 120.0;

/// The most multiplications to spend on an exact answer. It takes many varying trials to need more,
/// and with that many the approximation is close.
const EXACT_WORK: usize = 20_000_000;

/// One variation's trials in both runs.
#[derive(Debug, Clone)]
pub struct Stratum {
    /// Tells apart tests of different variations that happen to have equal outcomes.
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

/// A stratum's trials as whole numbers, of which the first `drawn` are one run's. The lower
/// their sum, the greater the drop.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Urn {
    id: (usize, usize),
    values: Vec<usize>,
    drawn: usize,
}

/// An [`Urn`] before its values are rounded.
struct UnroundedUrn {
    id: (usize, usize),
    values: Vec<f64>,
    drawn: usize,
}

/// The moments of a sum of drawn values. Those of independent urns add up.
#[derive(Default)]
struct Moments {
    mean: f64,
    variance: f64,
    third_central: f64,
}

impl DropTest {
    pub fn new(strata: impl IntoIterator<Item = Stratum>) -> Self {
        let varied: Vec<_> = strata.into_iter().filter_map(Stratum::into_urn).collect();
        let all_values = varied.iter().flat_map(|urn| &urn.values);
        let largest = all_values.copied().reduce(f64::max).unwrap_or(0.0);
        let round = |value: &f64| (value / largest * STEPS).round() as usize;

        let mut urns = Vec::with_capacity(varied.len());
        let mut common_divisor = 0;
        for UnroundedUrn { id, values, drawn } in varied {
            let values: Vec<usize> = values.iter().map(round).collect();
            for value in &values {
                common_divisor = gcd(common_divisor, *value);
            }
            urns.push(Urn { id, values, drawn });
        }
        // Smaller numbers have fewer sums to count.
        for value in urns.iter_mut().flat_map(|urn| &mut urn.values) {
            *value /= common_divisor.max(1);
        }
        Self { urns }
    }

    /// How often chance alone gives a drop at least this large.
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

    /// The chance of a sum of at most `observed`, or `None` if counting it is too much work.
    fn exact(&self, observed: usize) -> Option<f64> {
        let mut work = EXACT_WORK;
        // The chance of each sum over the urns so far. Sums only grow, so those above the observed one
        // need not be followed.
        let mut chances = vec![1.0];
        for urn in &self.urns {
            let sums = urn.chances_of_sums(&mut work)?;
            let length = (chances.len() + sums.len() - 1).min(observed + 1);
            let mut next = vec![0.0; length];
            for (sum, chance) in sums.into_iter().enumerate().take(length) {
                if chance > 0.0 {
                    work = work.checked_sub(chances.len())?;
                    for (total, earlier) in next[sum..].iter_mut().zip(&chances) {
                        *total += earlier * chance;
                    }
                }
            }
            chances = next;
        }
        Some(chances.iter().sum())
    }

    /// The same chance from the first three moments, by Wilson and Hilferty's cube root. Unequal
    /// repeats skew the sum, and a plain normal curve would then raise too many alarms.
    fn approximate(&self, observed: usize) -> f64 {
        let mut total = Moments::default();
        for moments in self.urns.iter().map(Urn::moments) {
            total.mean += moments.mean;
            total.variance += moments.variance;
            total.third_central += moments.third_central;
        }
        let mut z = (observed as f64 + 0.5 - total.mean) / total.variance.sqrt();
        let skew = total.third_central / total.variance.powf(1.5);
        if skew.abs() >= 1e-6 {
            z = 6.0 / skew * ((1.0 + skew * z / 2.0).cbrt() - 1.0) + skew / 6.0;
        }
        Normal::standard().cdf(z)
    }
}

impl Stratum {
    /// Each trial's pull on the statistic, with the trials of the smaller run as the drawn ones.
    /// Returns `None` where all trials agree, as dealing them again changes nothing.
    fn into_urn(self) -> Option<UnroundedUrn> {
        let (before, after) = (&self.before, &self.after);
        let low = before.iter().chain(after).copied().reduce(f64::min)?;
        let high = before.iter().chain(after).copied().reduce(f64::max)?;
        if high - low < 1e-9 || before.is_empty() || after.is_empty() {
            return None;
        }
        let pull = self.weight * (1.0 / before.len() as f64 + 1.0 / after.len() as f64);
        let values = if after.len() <= before.len() {
            let trials = after.iter().chain(before);
            trials.map(|value| pull * (value - low)).collect()
        } else {
            // A high baseline means a drop, so its values are turned upside down.
            let trials = before.iter().chain(after);
            trials.map(|value| pull * (high - value)).collect()
        };
        Some(UnroundedUrn {
            id: self.id,
            values,
            drawn: before.len().min(after.len()),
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
                for (count, more) in larger[0][value..].iter_mut().zip(&smaller[size - 1]) {
                    *count += more;
                }
            }
        }
        let ways = ways.pop()?;
        let total: f64 = ways.iter().sum();
        Some(ways.into_iter().map(|count| count / total).collect())
    }

    /// The chance of drawing the lowest sum that there is.
    fn chance_of_lowest(&self) -> f64 {
        let mut sorted = self.values.clone();
        sorted.sort_unstable();
        let edge = sorted[self.drawn - 1];
        let below = sorted.partition_point(|value| *value < edge);
        let through = sorted.partition_point(|value| *value <= edge);
        let ln_choose =
            |n: usize, k: usize| statrs::function::factorial::ln_binomial(n as u64, k as u64);
        (ln_choose(through - below, self.drawn - below) - ln_choose(sorted.len(), self.drawn)).exp()
    }

    fn moments(&self) -> Moments {
        let count = self.values.len() as f64;
        let drawn = self.drawn as f64;
        let mean = self.values.iter().sum::<usize>() as f64 / count;
        let central = |power| {
            let deviations = self.values.iter().map(|value| *value as f64 - mean);
            deviations
                .map(|deviation| deviation.powi(power))
                .sum::<f64>()
                / count
        };
        // Drawing without putting back varies less than drawing with.
        let spread = drawn * (count - drawn) / (count - 1.0);
        Moments {
            mean: drawn * mean,
            variance: spread * central(2),
            third_central: spread * (count - 2.0 * drawn) / (count - 2.0).max(1.0) * central(3),
        }
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
