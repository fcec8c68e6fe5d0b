//! `callsheet schemas`

use std::path::PathBuf;

use anyhow::Context;
use callsheet_core::schemas::{FILES, schema};
use callsheet_files::output::write_file;
use callsheet_report::terminal::plain;
use serde_json::json;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Schemas {
    /// The folder to write to
    #[arg(default_value = ".schemas")]
    dir: PathBuf,
}

impl Schemas {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let names = FILES.map(|file| format!("{file}.schema.json"));
        for (file, name) in FILES.iter().zip(&names) {
            let schema = schema(file)
                .with_context(|| format!("the schema of `{file}` is missing from this build"))?;
            write_file(&self.dir.join(name), format!("{schema:#}\n"))?;
        }
        let dir = self.dir.display().to_string();
        output.result(&json!({"folder": dir, "files": names}), || {
            Ok(plain(&format!("Wrote {} in {dir}\n", names.join(", "))))
        })?;
        Ok(Exit::Pass)
    }
}
