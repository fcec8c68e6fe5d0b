//! The options that `import` and `watch` share.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_production::sanitise::{Key, Rules, Sanitiser};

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
        let folders = [Path::new("")]
            .into_iter()
            .chain(suite.map(|suite| suite.folder.as_path()));
        // A file that is passed over for its spelling would be a leak.
        let mut usual = folders.flat_map(|folder| Rules::FILES.map(|name| folder.join(name)));
        let file = self
            .rules
            .clone()
            .or_else(|| usual.find(|path| path.exists()));
        let rules = file.as_deref().map(Rules::load).transpose()?;
        file.iter().for_each(|file| {
            output.note(&format!("Sanitising with the rules in {}", file.display()))
        });
        let key = Key::new(std::env::var(Key::VARIABLE).ok()).map_err(|cause| anyhow!(cause))?;
        Ok(Sanitiser::new(Some(key), rules.unwrap_or_default()))
    }
}
