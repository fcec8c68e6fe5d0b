//! `callsheet check`

use std::path::PathBuf;

use callsheet_core::lock::LockStatus;
use callsheet_core::suite::{Case, Coverage, Tool};
use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_report::terminal;
use serde_json::{Value, json};

use super::refused_tools;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Check {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    /// The agent file whose model's provider the tools must suit [default: agent.yaml in the suite]
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// List the cases, in place of what they cover
    #[arg(long)]
    list: bool,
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
        let refused = refused_tools::find(&suite, self.agent.as_deref())?;
        for sentence in refused_tools::sentences(&suite, &refused) {
            output.note(&format!("warning: {sentence}"));
        }
        let coverage = Coverage::of(&suite);
        let cases = suite.cases.len();
        let mut object =
            json!({"suite": suite.name, "cases": cases, "coverage": coverage, "lock": lock});
        if !refused.is_empty() {
            object["refused_tools"] = json!(refused);
        }
        if self.list {
            object["list"] = suite.cases.iter().map(listed_case).collect();
        }
        output.result(&object, || {
            let conclusion = format!(
                "{} is valid: {}, {}\n{lock}\n",
                suite.name,
                count(cases, "case"),
                count(tools.len(), "tool")
            );
            let table = if self.list {
                suite.cases.iter().map(case_line).collect()
            } else {
                terminal::coverage(&coverage)
            };
            Ok(table + "\n" + &terminal::plain(&conclusion))
        })?;
        match lock {
            LockStatus::Draft { .. } => Ok(Exit::Fail),
            _ => Ok(Exit::Pass),
        }
    }
}

fn listed_case(case: &Case) -> Value {
    json!({"id": case.id, "category": case.category(), "tags": case.tags, "file": case.file, "line": case.line})
}

fn case_line(case: &Case) -> String {
    let text = format!("{}  {}  {}", case.id, case.category(), case.place());
    terminal::line(&text, 500) + "\n"
}
