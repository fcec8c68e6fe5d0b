//! `callsheet silver init`

use std::path::PathBuf;

use serde_json::json;

use super::lines;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Init {
    /// A folder with your gold set as gold.jsonl (or .yaml, .csv, .xlsx) and documents in docs/FEATURE/
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also write the prompts to prompts/, where your edits override the built-in ones
    #[arg(long)]
    prompts: bool,
}

impl Init {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let files = callsheet_silver::init::init(&self.dir, self.prompts)?;
        let wrote = files
            .iter()
            .map(|file| format!("Wrote {}", callsheet_silver::shown(&self.dir.join(file))));
        let next = "Next: check the models and features in silver.yaml, then run `callsheet silver status` there";
        output.result(&json!({"project": self.dir, "files": files}), || {
            Ok(lines(wrote.chain([next.to_owned()])))
        })?;
        Ok(Exit::Pass)
    }
}
