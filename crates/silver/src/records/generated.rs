//! The cases that models wrote for a batch.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::batch::{Batch, Record};
use crate::candidate::{Candidate, Rejection};

/// The cases that go on to the gate, and those that were rejected as they were written.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Generated {
    pub cases: Vec<Candidate>,
    pub rejected: Vec<Rejection>,
}

impl Record for Generated {
    const FILE: &'static str = "generated.json";
}

impl Batch<'_> {
    pub(crate) fn generated(self) -> Result<Generated> {
        self.stored()?
            .ok_or_else(|| self.refusal("it is not finished", "generate"))
    }
}
