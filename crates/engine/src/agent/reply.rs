//! What an external agent ends a turn with: its reply, and what it reports of the turn itself.

use callsheet_core::chat::ReportedUsage;
use callsheet_files::json::shortened;
use serde_json::Value;

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, unusable};
use super::report::Report;

const KEYS: [&str; 4] = ["reply", "steps", "contexts", "usage"];

pub(super) struct AgentReply {
    pub text: String,
    pub usage: Option<ReportedUsage>,
    pub report: Report,
}

impl AgentReply {
    /// A reply with nothing reported beside it.
    pub fn of_text(text: String) -> Self {
        Self {
            text,
            usage: None,
            report: Report::default(),
        }
    }

    /// Reads `{reply, steps, contexts, usage}`. What cannot be read is an error, and no failure of the agent's.
    pub fn read(mut given: Value) -> Result<Self, EarlyEnd> {
        let Some(fields) = given
            .as_object()
            .filter(|fields| fields.contains_key("reply"))
        else {
            return Err(unusable(
                "the agent's output must be a JSON object with a `reply`",
            ));
        };
        if let Some(stray) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(unusable(format!(
                "the agent gave `{}` beside `reply`, where only `steps`, `contexts` and `usage` may stand",
                shortened(stray, 80)
            )));
        }
        let text = match given["reply"].take() {
            Value::String(text) => text,
            Value::Null => String::new(),
            structured => structured.to_string(),
        };
        let (steps, contexts) = (given["steps"].take(), given["contexts"].take());
        Self::of_parts(text, &given["usage"], steps, contexts)
    }

    /// A part that the agent did not give is null.
    fn of_parts(
        text: String,
        usage: &Value,
        steps: Value,
        contexts: Value,
    ) -> Result<Self, EarlyEnd> {
        Ok(Self {
            text,
            usage: ReportedUsage::read(usage),
            report: Report::read(steps, contexts).map_err(unusable)?,
        })
    }

    /// Ends the turn with this reply.
    pub fn end_turn(self, dialogue: &mut Dialogue) {
        if let Some(reported) = self.usage {
            dialogue.set_usage(Some(reported.usage));
            dialogue.add_model_usage(&reported.model_usage);
        }
        self.report.add_to(&mut dialogue.world.lock());
        dialogue.reply(&self.text);
    }
}
