//! Works out from a batch's records how far it has come.

use serde::Serialize;

use crate::Result;
use crate::batch::{Batch, Record};
use crate::records::generated::Generated;
use crate::review::{Review, ReviewVerdict};

/// How far a feature has come. From `Generating` on, it is the stage of the latest batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Uncast,
    Cast,
    Generating,
    Empty,
    Generated,
    FailedGate,
    Gated,
    Killed,
    Reviewed,
    Diverged,
    Calibrated,
    Frozen,
}

impl Stage {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Uncast => "no personas or scenarios",
            Self::Cast => "cast",
            Self::Generating => "waiting for replies",
            Self::Empty => "no usable case",
            Self::Generated => "generated",
            Self::FailedGate => "failed the gate",
            Self::Gated => "passed the gate",
            Self::Killed => "killed in review",
            Self::Reviewed => "reviewed",
            Self::Diverged => "diverges from gold",
            Self::Calibrated => "calibrated",
            Self::Frozen => "frozen",
        }
    }

    /// Whether nothing more is to be done with a batch at this stage.
    pub(crate) fn is_final(self) -> bool {
        matches!(
            self,
            Self::Empty | Self::FailedGate | Self::Killed | Self::Diverged | Self::Frozen
        )
    }

    /// Whether the next step comes before the review, so that `grow` takes it.
    pub fn is_grown(self) -> bool {
        matches!(self.next_step(), "cast" | "generate" | "gate")
    }

    /// Names the step that follows this stage.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Uncast => "cast",
            Self::Generated => "gate",
            Self::Gated => "review",
            Self::Reviewed => "calibrate",
            Self::Calibrated => "freeze",
            _ => "generate",
        }
    }
}

impl Batch<'_> {
    pub(crate) fn stage(self) -> Result<Stage> {
        if self.is_frozen() {
            return Ok(Stage::Frozen);
        }
        if !self.folder().join(Generated::FILE).exists() {
            return Ok(Stage::Generating);
        }
        let Some(gated) = self.gated()? else {
            return Ok(if self.generated()?.cases.is_empty() {
                Stage::Empty
            } else {
                Stage::Generated
            });
        };
        if gated.failure.is_some() {
            return Ok(Stage::FailedGate);
        }
        let verdict = Review::of(self, &gated)?.outcome().verdict;
        let calibration = self.calibration(&gated)?;
        Ok(match verdict {
            ReviewVerdict::Unfinished => Stage::Gated,
            ReviewVerdict::Killed => Stage::Killed,
            ReviewVerdict::Accepted => match calibration {
                None => Stage::Reviewed,
                Some(calibration) if calibration.diverges() => Stage::Diverged,
                Some(_) => Stage::Calibrated,
            },
        })
    }
}
