//! `callsheet silver status`

use callsheet_report::figures::count;
use callsheet_silver::status::status;
use serde_json::json;

use super::{ProjectArg, lines};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Status {
    /// A feature in silver.yaml [default: all]
    feature: Option<String>,
    #[command(flatten)]
    project: ProjectArg,
}

impl Status {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.project.load()?;
        let features = match self.feature.as_deref() {
            None => project.features.as_slice(),
            named => std::slice::from_ref(project.feature(named)?),
        };
        let all = features
            .iter()
            .map(|feature| status(&project, feature))
            .collect::<Result<Vec<_>, _>>()?;
        let text = all.iter().map(|status| {
            let batch = status
                .batch
                .map(|number| format!("batch {number}, "))
                .unwrap_or_default();
            let version = status
                .version
                .as_ref()
                .map(|version| format!(", suite at {version}"))
                .unwrap_or_default();
            let (stage, gold) = (
                status.stage.describe(),
                count(status.gold_cases, "gold case"),
            );
            format!(
                "{}: {batch}{stage} ({gold}{version})\n  Next: {}",
                status.feature, status.next
            )
        });
        output.result(&json!({"features": all}), || Ok(lines(text)))?;
        Ok(Exit::Pass)
    }
}
