//! Why Callsheet could not finish a trial. The agent is not to blame, so the trial is an error.

use callsheet_models::ModelError;

/// A cause of an unfinished trial that other trials are likely to meet too.
#[derive(Debug, Clone)]
pub enum Interruption {
    /// Something outside the agent failed. The next trial may fare better.
    Outage(String),
    /// The agent answered, but with no reply that can be read. Its settings may be at fault, so the
    /// trial does not fail. The agent may be too, so a resume does not run it again.
    Unusable(String),
    /// No trial can succeed until someone fixes this, so the run stops.
    Permanent(String),
}

impl Interruption {
    pub(crate) fn cause(&self) -> &str {
        match self {
            Self::Outage(cause) | Self::Unusable(cause) | Self::Permanent(cause) => cause,
        }
    }
}

impl From<ModelError> for Interruption {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Permanent(_) => Self::Permanent(error.to_string()),
            _ => Self::Outage(error.to_string()),
        }
    }
}
