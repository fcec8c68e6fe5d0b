//! `callsheet completions`

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Cli::command(),
            "callsheet",
            &mut script,
        );
        let script = String::from_utf8(script)?;
        output.result(&json!({"script": script}), || Ok(script.clone()))?;
        Ok(Exit::Pass)
    }
}
