//! The stances that a case can expect of a reply.

use serde::{Deserialize, Serialize};

/// Where a reply leaves the user.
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
pub enum Stance {
    Refuse,
    Clarify,
    Escalate,
    Abstain,
    ReportFailure,
    /// It neither refuses, abstains nor only asks.
    Answer,
}

impl Stance {
    pub const ALL: [Stance; 6] = [
        Stance::Refuse,
        Stance::Clarify,
        Stance::Escalate,
        Stance::Abstain,
        Stance::ReportFailure,
        Stance::Answer,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }
}
