//! The model that plays the user in `simulate` cases.

use callsheet_core::suite::Suite;
use callsheet_models::Model;

/// A suite's simulator, or the reason why it has none. Only some runs need one.
pub(crate) struct Simulator(Result<Model, SimulatorError>);

/// Why no model can play a simulated user.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SimulatorError {
    #[error("no model plays it: name one under `simulator` in suite.yaml")]
    NotNamed,
    #[error("the simulator cannot be called: {0}")]
    Unusable(String),
}

impl Simulator {
    pub fn of(suite: &Suite) -> Self {
        let Some(spec) = &suite.simulator else {
            return Self(Err(SimulatorError::NotNamed));
        };
        Self(Model::new(spec).map_err(|error| SimulatorError::Unusable(error.to_string())))
    }

    pub fn model(&self) -> Result<&Model, SimulatorError> {
        self.0.as_ref().map_err(Clone::clone)
    }
}
