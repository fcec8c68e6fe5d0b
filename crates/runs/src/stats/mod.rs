//! The statistics behind the gate, on plain numbers. `docs/reference/statistics.md` gives the reasons.

mod alarm;
mod broken;
mod interval;
mod multiplicity;
mod permutation;
mod rate_bounds;

pub use alarm::{Alarm, Benchmark};
pub(crate) use broken::{BrokenPattern, chance_of_as_many};
pub(crate) use interval::change_interval;
pub use interval::{mean, mean_interval};
pub(crate) use multiplicity::tarone_level;
pub use permutation::{DropTest, Stratum};
pub use rate_bounds::{least_rate, rate_interval, wilson_interval};
