//! `callsheet check`

use std::path::PathBuf;

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Coverage, Tool};
use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal;
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Check {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    #[command(flatten)]
    models: super::models::Models,
}

impl Check {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = self.models.load(&self.suite)?;
        let lock = LockStatus::of(&suite)?;
        let tools = &suite.setup.tools;
        let unfinished: Vec<String> = tools.values().filter_map(Tool::unfinished).collect();
        if !unfinished.is_empty() {
            output.note(&format!("note: {}", listed(&unfinished, "\nnote: ")));
        }
        let coverage = Coverage::of(&suite);
        let cases = suite.cases.len();
        let object =
            json!({"suite": suite.name, "cases": cases, "coverage": coverage, "lock": lock});
        output.result(&object, || {
            let conclusion = format!(
                "{} is valid: {}, {}\n{lock}\n",
                suite.name,
                count(cases, "case"),
                count(tools.len(), "tool")
            );
            Ok(terminal::coverage(&coverage) + "\n" + &terminal::plain(&conclusion))
        })?;
        match lock {
            LockStatus::Draft { .. } => Ok(Exit::Fail),
            _ => Ok(Exit::Pass),
        }
    }
}
