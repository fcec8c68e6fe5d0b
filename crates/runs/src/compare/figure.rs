//! A figure in both runs, and what the gate makes of it.

use serde::Serialize;

use super::verdict::GateVerdict;

/// Which cases a figure is about. The first three are about those that are compared: all, those of a
/// category, or those that a dimension applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FigureKind {
    Overall,
    Category,
    Dimension,
    /// The cases that the baseline lacks, against the baseline's rate.
    Added,
    /// The cases that meet another world now, against their own rate in the old one.
    OtherWorld,
    /// The cases that were edited and left out, against their own rate before.
    Changed,
}

/// What the gate makes of one figure, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    NoDrop,
    WithinTolerance,
    /// Beyond tolerance, but chance could explain it, and the figure does not hold up a release.
    WithinChance,
    /// It would not pass if the errors or the undecided checks had gone the other way.
    HiddenByErrors,
    /// Beyond tolerance, in a figure that holds up a release, but chance could explain it.
    Unsettled,
    /// A whole category went from passing to failing, but chance could explain it.
    Collapsed,
    Regressed,
}

impl Finding {
    /// This finding, unless the open trials could hide a drop that holds up a release. `at_worst` is
    /// the finding if they all count against the run.
    pub(super) fn allowing_for(self, at_worst: Self) -> Self {
        if at_worst >= Self::Unsettled {
            return self.max(Self::HiddenByErrors);
        }
        self
    }

    pub fn verdict(self) -> GateVerdict {
        match self {
            Self::NoDrop | Self::WithinTolerance | Self::WithinChance => GateVerdict::Pass,
            Self::HiddenByErrors | Self::Unsettled | Self::Collapsed => GateVerdict::Inconclusive,
            Self::Regressed => GateVerdict::Regressed,
        }
    }
}

/// One figure in both runs, over the cases compared. Errors count as not passed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Figure {
    pub kind: FigureKind,
    pub name: String,
    pub cases: usize,
    pub previous: f64,
    pub current: f64,
    /// The rate with the further trials that all its cases got, if any. The finding rests on this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with_further_trials: Option<f64>,
    /// The 95% interval of the change, clustered by case.
    pub interval: Option<[f64; 2]>,
    pub tolerance: f64,
    /// How often chance alone gives such a drop. Only for a drop beyond tolerance.
    pub p_value: Option<f64>,
    /// The p-value at or below which the drop is a regression.
    pub p_needed: f64,
    pub finding: Finding,
}
