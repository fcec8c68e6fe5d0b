//! `callsheet audit`

use std::path::PathBuf;

use callsheet_authoring::audit::audit;
use callsheet_authoring::freeze::still_accepted;
use callsheet_authoring::terminal::audited;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{LoadedFrom, Suite};
use serde_json::json;

use super::models::Models;
use super::selection::Selection;
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Audit {
    /// A suite's folder, or a file of cases
    suite: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    models: Models,
}

impl Audit {
    /// A lone file has no place to name a judge, and none is called here, so it does not matter which.
    fn with_some_judge(&self, output: Output) -> Option<Suite> {
        let suite = Suite::load_with(&self.suite, |suite| {
            suite.scoring.judge = Some(ModelSpec::default())
        })
        .ok();
        let suite = suite.filter(|suite| matches!(suite.loaded_from, LoadedFrom::LoneFile(_)))?;
        output.note("These cases are audited as they will be run: with a judge.");
        Some(suite)
    }

    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite = self
            .models
            .load(&self.suite)
            .or_else(|problems| self.with_some_judge(output).ok_or(problems))?;
        let cases = self.selection.of(&suite)?;
        let mut weak = audit(&suite, cases.iter().copied());
        let accepted = still_accepted(&suite, &weak)?;
        weak.retain(|weak| !accepted.contains_key(&weak.case));
        let unproven = cases
            .iter()
            .filter(|case| case.reference.is_empty())
            .count();
        let object = json!({
            "suite": suite.name,
            "cases": cases.len(),
            "without_reference": unproven,
            "weak": weak,
            "accepted": accepted,
        });
        output.result(&object, || {
            Ok(audited(
                &suite.name,
                cases.len(),
                unproven,
                &weak,
                &accepted,
            ))
        })?;
        Ok(if weak.is_empty() {
            Exit::Pass
        } else {
            Exit::Fail
        })
    }
}
