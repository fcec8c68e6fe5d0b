//! `callsheet init`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, bail};
use callsheet_report::terminal::plain;
use serde_json::json;

use crate::output::{Exit, Output};

macro_rules! starter {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../assets/starter/", $name)))),*] };
}

const FILES: [(&str, &str); 6] =
    starter!("suite.yaml", "tools.yaml", "fixtures/shop.yaml", "cases/orders.yaml", "agent.yaml", "agent.py");

#[derive(clap::Args)]
pub struct Init {
    /// The folder to write to
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Init {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        if let Some(taken) = FILES.iter().map(|(name, _)| self.dir.join(name)).find(|path| path.exists()) {
            bail!(
                "{} is already there, so nothing was written: name a new folder, as in `callsheet init evals`",
                taken.display()
            );
        }
        for (name, text) in FILES {
            let path = self.dir.join(name);
            let folder = path.parent().unwrap_or(&self.dir);
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let (dir, names) = (self.dir.display().to_string(), FILES.map(|(name, _)| name));
        output.result(&json!({"suite": dir, "files": names}), || {
            Ok(plain(&format!("Wrote {} in {dir}\nNext: callsheet run {dir}\n", names.join(", "))))
        })?;
        Ok(Exit::Pass)
    }
}
