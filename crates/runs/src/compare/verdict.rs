//! What the gate decides about a run that has a baseline.

use serde::Serialize;

use crate::gated::Standing;

/// The gate's decision about a run against its baseline, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GateVerdict {
    Pass,
    Inconclusive,
    Regressed,
}

impl From<GateVerdict> for Standing {
    fn from(verdict: GateVerdict) -> Self {
        match verdict {
            GateVerdict::Pass => Self::Pass,
            GateVerdict::Inconclusive => Self::Undecided,
            GateVerdict::Regressed => Self::Fail,
        }
    }
}
