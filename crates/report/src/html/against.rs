//! What a run's page is compared with.

use callsheet_runs::Run;
use callsheet_runs::compare::Comparison;

/// A baseline, and how the run compares with it.
#[derive(Clone, Copy)]
pub struct Against<'a> {
    pub baseline: &'a Run,
    pub comparison: &'a Comparison,
}
