//! Whether a number may have been worked out from others.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::quantity::{Millionths, ONE};

/// A result may be rounded to cents.
const HALF_CENT: Millionths = ONE / 200;
/// The most people, items or months that an amount is taken to be multiplied or shared by.
const MOST_TIMES: Millionths = 12;
/// Up to this many terms, sums of three are tried too.
const FEW_TERMS: usize = 12;
/// Only this many terms and factors are tried, so that a long result takes no long search.
const MOST_TERMS: usize = 256;
const MOST_FACTORS: usize = 16;

/// The numbers that an agent could work with.
#[derive(Default)]
pub(super) struct Operands {
    /// What may be added and subtracted.
    pub terms: BTreeSet<Millionths>,
    /// Counts, rates and measures, which a term may be multiplied by.
    pub factors: BTreeSet<Millionths>,
    /// The terms at the first search, which looks thousands of them up.
    hashed_terms: OnceCell<foldhash::HashSet<Millionths>>,
}

impl Operands {
    /// Whether a short sum, a multiple, a share or a percentage of the operands gives `wanted`.
    pub fn may_give(&self, wanted: Millionths) -> bool {
        for times in 1..=MOST_TIMES {
            let is_multiple = wanted % times == 0 && self.is_term_or_pair(wanted / times);
            if is_multiple || self.has_near(wanted * times, HALF_CENT * times) {
                return true;
            }
        }
        if self.terms.len() <= FEW_TERMS {
            for &term in &self.terms {
                let is_three = self.is_term_or_pair((wanted - term).abs())
                    || self.is_term_or_pair(wanted + term);
                let is_multiple_and_one =
                    (2..=4).any(|times| self.terms.contains(&(wanted - term * times).abs()));
                if is_three || is_multiple_and_one {
                    return true;
                }
            }
        }
        // A small term may itself be a rate, as 0.15 is.
        let rates = self.terms.range(..=100 * ONE).take(MOST_FACTORS);
        self.factors
            .iter()
            .take(MOST_FACTORS)
            .chain(rates)
            .any(|&factor| self.is_scaled(wanted, factor))
    }

    fn has_near(&self, wanted: Millionths, slack: Millionths) -> bool {
        self.terms
            .range(wanted - slack..=wanted + slack)
            .next()
            .is_some()
    }

    fn is_term_or_pair(&self, wanted: Millionths) -> bool {
        let all = self
            .hashed_terms
            .get_or_init(|| self.terms.iter().copied().collect());
        let mut terms = self.terms.iter().take(MOST_TERMS);
        terms.any(|&term| {
            term == wanted || all.contains(&(wanted - term).abs()) || all.contains(&(wanted + term))
        })
    }

    /// Whether a term gives `wanted` when it is multiplied or divided by a factor, or changed by that percentage.
    fn is_scaled(&self, wanted: Millionths, factor: Millionths) -> bool {
        let factor = factor as f64 / ONE as f64;
        let share = if factor < 1.0 { factor } else { factor / 100.0 };
        [factor, 1.0 / factor, share, 1.0 + share, 1.0 - share]
            .into_iter()
            .any(|scale| {
                (1e-6..1e6).contains(&scale)
                    && self.has_near(
                        (wanted as f64 / scale) as Millionths,
                        (HALF_CENT as f64 / scale) as Millionths + 1,
                    )
            })
    }
}

/// Whether a reply shows how it came by a number: as the sum of those just before or after it, or from two of them.
///
/// `before` and `after` hold the traced amounts around it, the nearest first.
pub(super) fn is_shown(
    wanted: Millionths,
    before: &[Millionths],
    after: &[Millionths],
    factors: &[Millionths],
) -> bool {
    const NEAREST: usize = 4;
    for side in [before, after] {
        let mut sum = 0;
        for term in side {
            sum += term;
            if sum == wanted {
                return true;
            }
        }
    }
    let near: Vec<Millionths> = before
        .iter()
        .take(NEAREST)
        .chain(after.iter().take(NEAREST))
        .copied()
        .collect();
    for (at, &first) in near.iter().enumerate() {
        let is_pair = near[..at]
            .iter()
            .any(|&second| first + second == wanted || (first - second).abs() == wanted);
        let is_product = factors
            .iter()
            .any(|&factor| (first.saturating_mul(factor) / ONE - wanted).abs() <= HALF_CENT);
        if (is_pair && wanted != 0) || is_product {
            return true;
        }
    }
    false
}
