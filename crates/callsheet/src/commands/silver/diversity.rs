//! `callsheet silver diversity`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use callsheet_report::figures::count;
use callsheet_report::terminal::Table;
use callsheet_silver::diversity::{Comparison, Ratios, Verdict, compare, ratios};
use callsheet_silver::queries::Queries;
use serde_json::json;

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
        let read = |path: &Path| {
            let queries = Queries::read(path)?;
            ensure!(
                !queries.texts().is_empty(),
                "{}: there are no queries here",
                path.display()
            );
            Ok(queries)
        };
        let (queries, other) = (
            read(&self.file)?,
            self.against.as_deref().map(read).transpose()?,
        );
        let texts = queries.texts();
        let (ratios, comparison) = (
            ratios(&texts),
            other.map(|other| compare(&texts, &other.texts())),
        );
        let mut object = json!({"queries": texts.len(), "distinct_1": ratios.distinct_1, "distinct_2": ratios.distinct_2});
        if let Some(comparison) = &comparison {
            object["verdict"] = json!(comparison.verdict);
            object["against"] = json!(comparison);
        }
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let against = self.against.as_deref().map(name).zip(comparison.as_ref());
        output.result(&object, || {
            Ok(describe_comparisons(&name(&self.file), ratios, against))
        })?;
        Ok(
            if comparison.is_some_and(|it| it.verdict == Verdict::Collapsing) {
                Exit::Fail
            } else {
                Exit::Pass
            },
        )
    }
}

pub fn describe_comparisons<'a>(
    name: &str,
    whole: Ratios,
    comparisons: impl IntoIterator<Item = (String, &'a Comparison)>,
) -> String {
    let mut table = Table::new(&["Diversity", "distinct_1", "distinct_2"]);
    let mut row = |name: String, ratios: Ratios, note: &str| {
        table.row([
            name,
            format!("{:.3}", ratios.distinct_1),
            format!("{:.3}", ratios.distinct_2),
            note.to_owned(),
        ]);
    };
    row(name.to_owned(), whole, "");
    for (other, comparison) in comparisons {
        let size = count(comparison.words, "word");
        row(format!("{name}, at {size}"), comparison.own, "");
        row(format!("{other}, at {size}"), comparison.other, "");
        row(
            "  margin".to_owned(),
            comparison.margin,
            if comparison.verdict == Verdict::Ok {
                "ok"
            } else {
                "collapsing"
            },
        );
    }
    table.to_string()
}
