//! A mean and its confidence interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The arithmetic mean, or `None` for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value;
        count += 1.0;
    }
    (count > 0.0).then(|| sum / count)
}

/// Student's 95% interval for the mean. `None` for fewer than two values.
///
/// Given one value a case, it is clustered by case: repeats do not pose as more cases.
pub fn mean_interval(values: &[f64]) -> Option<[f64; 2]> {
    let count = values.len() as f64;
    let centre = mean(values.iter().copied())?;
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let variance = values
        .iter()
        .map(|value| (value - centre).powi(2))
        .sum::<f64>()
        / (count - 1.0);
    let margin = student.inverse_cdf(0.975) * (variance / count).sqrt();
    Some([centre - margin, centre + margin])
}

/// The 95% interval of the mean change, given each case's rate before and after.
pub(crate) fn change_interval(rates: &[(f64, f64)]) -> Option<[f64; 2]> {
    let changes: Vec<_> = rates.iter().map(|(before, after)| after - before).collect();
    mean_interval(&changes).map(|ends| ends.map(|end| end.clamp(-1.0, 1.0)))
}
