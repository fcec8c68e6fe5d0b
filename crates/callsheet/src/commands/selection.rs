//! The flags that pick some of a suite's cases.

use anyhow::bail;
use callsheet_core::input::suggestion;
use callsheet_core::suite::{Case, Suite};
use globset::Glob;
use std::collections::BTreeSet;

#[derive(clap::Args)]
pub struct Selection {
    /// Only cases whose id matches, such as 'RETRY-*'. May be repeated
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<String>,
    /// Only cases of this category. May be repeated
    #[arg(long = "category", value_name = "NAME")]
    categories: Vec<String>,
    /// Only cases with this tag. May be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
}

impl Selection {
    /// The indexes of the selected cases. A value that selects nothing is an error, even beside others that do.
    pub fn of(&self, suite: &Suite) -> anyhow::Result<Vec<usize>> {
        let by_id = passing(suite, "--case", &self.cases, |case| vec![&case.id])?;
        let by_category = passing(suite, "--category", &self.categories, |case| vec![case.category()])?;
        let by_tag =
            passing(suite, "--tag", &self.tags, |case| case.tags.iter().map(String::as_str).collect())?;
        let selected: Vec<usize> = (0..suite.cases.len())
            .filter(|case| by_id[*case] && by_category[*case] && by_tag[*case])
            .collect();
        if selected.is_empty() {
            bail!("no case fits all of --case, --category and --tag");
        }
        Ok(selected)
    }
}

/// For each case, whether one of its `names` fits one of a flag's values.
fn passing(
    suite: &Suite,
    flag: &str,
    values: &[String],
    names: fn(&Case) -> Vec<&str>,
) -> anyhow::Result<Vec<bool>> {
    let mut passing = vec![values.is_empty(); suite.cases.len()];
    for value in values {
        let glob = Glob::new(value).ok().map(|glob| glob.compile_matcher());
        let fits = |name: &str| name == value || glob.as_ref().is_some_and(|glob| glob.is_match(name));
        let fitting: Vec<usize> =
            (0..passing.len()).filter(|case| names(&suite.cases[*case]).into_iter().any(fits)).collect();
        if fitting.is_empty() {
            let known: BTreeSet<&str> = suite.cases.iter().flat_map(names).collect();
            bail!("no case fits `{flag} {value}`: {}", suggestion(value, known));
        }
        fitting.into_iter().for_each(|case| passing[case] = true);
    }
    Ok(passing)
}
