//! `callsheet silver grow`

use callsheet_silver::batch::Batch;
use callsheet_silver::generate::GenerateOptions;
use callsheet_silver::project::{Feature, Project};
use callsheet_silver::stage::Stage;
use callsheet_silver::status::status;
use callsheet_silver::terminal::next_step_text;
use serde_json::json;

use super::calling::{CallingArgs, StepResult};
use super::project_args::FeatureArgs;
use super::{cast, gate, generate};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Grow {
    #[command(flatten)]
    target: FeatureArgs,
    /// Write another batch from the start, and leave the last one behind
    #[arg(long)]
    new: bool,
    /// Close the step that is waiting, even if some of its requests get no reply
    #[arg(long)]
    finish: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Grow {
    pub fn execute(mut self, output: Output) -> anyhow::Result<Exit> {
        let project = self.target.project.load_with_prompts(output)?;
        let feature = self.target.feature(&project)?;
        let mut object = json!({"feature": feature.name});
        let mut text = String::new();
        let mut exit = Exit::Pass;
        while let Some(name) = self.next_step(status(&project, feature)?.stage) {
            // A step that leaves the stage as it was must not be taken for ever.
            if object.get(name).is_some() {
                break;
            }
            let Some(step) = self.take_step(name, &project, feature, output)? else {
                return Ok(Exit::Interrupted);
            };
            object[name] = step.object;
            text += &(step.text + "\n");
            exit = step.exit;
            if !step.is_done || name == "gate" || self.calling.dry_run {
                break;
            }
            self.calling.deduct(&step.spending);
            self.new &= name == "cast";
            // The next step's requests have not been sent yet, so none of its replies is overdue.
            self.finish = false;
        }
        let mut status = status(&project, feature)?;
        if let Some(grow) = status.grow.take() {
            status.next = grow;
        }
        if text.is_empty() {
            text = "The batch has been through the gate. `--new` writes another.\n".to_owned();
        }
        object["stage"] = json!(status.stage);
        object["next"] = json!(status.next);
        output.result(&object, || Ok(text + &next_step_text(&status)))?;
        Ok(exit)
    }

    fn next_step(&self, stage: Stage) -> Option<&'static str> {
        if self.new && stage != Stage::Uncast {
            return Some("generate");
        }
        stage.is_grown().then(|| stage.next_step())
    }

    fn take_step(
        &self,
        name: &str,
        project: &Project,
        feature: &Feature,
        output: Output,
    ) -> anyhow::Result<Option<StepResult>> {
        let calling = &self.calling;
        match name {
            "cast" => cast::step(project, false, calling, output),
            "generate" => {
                let options = GenerateOptions {
                    new: self.new,
                    finish: self.finish,
                    spares_rounds: true,
                };
                generate::step(project, feature, options, calling, output)
            }
            _ => gate::step(
                Batch::latest(project, feature)?,
                self.finish,
                calling,
                output,
            ),
        }
    }
}
