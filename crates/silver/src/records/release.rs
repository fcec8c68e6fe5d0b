//! The mark of a frozen batch.

use serde::{Deserialize, Serialize};

use crate::batch::{FROZEN_FILE, Record};

/// The version of the suite that a batch became part of.
#[derive(Debug, Serialize, Deserialize)]
pub struct FrozenBatch {
    pub version: String,
    /// Why the batch was frozen with no calibration, or in spite of it.
    pub calibration_waived: Option<String>,
}

impl Record for FrozenBatch {
    const FILE: &'static str = FROZEN_FILE;
}
