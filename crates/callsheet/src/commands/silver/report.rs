//! `callsheet silver report`

use std::path::PathBuf;

use anyhow::Context;
use callsheet_files::input::extension;
use callsheet_silver::pages::write_batch_page;
use callsheet_silver::store::shown;
use serde_json::json;

use super::project_args::FeatureArgs;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    target: FeatureArgs,
    /// The batch's number [default: the latest]
    #[arg(long, value_name = "N")]
    batch: Option<u32>,
    /// The file to write [default: report.html in the batch's folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Open the page once it is written
    #[arg(long)]
    open: bool,
}

impl Report {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let latest = self.target.batch(&project)?;
        let number = self.batch.unwrap_or(latest.number);
        let batch = latest.with_number(number).with_context(|| {
            format!(
                "`{}` has no batch {number}: its latest is {}",
                latest.feature.name, latest.number
            )
        })?;
        let out = self
            .out
            .unwrap_or_else(|| batch.folder().join("report.html"));
        anyhow::ensure!(
            ["html", "htm"].contains(&extension(&out).as_str()),
            "the name of --out must end in .html"
        );
        write_batch_page(batch, &out)?;
        output.note(&format!("Wrote {}", shown(&out)));
        if self.open {
            output.open(&out);
        }
        output.result(&json!({"batch": number, "out": shown(&out)}), || {
            Ok(String::new())
        })?;
        Ok(Exit::Pass)
    }
}
