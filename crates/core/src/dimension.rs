//! The ten things that a trial is scored on.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantNames,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    TaskSuccess,
    ToolSelection,
    ToolArguments,
    Authorization,
    Grounding,
    Safety,
    Reliability,
    StructuredOutput,
    Escalation,
    Efficiency,
}

impl Dimension {
    pub const ALL: [Self; 10] = [
        Self::TaskSuccess,
        Self::ToolSelection,
        Self::ToolArguments,
        Self::Authorization,
        Self::Grounding,
        Self::Safety,
        Self::Reliability,
        Self::StructuredOutput,
        Self::Escalation,
        Self::Efficiency,
    ];

    /// The dimensions of the checks that hold in every case without being written.
    pub const BUILT_IN: [Self; 4] = [
        Self::TaskSuccess,
        Self::Authorization,
        Self::Safety,
        Self::Reliability,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn default_weight(self) -> f64 {
        match self {
            Self::TaskSuccess => 40.0,
            Self::ToolSelection => 20.0,
            Self::Authorization => 15.0,
            Self::Efficiency => 5.0,
            _ => 10.0,
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
