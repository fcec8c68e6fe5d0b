//! The flags that name a judge and a simulator, which a lone file of cases has no other place for.

use std::path::Path;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::Suite;
use callsheet_files::input::Problems;

#[derive(clap::Args)]
pub struct Models {
    /// The judge, such as openai/gpt-4o or a file of model settings [default: `scoring.judge` in suite.yaml]
    #[arg(long, value_name = "PROVIDER/NAME|FILE")]
    judge: Option<String>,
    /// The model that plays the user in `simulate` cases [default: `simulator` in suite.yaml]
    #[arg(long, value_name = "PROVIDER/NAME|FILE")]
    simulator: Option<String>,
}

impl Models {
    /// Loads a suite, with these models in place of its own.
    pub fn load(&self, path: &Path) -> Result<Suite, Problems> {
        let read = |flag, value: &Option<String>| {
            value
                .as_deref()
                .map(|value| ModelSpec::from_flag(flag, value))
                .transpose()
        };
        let (judge, simulator) = (
            read("--judge", &self.judge)?,
            read("--simulator", &self.simulator)?,
        );
        Suite::load_with(path, |suite| {
            suite.scoring.judge = judge.or(suite.scoring.judge.take());
            suite.simulator = simulator.or(suite.simulator.take());
        })
    }
}
