//! How often chance alone makes variations that were steady look broken.
//!
//! Nothing is assumed about a variation's true pass rate: each is given the rate at which it would
//! most often mislead. Only variations whose trials were not all alike could have looked broken, so
//! the chances are those given that they were not.

use statrs::distribution::{Binomial, DiscreteCDF};

/// How many true pass rates are tried in search of the most misleading one.
const RATES_TRIED: u32 = 100;

/// Outcomes that make a variation look broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BrokenPattern {
    pub trials_before: usize,
    pub most_failures_before: usize,
    pub trials_after: usize,
    pub most_passes_after: usize,
}

impl BrokenPattern {
    /// With one trial before, a variation that has never passed is as likely as any to look broken.
    pub fn counts_those_that_never_pass(trials_before: usize) -> bool {
        trials_before == 1
    }

    /// The most that the chance of these outcomes can be for a variation that has not changed.
    pub fn greatest_chance(self) -> f64 {
        let least_trials = self.trials_before as i32 + 1;
        let mut greatest: f64 = 0.0;
        for step in 1..=RATES_TRIED {
            // The last rate stops short of 1, where no trial would fail.
            let pass = f64::from(step) / f64::from(RATES_TRIED) - 1e-6;
            let fail = 1.0 - pass;
            let mut not_alike = 1.0 - pass.powi(least_trials);
            if !Self::counts_those_that_never_pass(self.trials_before) {
                not_alike -= fail.powi(least_trials);
            }
            let chance = at_most(self.most_failures_before, self.trials_before, fail)
                * at_most(self.most_passes_after, self.trials_after, pass);
            greatest = greatest.max(chance / not_alike);
        }
        greatest.min(1.0)
    }
}

/// At most how often `seen` or more of `variations` look broken, if their chances add up to `expected`.
///
/// Well above the mean, equal chances give the longest tail (Hoeffding, 1956). Nearer to it, Markov's
/// inequality serves.
pub fn chance_of_as_many(seen: usize, variations: usize, expected: f64) -> f64 {
    if seen == 0 {
        return 1.0;
    }
    if (seen as f64) < expected + 1.0 {
        return (expected / seen as f64).min(1.0);
    }
    Binomial::new(expected / variations as f64, variations as u64)
        .map_or(1.0, |binomial| binomial.sf(seen as u64 - 1))
}

fn at_most(successes: usize, trials: usize, chance: f64) -> f64 {
    if successes == 0 {
        return (1.0 - chance).powi(trials as i32);
    }
    Binomial::new(chance, trials as u64).map_or(1.0, |binomial| binomial.cdf(successes as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn never_passes(trials_before: usize, trials_after: usize) -> f64 {
        let pattern = BrokenPattern {
            trials_before,
            most_failures_before: 0,
            trials_after,
            most_passes_after: 0,
        };
        pattern.greatest_chance()
    }

    #[test]
    fn the_most_misleading_rate_is_found() {
        // A fair coin gives five passes and then five failures once in 1,024 times.
        let by_hand = (1.0 / 1024.0) / (1.0 - 2.0 / 64.0);
        assert!((never_passes(5, 5) - by_hand).abs() < 1e-9);
        assert!((never_passes(1, 1) - 0.5).abs() < 1e-6);
    }

    #[test]
    fn with_one_repeat_it_is_the_sign_test() {
        assert!((chance_of_as_many(5, 5, 2.5) - 1.0 / 32.0).abs() < 1e-12);
        assert_eq!(chance_of_as_many(1, 100, 0.1), 0.1);
        assert_eq!(chance_of_as_many(0, 100, 0.1), 1.0);
    }
}
