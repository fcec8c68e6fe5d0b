//! What a number measures. "KES 500" is no source for "$500", nor "5 mg/kg" for "5 mg".

use crate::currencies::same_currency;
use crate::measures::{divisor, is_kind_of_day, measure};
use crate::normalize::is_among;
use crate::passage::Passage;

/// A number's size in millionths, without its sign, so that sums compare exactly.
pub(super) type Millionths = i128;

pub(super) const ONE: Millionths = 1_000_000;

pub(super) fn millionths(value: f64) -> Millionths {
    (value.abs().min(1e24) * 1e6).round() as Millionths
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Unknown,
    /// A field such as `qty`.
    Count,
    Money(&'static str),
    /// A field of a record that names this currency. It need not be money.
    BesideCurrency(&'static str),
    Percent,
    /// A unit, and any that it is divided by.
    Measure(&'static str, Option<&'static str>),
}

impl Quantity {
    /// What the number at a token measures.
    pub fn at(text: &Passage, at: usize) -> Self {
        let token = text.tokens[at];
        if let Some(currency) = token.currency {
            return Self::Money(currency);
        }
        if token.unit == Some('%') {
            return Self::Percent;
        }
        // In "5-7 days" the unit covers both ends.
        let is_range =
            text.gap(at + 1) == "-" && text.word(at + 1).starts_with(|c: char| c.is_ascii_digit());
        let mut before_unit = at + usize::from(is_range);
        before_unit += usize::from(is_kind_of_day(text.next_word(before_unit)));
        let word = text.next_word(before_unit);
        match measure(word) {
            Some(unit) if !is_among(word, "pound pounds") => {
                Self::Measure(unit, divisor(text, before_unit + 1))
            }
            _ => Self::Unknown,
        }
    }

    /// Whether a number that is given as this may be stated as `stated`.
    pub fn may_be(self, stated: Self) -> bool {
        match (self, stated) {
            (Self::Money(a) | Self::BesideCurrency(a), Self::Money(b)) => same_currency(a, b),
            (Self::Unknown | Self::BesideCurrency(_), _) | (_, Self::Unknown) => true,
            (Self::Count, Self::Measure(..)) => true,
            _ => self == stated,
        }
    }

    /// Whether money is multiplied by it, and never added to it.
    pub fn is_factor(self) -> bool {
        matches!(self, Self::Count | Self::Percent | Self::Measure(..))
    }
}
