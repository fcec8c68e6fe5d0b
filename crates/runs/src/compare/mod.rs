//! The regression gate: a pure function of two runs. `docs/reference/comparing.md` gives the rules.
//!
//! A figure is a mean over cases, of the mean over a case's variations, of the mean over repeats. `gate`
//! decides each figure, `broken` single cases and `uncompared` the cases that have no pair. A verdict
//! must hold however the errors would have gone. `auto` and `further` plan the trials that settle one.

pub mod auto;
mod broken;
mod cases;
mod causes;
mod comparison;
mod cost;
mod definition;
mod errors;
mod false_alarms;
mod features;
mod figure;
mod findings;
mod further;
mod gate;
mod guards;
mod levels;
mod pairing;
mod reasons;
mod remedy;
mod sentences;
mod tally;
mod uncompared;
mod verdict;
mod versions;

pub use cases::{BrokenCase, CaseChange, Cost};
pub use comparison::{Comparison, compare};
pub use cost::CostChange;
pub use features::{FeatureChange, feature_changes};
pub use figure::{Figure, FigureKind, Finding};
pub use guards::least_auto_repeats;
pub use pairing::{CaseScope, Incomparable, comparable};
pub use remedy::Remedy;
pub use tally::Count;
pub use verdict::GateVerdict;
pub use versions::VersionChange;
