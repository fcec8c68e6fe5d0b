//! The flags that pick some of a suite's cases.

use callsheet_core::suite::{Case, Suite};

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
    /// The suite's cases that the flags pick. With no flag, that is all of them.
    pub fn of<'a>(&self, suite: &'a Suite) -> anyhow::Result<Vec<&'a Case>> {
        suite
            .select(&self.cases, &self.categories, &self.tags)
            .map_err(anyhow::Error::msg)
    }
}
