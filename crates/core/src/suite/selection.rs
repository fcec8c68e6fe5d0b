//! Picks some of a suite's cases.

use std::collections::BTreeSet;

use callsheet_files::input::suggestion;
use globset::Glob;

use super::case::Case;
use super::definition::Suite;

impl Suite {
    /// The cases that fit a value of each list that has any. A value that selects nothing is an error, even
    /// beside others that do.
    pub fn select(
        &self,
        ids: &[String],
        categories: &[String],
        tags: &[String],
    ) -> Result<Vec<&Case>, String> {
        let by_id = passing(self, "--case", ids, |case| vec![&case.id])?;
        let by_category = passing(self, "--category", categories, |case| vec![case.category()])?;
        let by_tag = passing(self, "--tag", tags, |case| {
            case.tags.iter().map(String::as_str).collect()
        })?;
        let fitting = (0..self.cases.len())
            .filter(|case| by_id[*case] && by_category[*case] && by_tag[*case]);
        let selected: Vec<&Case> = fitting.map(|case| &self.cases[case]).collect();
        if selected.is_empty() {
            return Err("no case fits all of --case, --category and --tag".into());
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
) -> Result<Vec<bool>, String> {
    let mut passing = vec![values.is_empty(); suite.cases.len()];
    for value in values {
        let glob = Glob::new(value).ok().map(|glob| glob.compile_matcher());
        let fits =
            |name: &str| name == value || glob.as_ref().is_some_and(|glob| glob.is_match(name));
        let fitting: Vec<usize> = (0..passing.len())
            .filter(|case| names(&suite.cases[*case]).into_iter().any(fits))
            .collect();
        if fitting.is_empty() {
            let known: BTreeSet<&str> = suite.cases.iter().flat_map(names).collect();
            return Err(format!(
                "no case fits `{flag} {value}`: {}",
                suggestion(value, known)
            ));
        }
        for case in fitting {
            passing[case] = true;
        }
    }
    Ok(passing)
}
