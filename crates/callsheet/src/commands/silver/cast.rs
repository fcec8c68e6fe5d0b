//! `callsheet silver cast`

use callsheet_files::prose::listed;
use callsheet_report::terminal::line;
use callsheet_silver::cast::{Draft, Kind, LEAST_PERSONAS, cast};

use super::calling::CallingArgs;
use super::{ProjectArg, conclude, lines};
use crate::output::{Exit, Output};

#[derive(clap::Args)]
pub struct Cast {
    #[command(flatten)]
    project: ProjectArg,
    /// Ask afresh. Sheets that exist are still left alone
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    calling: CallingArgs,
}

impl Cast {
    pub fn execute(self, output: Output) -> anyhow::Result<Exit> {
        let project = self.project.load()?;
        let Some(cast) = self.calling.run(output, async |calling| {
            cast(&project, calling, self.again).await
        })?
        else {
            return Ok(Exit::Interrupted);
        };
        let mut text = self.calling.account(&cast.spending);
        text.extend(cast.sheets.iter().map(describe));
        text.extend(cast.dropped.iter().map(|why| format!("Dropped {why}")));
        if !cast.left_alone.is_empty() {
            text.push(format!(
                "Left as you have them: {}",
                listed(&cast.left_alone, ", ")
            ));
        }
        let count = |kind| {
            cast.sheets
                .iter()
                .filter(|draft| draft.kind == kind)
                .count()
        };
        let (personas, scenarios) = (count(Kind::Persona), count(Kind::Scenario));
        let (exit, end) = if cast.spending.waiting > 0 {
            let end = "A cast takes three calls, each built on the reply to the last.";
            (self.calling.unfinished(&cast.spending), end.to_owned())
        } else if personas < LEAST_PERSONAS || scenarios == 0 {
            let end = "Add more yourself, or try `--again`, perhaps with a stronger first model.";
            (
                Exit::Fail,
                format!("Too few are usable (personas: {personas}, scenarios: {scenarios}). {end}"),
            )
        } else {
            (
                Exit::Pass,
                "Read them, and correct what is not true of your users.".to_owned(),
            )
        };
        text.push(end);
        conclude(output, &project, &project.features[0], &cast, &lines(text))?;
        Ok(exit)
    }
}

fn describe(draft: &Draft) -> String {
    let anchor = match (draft.sheet.get("gold"), draft.sheet.get("anchored_to")) {
        (Some(gold), _) => format!(
            "derived from {}",
            callsheet_files::output::inline_yaml(gold)
        ),
        (_, persona) => {
            format!(
                "extrapolated from {}",
                persona.and_then(|id| id.as_str()).unwrap_or_default()
            )
        }
    };
    format!(
        "{:<40} {}",
        format!("{}/{}.yaml", draft.kind.folder(), draft.id),
        line(&anchor, 70)
    )
}
