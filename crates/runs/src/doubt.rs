//! What is not known about a trial, and so what its verdict could still become.

use callsheet_core::dimension::Dimension;
use callsheet_core::verdict::UndecidedCheck;

/// What is not known about a trial.
#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    /// Every check was decided.
    None,
    /// The agent finished, and only these checks are undecided.
    Checks(Box<OpenChecks>),
    /// The trial was cut short, or does not say which checks are undecided. It could hide anything.
    Anything,
}

/// What the undecided checks of one trial could change.
#[derive(Debug, Clone, PartialEq)]
pub struct OpenChecks {
    pub dimensions: Vec<Dimension>,
    /// Whether the failure of one of them would be critical.
    pub critical: bool,
    /// Whether a judge's answer would settle one of them.
    pub awaits_answer: bool,
    /// Whether one of them awaits an answer because no judge was named.
    pub needs_judge: bool,
    /// The trial's score if they all failed, and if they all passed.
    pub score_range: [f64; 2],
}

impl Doubt {
    /// Takes the fields of a verdict.
    pub(crate) fn of(
        has_error: bool,
        checks: &[UndecidedCheck],
        score_range: Option<[f64; 2]>,
    ) -> Self {
        match score_range {
            Some(score_range) => Self::Checks(Box::new(OpenChecks {
                dimensions: checks.iter().map(|check| check.dimension).collect(),
                critical: checks.iter().any(|check| check.critical),
                awaits_answer: checks.iter().any(|check| check.awaits_answer),
                needs_judge: checks.iter().any(|check| check.needs_judge),
                score_range,
            })),
            None if has_error => Self::Anything,
            None => Self::None,
        }
    }

    pub fn open_checks(&self) -> Option<&OpenChecks> {
        match self {
            Self::Checks(checks) => Some(checks),
            Self::None | Self::Anything => None,
        }
    }

    pub(crate) fn concerns(&self, dimension: Dimension) -> bool {
        match self {
            Self::None => false,
            Self::Checks(checks) => checks.dimensions.contains(&dimension),
            Self::Anything => true,
        }
    }
}
