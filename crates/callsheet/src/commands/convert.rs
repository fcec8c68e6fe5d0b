//! `callsheet convert`

use std::path::PathBuf;

use anyhow::{Context, bail};
use callsheet_authoring::convert::{Conversion, convert};
use callsheet_authoring::terminal::{convert_markdown, convert_text};
use callsheet_core::suite::Suite;
use callsheet_files::prose::{argument, listed};
use callsheet_report::terminal::plain;

use super::new_suite::{SUITE_FILE, write_new_suite};
use crate::output::{Exit, Output};

const AGENT_FILE: &str = "agent.yaml";
const BLANK_AGENT: &str = include_str!("../../assets/blank/agent.yaml");

#[derive(clap::Args)]
pub struct Convert {
    /// A promptfoo config, an ADK eval set, or a dataset of DeepEval, Ragas or LangSmith
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder of the new suite
    #[arg(long, value_name = "SUITE")]
    out: PathBuf,
}

impl Convert {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let conversion = convert(&self.files)?;
        if conversion.cases == 0 {
            output.note(convert_text(&conversion).trim_end());
            bail!("no test became a case, so nothing was written");
        }
        let markdown = convert_markdown(&conversion);
        let mut files = vec![("conversion.md", markdown.as_str())];
        for (name, text) in &conversion.files {
            files.push((name, text));
        }
        if !self.out.join(AGENT_FILE).exists() {
            files.push((AGENT_FILE, BLANK_AGENT));
        }
        let judge = write_new_suite(&self.out, &files, "as in `--out evals`")?;
        let out = self.out.display().to_string();
        output.result(&conversion, || {
            let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
            let written = format!(
                "Wrote {} in {out}\n{}\n",
                names.join(", "),
                judge.announcement(SUITE_FILE)
            );
            Ok(convert_text(&conversion) + &plain(&written))
        })?;
        Suite::load(&self.out)
            .context("the suite was written, but needs mending before it can run")?;
        output.advise(&next_steps(&conversion, &out))?;
        Ok(Exit::Pass)
    }
}

fn next_steps(conversion: &Conversion, out: &str) -> String {
    let mut steps = vec![format!("name your agent in {AGENT_FILE}")];
    if !conversion.unfinished_tools.is_empty() {
        let tools = listed(&conversion.unfinished_tools, ", ");
        steps.push(format!("replace each `todo` in tools.yaml ({tools})"));
    }
    if conversion.cases_with_todo > 0 {
        steps.push("replace each `todo` in the cases".to_owned());
    }
    format!(
        "Next: {}, then: callsheet run {}\n",
        steps.join(", "),
        argument(out)
    )
}
