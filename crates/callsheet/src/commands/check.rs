//! `callsheet check`

use std::path::PathBuf;

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Coverage, Tool};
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
        let unfinished: Vec<String> = suite
            .setup
            .tools
            .values()
            .filter_map(Tool::unfinished)
            .collect();
        if !unfinished.is_empty() {
            output.note(&format!(
                "note: {}",
                callsheet_files::prose::listed(&unfinished, "\nnote: ")
            ));
        }
        let coverage = Coverage::of(&suite);
        let (cases, tools) = (suite.cases.len(), suite.setup.tools.len());
        output.result(
            &json!({"suite": suite.name, "cases": cases, "coverage": coverage, "lock": lock}),
            || {
                let name = terminal::plain(&suite.name);
                Ok(format!(
                    "{}\n{name} is valid: {}, {}\n{}\n",
                    terminal::coverage(&coverage),
                    count(cases, "case"),
                    count(tools, "tool"),
                    terminal::plain(&lock.to_string())
                ))
            },
        )?;
        Ok(if matches!(lock, LockStatus::Draft { .. }) {
            Exit::Fail
        } else {
            Exit::Pass
        })
    }
}
