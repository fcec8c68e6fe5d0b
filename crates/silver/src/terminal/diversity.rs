//! How varied some queries are, and how many were near-duplicates.

use std::path::Path;

use callsheet_report::figures::{count, thousands};
use callsheet_report::terminal::Table;

use crate::diversity::{Comparison, FileDiversity, Ratios, Variety};
use crate::queries::Deduplicated;

pub fn dedup_text(counts: &Deduplicated) -> String {
    format!(
        "Kept {}, dropped {}\n",
        thousands(counts.kept as u64),
        thousands(counts.dropped as u64)
    )
}

pub fn diversity_text(measured: &FileDiversity, file: &Path, against: Option<&Path>) -> String {
    let mut comparisons = Vec::new();
    if let (Some(other), Some(comparison)) = (against, &measured.against) {
        comparisons.push((file_name(other), comparison));
    }
    diversity_table(&file_name(file), measured.ratios, comparisons)
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Tabulates a set's own ratios, and then its comparison with each of some named others.
pub(super) fn diversity_table(
    name: &str,
    whole: Ratios,
    comparisons: Vec<(String, &Comparison)>,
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
            if comparison.verdict == Variety::Ok {
                "ok"
            } else {
                "collapsing"
            },
        );
    }
    table.to_string()
}
