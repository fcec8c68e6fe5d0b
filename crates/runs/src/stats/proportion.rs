//! Clopper and Pearson's exact bounds on a rate.

use statrs::distribution::{Beta, ContinuousCDF};

/// The true rate is below this with a chance of at most `risk`.
pub fn least_rate(passes: f64, trials: f64, risk: f64) -> f64 {
    Beta::new(passes, trials - passes + 1.0).map_or(0.0, |beta| beta.inverse_cdf(risk))
}

/// The 95% interval.
pub fn rate_interval(passes: f64, trials: f64) -> [f64; 2] {
    [
        least_rate(passes, trials, 0.025),
        1.0 - least_rate(trials - passes, trials, 0.025),
    ]
}
