//! `callsheet init`

use std::path::{Path, PathBuf};

use callsheet_authoring::tool_import::ImportedTools;
use callsheet_files::output::records_text;
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;
use serde_json::json;

use super::init_agent::{first_case, import_agents_tools, is_agent_file};
use super::init_sources::import_tools;
use super::new_suite::{SUITE_FILE, write_new_suite};
use crate::output::{Exit, Output};

macro_rules! assets {
    ($folder:literal: $($name:literal),*) => { &[$(($name, include_str!(concat!("../../assets/", $folder, "/", $name)))),*] };
}

/// The name and the text of each file of a new suite.
type Files<'a> = &'a [(&'a str, &'a str)];

const STARTER: Files = assets!("starter": "suite.yaml", "tools.yaml", "fixtures/shop.yaml", "cases/orders.yaml", "agent.yaml", "agent.py");
const BLANK: Files = assets!("blank": "suite.yaml", "cases/first.yaml", "agent.yaml");
const BLANK_SUITE: &str = include_str!("../../assets/blank/suite.yaml");
const TOOLS_HEADER: &str = include_str!("../../assets/blank/tools.yaml");
const AGENT_TOOLS_HEADER: &str = include_str!("../../assets/from_agent/tools.yaml");

#[derive(clap::Args)]
pub struct Init {
    /// The folder to write to
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Take the tools from an agent file, an MCP server's URL or command, a file of `mcpServers`, a saved `tools/list` result, an OpenAPI file or OpenAI tool JSON
    #[arg(long, value_name = "URL|COMMAND|FILE")]
    from: Option<String>,
    /// The environment variable that holds the MCP server's bearer token
    #[arg(long, value_name = "NAME", requires = "from")]
    token_env: Option<String>,
}

impl Init {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let dir = self.dir.display();
        let Some(source) = &self.from else {
            return self.write(STARTER, &format!("callsheet run {dir}"), output);
        };
        if is_agent_file(Path::new(source)) {
            return self.start_from_agent(Path::new(source), output);
        }
        let Some(imported) = import_tools(source, self.token_env.as_deref(), output)? else {
            return Ok(Exit::Interrupted);
        };
        let tools = tools_file(TOOLS_HEADER, &imported, output)?;
        let next = format!(
            "replace each `todo` in tools.yaml ({}), write a case in cases/first.yaml, then: callsheet check {dir}",
            count(imported.tools.len(), "tool")
        );
        self.write(
            &[&[("tools.yaml", tools.as_str())], BLANK].concat(),
            &next,
            output,
        )
    }

    /// Writes a suite for the tools that an agent offers. The agent's file stays where it is.
    fn start_from_agent(&self, agent_file: &Path, output: Output) -> anyhow::Result<Exit> {
        let Some(imported) = import_agents_tools(agent_file)? else {
            return Ok(Exit::Interrupted);
        };
        let tools = tools_file(AGENT_TOOLS_HEADER, &imported, output)?;
        let case = first_case(&imported);
        let files = [
            ("tools.yaml", tools.as_str()),
            (SUITE_FILE, BLANK_SUITE),
            ("cases/first.yaml", &case),
        ];
        let mut run = format!("callsheet run {}", self.dir.display());
        if self.dir.join("agent.yaml").canonicalize().ok() != agent_file.canonicalize().ok() {
            run += &format!(" --agent {}", agent_file.display());
        }
        let entries = imported.tools.iter();
        let edit = match entries.filter(|tool| tool.get("todo").is_some()).count() {
            0 => "check `writes` in tools.yaml".to_owned(),
            todos => format!(
                "check `writes` and replace each `todo` in tools.yaml ({})",
                count(todos, "tool")
            ),
        };
        let next = format!("{edit}, finish the case in cases/first.yaml, then: {run}");
        self.write(&files, &next, output)
    }

    fn write(&self, files: Files, next: &str, output: Output) -> anyhow::Result<Exit> {
        let judge = write_new_suite(&self.dir, files, "as in `callsheet init evals`")?;
        let dir = self.dir.display().to_string();
        let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
        let object = json!({"suite": dir, "files": names, "judge": judge.label()});
        output.result(&object, || {
            Ok(plain(&format!(
                "Wrote {} in {dir}\n{}\nNext: {next}\n",
                names.join(", "),
                judge.announcement(SUITE_FILE)
            )))
        })?;
        Ok(Exit::Pass)
    }
}

/// Prints the notes on the tools, and gives the text of their file.
fn tools_file(header: &str, imported: &ImportedTools, output: Output) -> anyhow::Result<String> {
    let entries = records_text(Path::new("tools.yaml"), &imported.tools)?;
    for note in &imported.notes {
        output.note(&format!("note: {note}"));
    }
    Ok(format!("{header}\n{entries}"))
}
