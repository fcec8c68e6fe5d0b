//! `callsheet completions`

use clap_complete::Shell;
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Completions {
    /// The shell to complete commands in
    shell: Shell,
}

impl Completions {
    pub fn execute(self, output: Output, mut command_line: clap::Command) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line, "callsheet", &mut script);
        let script = String::from_utf8(script)?;
        output.result(&json!({"script": script}), || Ok(script.clone()))?;
        Ok(Exit::Pass)
    }
}
