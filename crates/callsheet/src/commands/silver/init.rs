//! `callsheet silver init`

use std::path::PathBuf;

use callsheet_silver::init::init;
use callsheet_silver::project::FILE;
use callsheet_silver::terminal::init_text;
use serde_json::json;

use crate::commands::first_judge::FirstJudge;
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
        let judge = FirstJudge::from_environment();
        let judge_yaml = judge.yaml(|model| format!("judge: {model}"));
        let files = init(&self.dir, self.prompts, &judge_yaml)?;
        let mut object = json!({"project": self.dir, "files": files});
        if files.iter().any(|file| file == FILE) {
            object["judge"] = json!(judge.label());
            output.note(&judge.announcement(FILE));
        }
        output.result(&object, || Ok(init_text(&self.dir, &files)))?;
        Ok(Exit::Pass)
    }
}
