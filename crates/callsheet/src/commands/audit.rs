//! `callsheet audit`

use std::path::PathBuf;

use callsheet_authoring::AuditReport;
use callsheet_authoring::terminal::audit_text;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{LoadedFrom, Suite};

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
    /// Loads a lone file of cases with a stand-in judge. Such a file has no place to name one, and
    /// an audit calls none, so it does not matter which.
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
        output.mask_values_of(&suite);
        let report = AuditReport::of(&suite, &cases)?;
        output.masked_result(&report, || audit_text(&report))?;
        Ok(if report.weak.is_empty() {
            Exit::Pass
        } else {
            Exit::Fail
        })
    }
}
