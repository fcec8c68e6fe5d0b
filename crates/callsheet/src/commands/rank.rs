//! `callsheet rank`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::bail;
use callsheet_files::input::extension;
use callsheet_files::output::{ensure_replaceable, write_file};
use callsheet_report::html::{is_ranking_page, ranking_page};
use callsheet_report::terminal;
use callsheet_runs::Run;
use callsheet_runs::labelling::Labels;
use callsheet_runs::rank::Ranking;

use super::models::suite_of;
use super::prices::PriceTable;
use super::settling::how_to_settle;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Rank {
    /// Runs of one suite, or the folder in which `run` put those of several agents
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    prices: PriceTable,
    /// Also write the ranking as a web page
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the page and open it. --out then defaults to ranking.html in the first folder given
    #[arg(long)]
    open: bool,
}

impl Rank {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let mut runs = self.open_runs(output)?;
        share_labels(&mut runs, output)?;
        self.prices.add_to_runs(&mut runs)?;
        let page = self.page_path()?;
        let ranking = Ranking::of(&runs);
        if let Some(page) = &page {
            write_file(page, ranking_page(&ranking))?;
            output.note(&format!("Wrote {}", page.display()));
            if self.open {
                output.open(page);
            }
        }
        output.result(&ranking, || Ok(terminal::ranking(&ranking)))?;
        for run in &runs {
            output.advise(&how_to_settle(run, None))?;
        }
        Ok(if ranking.unranked.is_empty() {
            Exit::Pass
        } else {
            Exit::NoVerdict
        })
    }

    fn open_runs(&self, output: Output) -> anyhow::Result<Vec<Run>> {
        let mut seen = HashSet::new();
        let mut runs = Vec::new();
        for folder in self.runs.iter().flat_map(|given| runs_in(given)) {
            runs.push(output.open_run(&folder)?);
            if !seen.insert(folder.canonicalize()?) {
                bail!("{} is given twice", folder.display());
            }
        }
        Ok(runs)
    }

    /// Where the page goes, if one is wanted.
    fn page_path(&self) -> anyhow::Result<Option<PathBuf>> {
        let default = self.open.then(|| self.runs[0].join("ranking.html"));
        let Some(path) = self.out.clone().or(default) else {
            return Ok(None);
        };
        if !["html", "htm"].contains(&extension(&path).as_str()) {
            bail!(
                "--out is for a web page, so its name must end in .html. For other programs, use --json"
            );
        }
        ensure_replaceable(&path, "an earlier ranking", is_ranking_page)?;
        Ok(Some(path))
    }
}

/// Scores each run with the labels of all, so that equal evidence has one verdict. No file is changed.
fn share_labels(runs: &mut [Run], output: Output) -> anyhow::Result<()> {
    let labels = Labels::of_runs(runs.iter())?;
    for run in runs {
        if labels.are_known_to(run)? {
            continue;
        }
        match suite_of(&run.manifest) {
            Some(suite) => run.relabel(&suite, &labels)?,
            None => output.note(&format!(
                "warning: {} is ranked without the other runs' labels, since its suite has moved or changed.",
                run.dir.display()
            )),
        }
    }
    Ok(())
}

/// The runs directly in a folder that is no run itself, by name. Otherwise it is the folder.
fn runs_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut inside: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    inside.retain(|path| Run::exists(path));
    if Run::exists(folder) || inside.is_empty() {
        return vec![folder.to_owned()];
    }
    inside.sort();
    inside
}
