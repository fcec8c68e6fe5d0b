//! The flags that name a judge and a simulator, which a lone file of cases has no other place for.

use std::path::Path;

use callsheet_core::model::ModelSpec;
use callsheet_core::suite::Suite;
use callsheet_engine::is_suite_of;
use callsheet_files::input::Problems;
use callsheet_runs::{Manifest, SuiteArguments};

#[derive(clap::Args)]
pub struct Models {
    /// The judge, such as openai/gpt-6.2-sol or a file of model settings [default: `scoring.judge` in suite.yaml]
    #[arg(long, value_name = "PROVIDER/NAME|FILE")]
    judge: Option<String>,
    /// The model that plays the user in `simulate` cases [default: `simulator` in suite.yaml]
    #[arg(long, value_name = "PROVIDER/NAME|FILE")]
    simulator: Option<String>,
}

impl Models {
    /// The flags that a run was made with.
    pub fn of(arguments: &SuiteArguments) -> Self {
        Self {
            judge: arguments.judge.clone(),
            simulator: arguments.simulator.clone(),
        }
    }

    /// What a run records of these flags and its suite's path.
    pub fn with_suite(&self, path: &Path) -> SuiteArguments {
        SuiteArguments {
            path: path.to_string_lossy().into_owned(),
            judge: self.judge.clone(),
            simulator: self.simulator.clone(),
        }
    }

    /// Loads a suite, with these models in place of its own.
    pub fn load(&self, path: &Path) -> Result<Suite, Problems> {
        let judge = read_model("--judge", self.judge.as_deref())?;
        let simulator = read_model("--simulator", self.simulator.as_deref())?;
        Suite::load_with(path, |suite| {
            if judge.is_some() {
                suite.scoring.judge = judge;
            }
            if simulator.is_some() {
                suite.simulator = simulator;
            }
        })
    }
}

/// The suite that a run was made with, if it is still where it was, unchanged.
pub fn suite_of(run: &Manifest) -> Option<Suite> {
    let arguments = run.suite_arguments.as_ref()?;
    let suite = Models::of(arguments).load(Path::new(&arguments.path));
    suite.ok().filter(|suite| is_suite_of(suite, run))
}

fn read_model(flag: &str, value: Option<&str>) -> Result<Option<ModelSpec>, Problems> {
    match value {
        Some(value) => ModelSpec::from_flag(flag, value).map(Some),
        None => Ok(None),
    }
}
