//! The two ways to count trials that neither passed nor failed. A verdict must hold under both.

/// What an error or an undecided check counts as in each run: 0 for failed, and 1 for passed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ErrorsCountAs {
    pub before: f64,
    pub after: f64,
}

impl ErrorsCountAs {
    pub const SMALLEST_DROP: Self = Self {
        before: 0.0,
        after: 1.0,
    };
    pub const LARGEST_DROP: Self = Self {
        before: 1.0,
        after: 0.0,
    };
}
