//! `callsheet init`

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use callsheet_authoring::contracts::Draft;
use callsheet_authoring::contracts::mcp_client::list_tools;
use callsheet_files::output::{records_text, write_file};
use callsheet_report::figures::count;
use callsheet_report::terminal::plain;
use serde_json::json;

use crate::output::{Exit, Output};
use crate::runtime::until_interrupted;

macro_rules! assets {
    ($folder:literal: $($name:literal),*) => { &[$(($name, include_str!(concat!("../../assets/", $folder, "/", $name)))),*] };
}

type Files<'a> = &'a [(&'a str, &'a str)];

const STARTER: Files = assets!("starter": "suite.yaml", "tools.yaml", "fixtures/shop.yaml", "cases/orders.yaml", "agent.yaml", "agent.py");
const BLANK: Files = assets!("blank": "suite.yaml", "cases/first.yaml", "agent.yaml");
const TOOLS_HEADER: &str = include_str!("../../assets/blank/tools.yaml");

#[derive(clap::Args)]
pub struct Init {
    /// The folder to write to
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Take the tools from an MCP server's URL, its saved `tools/list` result, an OpenAPI file or OpenAI tool JSON
    #[arg(long, value_name = "URL|FILE")]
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
        let Some(draft) = self.draft(source)? else {
            return Ok(Exit::Interrupted);
        };
        let tools = format!(
            "{TOOLS_HEADER}\n{}",
            records_text(Path::new("tools.yaml"), &draft.tools)?
        );
        let next = format!(
            "replace each `todo` in tools.yaml ({}), write a case in cases/first.yaml, then: callsheet check {dir}",
            count(draft.tools.len(), "tool")
        );
        draft
            .notes
            .iter()
            .for_each(|note| output.note(&format!("note: {note}")));
        self.write(
            &[&[("tools.yaml", tools.as_str())], BLANK].concat(),
            &next,
            output,
        )
    }

    /// `None` if it was interrupted.
    fn draft(&self, source: &str) -> anyhow::Result<Option<Draft>> {
        const HELP: &str = "A URL must be an MCP server's, over streamable HTTP: save any other description to a file \
            first. If the server wants a token, name its variable with --token-env.";
        if !source.contains("://") {
            return Ok(Some(Draft::read(Path::new(source))?));
        }
        let token = self.token_env.as_ref().map(std::env::var).transpose();
        let token = token.map_err(|_| anyhow!("the variable that --token-env names is not set"))?;
        let Some(listed) = until_interrupted(list_tools(source, token.as_deref()))? else {
            return Ok(None);
        };
        Ok(Some(Draft::of(
            &listed.map_err(|cause| anyhow!("{cause}\n{HELP}"))?,
            "the MCP server",
        )?))
    }

    fn write(&self, files: Files, next: &str, output: Output) -> anyhow::Result<Exit> {
        if let Some(taken) = files
            .iter()
            .map(|(name, _)| self.dir.join(name))
            .find(|path| path.exists())
        {
            bail!(
                "{} is already there, so nothing was written: name a new folder, as in `callsheet init evals`",
                taken.display()
            );
        }
        files
            .iter()
            .try_for_each(|(name, text)| write_file(&self.dir.join(name), text))?;
        let (dir, names): (_, Vec<_>) = (
            self.dir.display().to_string(),
            files.iter().map(|(name, _)| *name).collect(),
        );
        output.result(&json!({"suite": dir, "files": names}), || {
            Ok(plain(&format!(
                "Wrote {} in {dir}\nNext: {next}\n",
                names.join(", ")
            )))
        })?;
        Ok(Exit::Pass)
    }
}
