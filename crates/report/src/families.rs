//! The table of derived cases, a row a parent.

use callsheet_runs::{Family, Summary};

use crate::figures::{percent, thousands};

pub const HEADER: [&str; 5] = [
    "Parent",
    "Its pass rate",
    "Derived cases",
    "Not passed",
    "Their pass rate",
];

/// The worst first.
pub fn rows(summary: &Summary) -> Vec<[String; 5]> {
    let mut families: Vec<(&String, &Family)> = summary.parents.iter().collect();
    families
        .sort_by(|(_, left), (_, right)| left.rates.pass_rate.total_cmp(&right.rates.pass_rate));
    let row = |(parent, family): (&String, &Family)| {
        [
            parent.clone(),
            family
                .parent_pass_rate
                .map_or("not run".to_owned(), percent),
            thousands(family.rates.cases as u64),
            thousands(family.not_passed.len() as u64),
            percent(family.rates.pass_rate),
        ]
    };
    families.into_iter().map(row).collect()
}
