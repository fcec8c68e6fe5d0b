//! The options that `import` and `watch` share.

use std::path::PathBuf;

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_production::sanitise::{Rules, Sanitiser, StandInKey};

use crate::output::Output;

#[derive(clap::Args)]
pub struct Sanitising {
    /// Your own patterns, fields and names to replace [default: sanitise.yaml here or in the suite's folder]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Leave private values as they are
    #[arg(long, alias = "no-sanitize", conflicts_with = "rules")]
    no_sanitise: bool,
}

impl Sanitising {
    pub fn sanitiser(&self, suite: Option<&Suite>, output: Output) -> anyhow::Result<Sanitiser> {
        if self.no_sanitise {
            output.note("Sanitising is off: private values are left as they are.");
            return Ok(Sanitiser::new(None, Rules::default()));
        }
        let mut rules = Rules::default();
        if let Some(file) = self.rules.clone().or_else(|| Rules::find_file(suite)) {
            rules = Rules::load(&file)?;
            output.note(&format!("Sanitising with the rules in {}", file.display()));
        }
        let key = StandInKey::from_environment().map_err(|cause| anyhow!(cause))?;
        Ok(Sanitiser::new(Some(key), rules))
    }
}
