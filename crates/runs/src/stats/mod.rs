//! The statistics behind the gate, on plain numbers. `docs/reference/statistics.md` has the measurements.
//!
//! - `permutation` tests a figure's drop. With one repeat it is McNemar's exact test, and with one case
//!   Fisher's. It assumes only that trials are independent.
//! - `multiplicity` divides a family's share of the false alarms among its figures. The shares are in
//!   `compare::false_alarms`, and each further look at the runs takes a part, so looking again adds none.
//! - `broken` bounds how often chance makes so many steady cases look broken.
//! - `interval` says how a change would carry over to other cases. It takes no part in the verdict, since
//!   one case that breaks every time is a regression although the interval includes zero.
//!
//! The tests hold intervals and p-values that `scipy_examples.py` computed. The exact ones agree to nine
//! digits, and the approximate ones within 1%.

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
