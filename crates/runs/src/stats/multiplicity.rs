//! Allowing for how many tests were made.

/// The p-value that each test must reach for all of them together to raise a false alarm at most
/// `alpha` of the time, given the smallest p-value that each could have had.
///
/// This is Bonferroni's rule with Tarone's refinement: a test with too little data ever to reach
/// the level cannot raise a false alarm, so it takes no share.
pub(crate) fn tarone_level(alpha: f64, smallest: &[f64]) -> f64 {
    let mut sorted = smallest.to_vec();
    sorted.sort_by(f64::total_cmp);
    // Add shares until no more tests can reach the level than there are shares.
    let mut shares = 1;
    while shares < sorted.len() && sorted[shares] <= alpha / shares as f64 {
        shares += 1;
    }
    alpha / shares as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tests_that_could_reach_the_level_take_a_share() {
        assert_eq!(tarone_level(0.05, &[]), 0.05);
        assert_eq!(tarone_level(0.05, &[0.001, 0.5, 0.25, 1.0]), 0.05);
        assert_eq!(tarone_level(0.05, &[0.001, 0.03, 0.04, 0.5]), 0.025);
        assert_eq!(tarone_level(0.05, &[0.001; 4]), 0.0125);
    }
}
