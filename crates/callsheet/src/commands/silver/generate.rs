//! `callsheet silver generate`

use callsheet_files::prose::listed;
use callsheet_report::figures::count;
use callsheet_silver::corpus::Unused;
use callsheet_silver::gate::Funnel;
use callsheet_silver::generate::{Options, generate};

use super::calling::CallingArgs;
use super::gate::describe_funnel;
use super::{FeatureArgs, conclude, lines};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Generate {
    #[command(flatten)]
    target: FeatureArgs,
    /// Start another batch, and leave the last one behind
    #[arg(long)]
    new: bool,
    /// Close the batch even if some requests get no reply
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Generate {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load()?;
        let (feature, options) = (
            self.target.feature(&project)?,
            Options {
                new: self.new,
                finish: self.finish,
            },
        );
        let Some(made) = self.calling.run(output, async |calling| {
            generate(&project, feature, calling, options).await
        })?
        else {
            return Ok(Exit::Interrupted);
        };
        made.warnings
            .iter()
            .for_each(|warning| output.note(&format!("warning: {warning}")));
        let mut text = vec![format!(
            "{}, batch {}: {}",
            feature.name,
            made.batch,
            count(made.seeds, "seed")
        )];
        text.push(describe_unused(&made.unused));
        text.extend(self.calling.account(&made.spending));
        if self.calling.dry_run {
            text.push(format!(
                "With every regeneration, the batch takes at most {}",
                count(made.most_calls, "call")
            ));
        } else if !made.finished && made.spending.batch_files.is_empty() {
            text.push(
                "The same command goes on from here, and --finish closes the batch as it is."
                    .to_owned(),
            );
        }
        let mut text = lines(text);
        if made.finished {
            text += &describe_funnel(&Funnel::new(made.cases, &made.rejected), &made.rejected);
        }
        let exit = match made.finished {
            true if made.cases == 0 => {
                text += "The batch has no usable case.\n";
                Exit::Fail
            }
            true => Exit::Pass,
            false => self.calling.unfinished(&made.spending),
        };
        conclude(output, &project, feature, &made, &text)?;
        Ok(exit)
    }
}

fn describe_unused(unused: &Unused) -> String {
    let passages = format!(
        "Never used: {} of {}",
        unused.passages,
        count(unused.of_passages, "passage")
    );
    match unused.documents.len() {
        0 if unused.passages == 0 => {
            format!(
                "Every passage of {} is used",
                count(unused.of_documents, "document")
            )
        }
        0 => passages,
        whole => format!(
            "{passages}, and {whole} of {} documents: {}",
            unused.of_documents,
            listed(&unused.documents, ", ")
        ),
    }
}
