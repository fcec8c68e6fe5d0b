//! How far a true pass rate may be from the one that was seen.

use statrs::distribution::{Beta, ContinuousCDF};

use super::interval::mean;

/// Clopper and Pearson's exact lower bound: the true rate is below it with a chance of at most
/// `risk`. The alarm's guarantee needs an exact bound. Reports use [`rate_interval`].
pub fn least_rate(passes: f64, trials: f64, risk: f64) -> f64 {
    Beta::new(passes, trials - passes + 1.0).map_or(0.0, |beta| beta.inverse_cdf(risk))
}

/// Wilson's 95% interval for a pass rate. It has a width even when every trial passes.
pub fn rate_interval(passes: f64, trials: f64) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    if trials == 0.0 {
        return [0.0, 1.0];
    }
    let rate = passes / trials;
    let centre = (passes + Z * Z / 2.0) / (trials + Z * Z);
    let margin = Z * (rate * (1.0 - rate) * trials + Z * Z / 4.0).sqrt() / (trials + Z * Z);
    [(centre - margin).max(0.0), (centre + margin).min(1.0)]
}

/// The [`rate_interval`] of some cases, given each one's pass rate. A case counts as one trial.
pub fn wilson_interval(cases: &[f64]) -> [f64; 2] {
    let count = cases.len() as f64;
    let rate = mean(cases.iter().copied()).unwrap_or(0.0);
    rate_interval(rate * count, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_interval_is_wilsons() {
        let [low, high] = rate_interval(45.0, 50.0);
        assert!((low - 0.7864).abs() < 1e-4 && (high - 0.9565).abs() < 1e-4);
        assert_eq!(rate_interval(0.0, 0.0), [0.0, 1.0]);
    }
}
