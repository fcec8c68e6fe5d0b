//! What a calibration showed.

use serde::{Deserialize, Serialize};

use super::gated::Gated;
use crate::Result;
use crate::batch::{Batch, Record};
use crate::gap::{Estimate, Gap, Movement};

/// One value for the gold set, and one for the silver batch.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Sets<T> {
    pub gold: T,
    pub silver: T,
}

/// How an agent's pass rate on a batch compares with its pass rate on gold.
#[derive(Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// The digest of the batch that was run.
    pub(crate) batch: String,
    pub agent: String,
    pub cases: Sets<usize>,
    pub pass_rate: Sets<Estimate>,
    /// Silver's pass rate minus gold's.
    pub gap: Estimate,
    pub verdict: Gap,
    pub baseline: Option<BaselineChange>,
    pub warnings: Vec<String>,
}

/// How each set's pass rate changed from a baseline agent to the agent under test.
#[derive(Debug, Serialize, Deserialize)]
pub struct BaselineChange {
    pub agent: String,
    pub change: Sets<Estimate>,
    pub movement: Sets<Movement>,
}

impl Record for Calibration {
    const FILE: &'static str = "calibration.json";
}

impl Calibration {
    /// Whether one set held while the other fell, so that silver cannot stand in for gold.
    pub fn diverges(&self) -> bool {
        let Some(baseline) = &self.baseline else {
            return false;
        };
        matches!(
            (baseline.movement.gold, baseline.movement.silver),
            (Movement::Falls, Movement::Holds) | (Movement::Holds, Movement::Falls)
        )
    }

    /// Says what the calibration shows, in plain words.
    pub fn describe(&self) -> String {
        let gap = match self.verdict {
            Gap::Agrees => "the two agree",
            Gap::SilverHarder => "silver is harder than gold",
            Gap::SilverEasier => "silver is easier than gold, so it will flatter an agent",
            Gap::GoldTooSmall => "gold is too small to tell whether they agree",
            Gap::SilverTooSmall => "the batch is too small to tell whether they agree",
        };
        let text = format!(
            "Silver less gold, for {}, is {}: {gap}.",
            self.agent, self.gap
        );
        let Some(BaselineChange {
            agent,
            change,
            movement,
        }) = &self.baseline
        else {
            return text;
        };
        let in_words = |movement| match movement {
            Movement::Falls => "falls",
            Movement::Holds => "holds",
            Movement::TooSmall => "is too small to tell",
        };
        let gold = in_words(movement.gold);
        let silver = in_words(movement.silver);
        let end = if self.diverges() {
            " They do not measure the same thing."
        } else {
            ""
        };
        format!(
            "{text}\nFrom {agent}, gold {gold} at {}, and silver {silver} at {}.{end}",
            change.gold, change.silver
        )
    }
}

impl Batch<'_> {
    /// Returns the batch's calibration, unless its cases have changed since.
    pub(crate) fn calibration(self, gated: &Gated) -> Result<Option<Calibration>> {
        let stored = self.stored::<Calibration>()?;
        Ok(stored.filter(|calibration| calibration.batch == gated.digest()))
    }
}
