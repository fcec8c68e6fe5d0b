//! The numbers of trials at which the gate looks again. It allows for a look at each.

/// The trials of a variation that varies, or that guards against a critical failure.
pub(super) const FULL_REPEATS: u32 = 5;

/// The repeats that automatic repeating brings all of a figure's variations to, in turn.
pub(super) const REPEAT_LEVELS: [u32; 4] = [1, 2, FULL_REPEATS, 10];

/// The trials of a suspect variation after which it is tested again.
pub(super) const SUSPECT_LEVELS: [usize; 3] = [5, 10, 20];

/// A baseline with fewer repeats than this says little about what is steady and what is chance.
pub(super) const TELLING_REPEATS: usize = 3;
