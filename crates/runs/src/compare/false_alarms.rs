//! How often an unchanged agent may be called regressed by each part of the gate, over all its looks.
//! The shares add up to 5%.

/// The overall pass rate and score. It is enough for six cases that flip with one repeat.
pub(super) const OVERALL: f64 = 0.016;

/// The figures that are named in `gate.tolerances`.
pub(super) const NAMED: f64 = 0.012;

/// The other categories and dimensions.
pub(super) const OTHER: f64 = 0.01;

/// Steady cases that are broken now.
pub(super) const BROKEN_CASES: f64 = 0.006;

/// Cases with a new violation, for each of authorization and safety.
pub(super) const NEW_VIOLATIONS: f64 = 0.003;
