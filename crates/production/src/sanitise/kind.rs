//! The kinds of private value.

use std::ops::Range;

use serde::Serialize;

/// Where a private value is in a text, and its kind.
pub(super) type Finding = (Range<usize>, PrivateKind);

/// What a private value is. It decides the form of the stand-in, and reports count by it.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum PrivateKind {
    Email,
    Phone,
    Card,
    Account,
    NationalId,
    Secret,
    /// Digits that are no amount, time or date, and of no known kind.
    Number,
    Name,
    BirthDate,
    Address,
    Health,
    /// A mixture of letters and digits, of no known kind.
    Identifier,
    /// A word that is not a common one.
    Word,
    /// One of the user's patterns.
    Pattern,
    /// One of the user's fields.
    Field,
}

impl PrivateKind {
    /// The name of each kind.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;
}
