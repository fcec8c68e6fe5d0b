//! The statistics behind the gate, on plain numbers. `docs/statistics.md` gives the reasons.

mod alarm;
mod interval;
mod multiplicity;
mod permutation;
mod proportion;

pub use alarm::{Alarm, Benchmark};
pub use interval::{change_interval, mean, mean_interval, wilson_interval};
pub use multiplicity::tarone_level;
pub use permutation::{DropTest, Stratum};
pub use proportion::{least_rate, rate_interval};
