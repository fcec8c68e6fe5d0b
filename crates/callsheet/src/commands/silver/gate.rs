//! `callsheet silver gate`

use callsheet_report::terminal::{Table, line};
use callsheet_silver::candidate::Rejection;
use callsheet_silver::gate::{Count, Coverage, Diversity, Funnel, gate};
use serde_json::json;

use super::calling::CallingArgs;
use super::diversity::describe_comparisons;
use super::{FeatureArgs, conclude, lines};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Gate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Reject the unanswerable cases that no model has confirmed, and wait for none
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Gate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let batch = self.target.batch(&project)?;
        let Some((gated, spending)) = self.calling.run(output, async |calling| {
            gate(batch, calling, self.finish).await
        })?
        else {
            return Ok(Exit::Interrupted);
        };
        let heading = format!("{}, batch {}", batch.feature.name, batch.number);
        let mut text = lines([heading].into_iter().chain(self.calling.account(&spending)));
        let mut object =
            json!({"feature": batch.feature.name, "batch": batch.number, "spending": spending});
        let Some(gated) = gated else {
            text += "The gate needs one reply for each unanswerable case, to confirm it.\n";
            conclude(output, &project, batch.feature, &object, &text)?;
            return Ok(self.calling.unfinished(&spending));
        };
        let (funnel, coverage) = (gated.funnel(), gated.coverage());
        text += &describe_funnel(&funnel, &gated.rejected);
        text += &format!(
            "\n{}{}",
            describe_coverage(&coverage),
            describe_diversity(&gated.diversity)
        );
        let verdict = gated
            .failure
            .as_ref()
            .map_or("passed".to_owned(), |failure| format!("failed: {failure}"));
        let record = callsheet_silver::shown(&batch.folder().join("gate.json"));
        text += &lines([format!(
            "The gate {verdict}. Every case and reason is in {record}"
        )]);
        for (key, value) in [
            ("failure", json!(gated.failure)),
            ("funnel", json!(funnel)),
            ("coverage", json!(coverage)),
            ("diversity", json!(gated.diversity)),
            ("rejected", json!(gated.rejected)),
        ] {
            object[key] = value;
        }
        conclude(output, &project, batch.feature, &object, &text)?;
        Ok(if gated.failure.is_some() {
            Exit::Fail
        } else {
            Exit::Pass
        })
    }
}

/// Each reason with its first case.
pub fn describe_funnel(funnel: &Funnel, rejected: &[Rejection]) -> String {
    let mut text = vec![format!("{:>5}  generated", funnel.generated)];
    for (reason, count) in &funnel.rejected {
        text.push(format!("{:>5}  {}", format!("-{count}"), reason.describe()));
        text.extend(
            rejected
                .iter()
                .find(|rejection| rejection.reason == *reason)
                .into_iter()
                .flat_map(|first| {
                    let said = first
                        .case
                        .turns
                        .first()
                        .map(|said| format!("\"{}\"", line(said, 90)));
                    said.into_iter()
                        .chain([line(&first.detail, 100)])
                        .map(|text| format!("         {text}"))
                }),
        );
    }
    lines(
        text.into_iter()
            .chain([format!("{:>5}  kept", funnel.kept)]),
    )
}

fn describe_coverage(coverage: &Coverage) -> String {
    let kinds = coverage
        .kinds
        .iter()
        .map(|(kind, count)| ((*kind).to_owned(), *count))
        .collect();
    let groups = [
        ("persona", &coverage.personas),
        ("scenario", &coverage.scenarios),
        ("family", &coverage.families),
        ("kind", &kinds),
    ];
    let mut table = Table::new(&["Coverage", "generated", "kept"]);
    for (group, counts) in groups {
        for (name, Count { generated, kept }) in counts {
            table.row([
                format!("{group:<9}{name}"),
                generated.to_string(),
                kept.to_string(),
            ]);
        }
    }
    format!("{table}\n")
}

fn describe_diversity(diversity: &Diversity) -> String {
    let previous = diversity
        .previous_batch
        .map(|number| format!("batch {number}"))
        .zip(diversity.previous.as_ref());
    let gold = diversity
        .gold
        .as_ref()
        .map(|gold| ("gold".to_owned(), gold));
    describe_comparisons(
        "this batch",
        diversity.ratios,
        previous.into_iter().chain(gold),
    ) + "\n"
}
