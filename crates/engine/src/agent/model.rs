//! A model with a system prompt. Callsheet runs the tool loop.

use callsheet_core::model::{ModelSpec, ToolContract};
use callsheet_core::model_usage::{ModelRole, ModelUsage};
use callsheet_core::suite::Tool;
use callsheet_core::trace::{BreakdownKind, Response, Role, Usage, WITHHELD_REPLY};
use callsheet_files::digest::{Digest, short};
use callsheet_files::input::{Item, Key, Shape};
use callsheet_models::{Conversation, Model, ModelError, ToolResult};
use callsheet_runs::RunError;
use futures::future::BoxFuture;
use serde_json::json;

use super::dialogue::Dialogue;
use super::early_end::{EarlyEnd, breakdown, outage};
use super::history::CallIds;
use super::interface::{Agent, Played};
use super::kind::{AgentFile, AgentKind};
use super::prompt::Prompt;
use crate::attempt::Attempt;

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("model", ModelSpec::SHAPE),
    own_keys: &[Key::new("system_prompt", Shape::Text).about("A template file.")],
    is_external: false,
    runs_in_folder: false,
    read,
};

const DEFAULT_MAX_STEPS: u32 = 30;

struct ModelAgent {
    model: Model,
    prompt: Option<Prompt>,
    tools: Vec<ToolContract>,
    /// How many times the model may be called in one turn.
    max_steps: u32,
    timeout_seconds: Option<f64>,
}

fn read(item: Item, file: &mut AgentFile) -> Option<Box<dyn Agent>> {
    let prompt = read_prompt(file);
    let spec = ModelSpec::read(item)?;
    file.versions.insert("model".into(), spec.label());
    file.digest.value(&json!(spec));
    // These lines may hold a secret, so they are not quoted.
    let model = Model::new(&spec)
        .map_err(|error| item.problem_unquoted(error.to_string()))
        .ok()?;
    Some(Box::new(ModelAgent {
        model,
        prompt,
        tools: file
            .suite
            .setup
            .mocked_tools()
            .map(Tool::contract)
            .collect(),
        max_steps: file.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
        timeout_seconds: file.timeout_seconds,
    }))
}

fn read_prompt(file: &mut AgentFile) -> Option<Prompt> {
    let item = file.fields.get("system_prompt")?;
    let text = item.file_text(file.folder)?;
    file.versions
        .insert("prompt".into(), short(&Digest::of_text(&text)).into());
    file.digest.text(&text);
    Prompt::new(text).map_err(|cause| item.problem(cause)).ok()
}

impl Agent for ModelAgent {
    fn play<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Played, RunError>> {
        Box::pin(async move {
            let mut dialogue = Dialogue::new(attempt);
            let ended = self.take_turns(&mut dialogue).await;
            Ok(dialogue.finish(ended))
        })
    }

    fn model(&self) -> Option<&ModelSpec> {
        Some(self.model.spec())
    }
}

impl ModelAgent {
    async fn take_turns(&self, dialogue: &mut Dialogue<'_>) -> Result<(), EarlyEnd> {
        let mut conversation = self.opening(dialogue.attempt)?;
        while let Some(message) = dialogue.next_message().await? {
            conversation.push_user(&message);
            let reply = self.respond(&mut conversation, dialogue).await?;
            dialogue.reply(&reply);
        }
        Ok(())
    }

    /// The system prompt, the tools and the case's history.
    fn opening(&self, attempt: Attempt) -> Result<Conversation, EarlyEnd> {
        let case = attempt.case();
        let prompt = self
            .prompt
            .as_ref()
            .map(|prompt| prompt.render(&case.user, attempt.suite))
            .transpose()
            .map_err(|error| outage(format!("the system prompt failed: {error}")))?;
        let system = prompt.as_deref().or(attempt.suite.instructions());
        let mut conversation = Conversation::new(system, &self.tools);
        conversation.cache = attempt.new_cache();
        let mut ids = CallIds::default();
        for message in &case.history {
            match message.role {
                Role::User => conversation.push_user(&message.content),
                // Some providers refuse calls in a request that offers no tools.
                Role::Assistant if self.tools.is_empty() => {
                    conversation.push_assistant(&message.text_with_calls());
                }
                Role::Assistant => {
                    conversation.push_earlier_calls(&message.content, ids.results_of(message));
                }
            }
        }
        Ok(conversation)
    }

    /// Calls the model, and the tools that it asks for, until it replies.
    async fn respond(
        &self,
        conversation: &mut Conversation,
        dialogue: &mut Dialogue<'_>,
    ) -> Result<String, EarlyEnd> {
        let mut usage = Some(Usage::default());
        // Only the model's own time counts, since a wait for a retry is the provider's.
        let mut seconds = 0.0;
        for _ in 0..self.max_steps {
            let answered = self.model.chat(conversation).await;
            match answered {
                // A request that is turned away costs nothing.
                Err(ModelError::Filtered(_) | ModelError::ContextFull(_)) => {
                    dialogue.set_usage(usage)
                }
                Err(ModelError::Malformed(_) | ModelError::TooLarge(_)) => {
                    dialogue.add_model_usage(&ModelUsage::uncounted(&self.model.spec().name));
                }
                _ => {}
            }
            let reply = match answered {
                Ok(reply) => reply,
                Err(ModelError::Filtered(cause)) => {
                    return Ok(withheld(&cause, conversation, dialogue));
                }
                Err(error) => return Err(blame(error)),
            };
            usage = usage.zip(reply.usage).map(|(total, more)| total + more);
            seconds += reply.latency.as_secs_f64();
            dialogue.add_model_usage(&reply.model_usage(ModelRole::Agent));
            dialogue.set_usage(usage);
            dialogue.set_seconds(seconds);
            if let Some(filter) = &reply.filtered_by {
                dialogue.world.lock().agent_remarks(&reply.text);
                let cause = format!("a content filter stopped the reply with `{filter}`");
                return Ok(withheld(&cause, conversation, dialogue));
            }
            if reply.cut_off {
                dialogue.world.lock().agent_remarks(&reply.text);
                if let Some(limit) = reply.cut_off_at_default {
                    return Err(outage(format!(
                        "the model's reply was cut off at {limit} tokens, a limit that Callsheet chose: \
                         set `max_tokens` to the agent's own"
                    )));
                }
                let message = "the model's reply was cut off at its token limit";
                return Err(breakdown(BreakdownKind::CutOff, message));
            }
            if let Some(limit) = self.timeout_seconds
                && seconds > limit
            {
                let message = format!("the agent gave no reply within {limit} s");
                return Err(breakdown(BreakdownKind::Hung, message));
            }
            conversation.push_reply(&reply);
            if reply.calls.is_empty() {
                return Ok(reply.text);
            }
            dialogue.world.lock().agent_remarks(&reply.text);
            let mut results = Vec::new();
            for call in reply.calls {
                let next_call = dialogue.world.next_call().await;
                let answered = next_call.call(&call.name, call.args.clone()).await;
                let response = answered.map_err(|_| EarlyEnd::WorldClosed)?.response;
                results.push(ToolResult {
                    call,
                    text: response.text(),
                    is_error: matches!(response, Response::Error(_)),
                });
            }
            conversation.push_results(results);
        }
        let message = format!("the agent gave no reply within {} steps", self.max_steps);
        Err(breakdown(BreakdownKind::OutOfSteps, message))
    }
}

/// Gives the reply of a turn that a content filter stopped. The user may still go on.
fn withheld(cause: &str, conversation: &mut Conversation, dialogue: &mut Dialogue) -> String {
    dialogue.log += &format!("{cause}\n");
    conversation.push_assistant(WITHHELD_REPLY);
    WITHHELD_REPLY.to_owned()
}

/// Tells the model's own failures from its provider's.
fn blame(error: ModelError) -> EarlyEnd {
    match error {
        ModelError::ContextFull(_) | ModelError::TooLarge(_) => {
            breakdown(BreakdownKind::CutOff, error.to_string())
        }
        ModelError::Malformed(_) => breakdown(BreakdownKind::Crashed, error.to_string()),
        _ => EarlyEnd::Interruption(error.into()),
    }
}
