//! `callsheet check`

use std::path::PathBuf;

use callsheet_core::suite::{Coverage, Suite};
use callsheet_report::figures::count;
use callsheet_report::terminal;
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Check {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
}

impl Check {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = Suite::load(&self.suite)?;
        let coverage = Coverage::of(&suite);
        let (cases, tools) = (suite.cases.len(), suite.stage.tools.len());
        output.result(&json!({"suite": suite.name, "cases": cases, "coverage": coverage}), || {
            let name = terminal::plain(&suite.name);
            Ok(format!(
                "{}\n{name} is valid: {}, {}\n",
                terminal::coverage(&coverage),
                count(cases, "case"),
                count(tools, "tool")
            ))
        })?;
        Ok(Exit::Pass)
    }
}
