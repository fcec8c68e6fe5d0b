//! An amount of money, of which a part may be unknown.

use std::collections::BTreeSet;
use std::iter::Sum;
use std::ops::AddAssign;
use std::sync::Arc;

use callsheet_files::prose::listed;

/// Why some calls have no cost.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum UnknownCost {
    #[error("`{0}` has no price")]
    NoPrice(Arc<str>),
    #[error(
        "the table does not say what these calls of `{0}` cost, as that turns on their length or \
         their service tier"
    )]
    NoRate(Arc<str>),
    #[error("the agent's `usage` names no model")]
    Unnamed,
    #[error("a call of `{0}` came with no count of its tokens")]
    Uncounted(Arc<str>),
    #[error("the agent did not report all its tokens")]
    Unreported,
}

/// A sum of dollars. The default is nothing, and known to be so.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dollars {
    known_part: f64,
    unknown: BTreeSet<UnknownCost>,
}

impl Dollars {
    pub(super) fn of(amount: f64) -> Self {
        Self {
            known_part: amount,
            unknown: BTreeSet::new(),
        }
    }

    pub fn unknown(cause: UnknownCost) -> Self {
        Self {
            known_part: 0.0,
            unknown: BTreeSet::from([cause]),
        }
    }

    /// The amount, if all of it is known.
    pub fn known(&self) -> Option<f64> {
        self.unknown.is_empty().then(|| self.at_least())
    }

    /// The part that is known.
    pub fn at_least(&self) -> f64 {
        rounded(self.known_part)
    }

    /// Whether a price is missing, which can be made good afterwards, unlike a count of tokens.
    pub fn lacks_price(&self) -> bool {
        let mut causes = self.unknown.iter();
        causes.any(|cause| matches!(cause, UnknownCost::NoPrice(_) | UnknownCost::NoRate(_)))
    }

    /// Each reason for which a part is unknown.
    pub fn causes(&self) -> impl Iterator<Item = String> {
        self.unknown.iter().map(ToString::to_string)
    }

    /// The [`Self::causes`] as one text, or `None` if the amount is known.
    pub fn why_unknown(&self) -> Option<String> {
        (!self.unknown.is_empty()).then(|| listed(self.causes(), "; "))
    }
}

/// An amount without the last digits that adding floats leaves, so that it can equal a limit.
pub fn rounded(dollars: f64) -> f64 {
    (dollars * 1e12).round() / 1e12
}

impl AddAssign for Dollars {
    fn add_assign(&mut self, other: Self) {
        self.known_part += other.known_part;
        self.unknown.extend(other.unknown);
    }
}

impl Sum for Dollars {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total += part;
        }
        total
    }
}
