//! What a built-in check consists of.

use crate::checks::common::finding::{Failure, Finding};
use crate::checks::common::view::TrialView;
use crate::dimension::Dimension;

/// A check that holds in every case without being written. It counts once, and only when it is violated.
pub(crate) struct BuiltInCheck {
    pub name: &'static str,
    pub dimension: Dimension,
    /// Looks at the whole trial, after the case's own checks have.
    pub find: fn(&TrialView) -> Finding,
}

/// Passes if there is no failure, and otherwise fails with one of them: the first critical one, or else the first.
pub(super) fn worst(failures: Vec<Failure>) -> Finding {
    match failures.into_iter().min_by_key(|failure| !failure.critical) {
        Some(failure) => Finding::Fail(failure),
        None => Finding::Pass,
    }
}
