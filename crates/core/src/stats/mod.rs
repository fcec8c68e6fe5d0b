//! The statistics behind the gate, on plain numbers. `docs/statistics.md` gives the reasons.

mod interval;
mod multiplicity;
mod permutation;

pub use interval::{mean, mean_interval};
pub use multiplicity::tarone_level;
pub use permutation::{DropTest, Stratum};
