//! The kinds of private value.

use std::ops::Range;

use serde::Serialize;

/// Where a private value is in a text, and its kind.
pub(super) type Finding = (Range<usize>, PrivateKind);

/// What a private value is. It decides the form of the stand-in, and reports count by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PrivateKind {
    Email,
    Phone,
    Card,
    Account,
    NationalId,
    Secret,
    /// Nine digits or more, of no known kind.
    Number,
    Name,
    BirthDate,
    Address,
    /// One of the user's patterns.
    Pattern,
    /// One of the user's fields.
    Field,
}
