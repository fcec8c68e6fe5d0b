//! The regression gate: a pure function of two runs. `docs/statistics.md` gives the reasons.

pub mod auto;
mod cases;
mod comparison;
mod features;
mod figure;
mod gate;
mod pairing;
mod reasons;
mod remedy;
mod verdict;
mod versions;

pub use cases::{CaseChange, Cost};
pub use comparison::{Comparison, compare};
pub use features::{FeatureChange, feature_changes};
pub use figure::{Figure, FigureKind, Finding};
pub use pairing::{CaseScope, Incomparable, comparable};
pub use remedy::Remedy;
pub use verdict::GateVerdict;
pub use versions::VersionChange;
