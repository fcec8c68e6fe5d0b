//! `callsheet silver diversity`

use std::path::PathBuf;

use callsheet_silver::diversity::{Variety, measure_file};
use callsheet_silver::terminal::diversity_text;

use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Diversity {
    /// A file of cases, or a .txt with a query a line
    file: PathBuf,
    /// Exit 1 if FILE is less varied than this file, at equal size
    #[arg(long, value_name = "FILE2")]
    against: Option<PathBuf>,
}

impl Diversity {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let against = self.against.as_deref();
        let measured = measure_file(&self.file, against)?;
        output.result(&measured, || {
            Ok(diversity_text(&measured, &self.file, against))
        })?;
        Ok(match measured.verdict {
            Some(Variety::Collapsing) => Exit::Fail,
            Some(Variety::Ok) | None => Exit::Pass,
        })
    }
}
