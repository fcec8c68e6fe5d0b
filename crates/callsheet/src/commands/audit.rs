//! `callsheet audit`

use std::path::PathBuf;

use callsheet_core::audit::audit;
use callsheet_core::lock::still_accepted;
use callsheet_core::model::ModelSpec;
use callsheet_core::suite::{Extent, Suite};
use callsheet_report::figures::count;
use callsheet_report::terminal::{line, weak_case};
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
        let suite =
            Suite::load_with(&self.suite, |suite| suite.scoring.judge = Some(ModelSpec::default())).ok();
        let suite = suite.filter(|suite| matches!(suite.extent, Extent::LoneFile(_)))?;
        output.note("These cases are audited as they will be run: with a judge.");
        Some(suite)
    }

    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let suite =
            self.models.load(&self.suite).or_else(|problems| self.with_some_judge(output).ok_or(problems))?;
        let cases: Vec<_> = self.selection.of(&suite)?.into_iter().map(|case| &suite.cases[case]).collect();
        let mut weak = audit(&suite, cases.iter().copied());
        let accepted = still_accepted(&suite, &weak)?;
        weak.retain(|weak| !accepted.contains_key(&weak.case));
        let unproven = cases.iter().filter(|case| case.reference.is_empty()).count();
        let object = json!({
            "suite": suite.name,
            "cases": cases.len(),
            "without_reference": unproven,
            "weak": weak,
            "accepted": accepted,
        });
        output.result(&object, || {
            let mut text: String = weak.iter().map(|weak| weak_case(weak) + "\n").collect();
            text.extend(
                accepted.iter().map(|(id, reason)| line(&format!("Accepted {id}: {reason}"), 500) + "\n"),
            );
            if unproven > 0 {
                text += &format!(
                    "With no `reference`, {} met only the silent and the refusing agent.\n",
                    count(unproven, "case")
                );
            }
            let found = if weak.is_empty() { "no".to_owned() } else { weak.len().to_string() };
            let others = if weak.is_empty() && !accepted.is_empty() { " other" } else { "" };
            let ending = if weak.len() == 1 { "" } else { "s" };
            let name = line(&suite.name, 200);
            Ok(format!(
                "{text}Audited {} of {name}: {found}{others} weak one{ending}\n",
                count(cases.len(), "case")
            ))
        })?;
        Ok(if weak.is_empty() { Exit::Pass } else { Exit::Fail })
    }
}
