//! `callsheet silver dedup`

use std::path::PathBuf;

use callsheet_silver::queries::Queries;
use callsheet_silver::terminal::dedup_text;
use callsheet_text::dedup::DEFAULT_THRESHOLD;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Dedup {
    /// A file of cases, or a .txt with a query a line
    file: PathBuf,
    /// Drop a query when this share of its words, from 0.1 to 1, overlaps with an earlier query's
    #[arg(long, value_name = "T", default_value_t = DEFAULT_THRESHOLD, value_parser = threshold)]
    threshold: f64,
    /// Where to write those that are kept
    #[arg(long, value_name = "FILE2")]
    out: PathBuf,
    /// Replace FILE2 even if it holds something else
    #[arg(long)]
    force: bool,
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.1..=1.0).contains(share))
        .ok_or("expected a number from 0.1 to 1")
}

impl Dedup {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let counts =
            Queries::read(&self.file)?.deduplicate(self.threshold, &self.out, self.force)?;
        output.result(&counts, || Ok(dedup_text(&counts)))?;
        Ok(Exit::Pass)
    }
}
