//! What each step leaves in a batch's folder.
//!
//! The records stand apart from the steps that write them, because each step reads the records of
//! the others. A record names the digest of what it was about. When that changes, the step counts as
//! not done.

pub(crate) mod calibration;
pub(crate) mod gated;
pub(crate) mod generated;
pub(crate) mod plan;
pub(crate) mod release;
pub(crate) mod tally;
pub(crate) mod task_plan;
